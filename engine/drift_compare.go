package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/compare"
	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/internal/fluxvar"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/engine/scope"
	"github.com/backflow-hub/backflow/engine/watch"
)

// folderDrift is how a folder differs from a mirror's lists.
type folderDrift struct {
	differences []Difference
	// documents counts the folder's documents of the listed types and namespaces.
	documents int
}

// compareFolder compares a folder with all that a mirror's rules select. It does no I/O.
func compareFolder(tree *git.Tree, path string, config folder.Config, lists []*watch.LiveList) (folderDrift, error) {
	index := folder.At(tree, path)
	index.Config = config
	if err := index.Check(); err != nil {
		return folderDrift{}, fmt.Errorf("%w: %w", ErrFolder, err)
	}
	inGit := objects.ReadIndex(index, path, objects.FilesOf(tree))
	if err := checkComplete(inGit); err != nil {
		return folderDrift{}, err
	}
	scope.AssignNamespaces(inGit.Objects, listedTypes(lists), config.Namespace)

	finder := driftFinder{
		index:     index,
		inGit:     inGit,
		documents: scope.NewIndex(inGit.Objects),
		extras:    scope.ExtrasOfRules(inGit),
	}
	for _, list := range lists {
		finder.compareList(list)
	}
	slices.SortFunc(finder.found.differences, func(a, b Difference) int {
		return cmp.Or(
			cmp.Compare(a.State, b.State),
			cmp.Compare(a.String(), b.String()),
			cmp.Compare(a.Group, b.Group),
			cmp.Compare(a.Version, b.Version),
		)
	})
	return finder.found, nil
}

// checkComplete returns an error if the folder may hold objects that were not read, since "no drift" would then
// prove nothing. A template is no fault: an object that it may hold is Unverified. Nor is a document that names no
// object, which a mirror passes over too.
func checkComplete(f *objects.Folder) error {
	problems := slices.Clone(f.Unread)
	for _, broken := range f.Broken {
		if !broken.Template && !objects.NamesNoObject(broken) {
			problems = append(problems, strings.TrimPrefix(broken.Err.Error(), f.Path+"/"))
		}
	}
	if len(problems) == 0 {
		return nil
	}
	return fmt.Errorf("%w: in %s, %s", ErrFolder, f.Path, slices.Min(problems))
}

// listedTypes returns a function that gives the listed type of a document, in any version, or nil.
func listedTypes(lists []*watch.LiveList) func(manifest.ID) *catalog.Type {
	types := map[schema.GroupKind]*catalog.Type{}
	for _, list := range lists {
		types[list.Type.GroupKind()] = list.Type
	}
	return func(id manifest.ID) *catalog.Type { return types[objects.KindOf(id)] }
}

// driftFinder compares one folder with one list after another.
type driftFinder struct {
	index     *folder.Folder
	inGit     *objects.Folder
	documents scope.Index
	extras    scope.Extras
	found     folderDrift
}

func (f *driftFinder) compareList(list *watch.LiveList) {
	documents := f.documents.Of(list.Type, list.Namespace, f.index.Layout.PerVersion(*list.Type))
	for _, document := range documents {
		if !fluxvar.InName(document.ID.Name) {
			f.found.documents++
		}
	}
	ours := scope.WithoutNames(documents, list.Others)
	theirs := make([]*objects.Object, len(list.Selected))
	for i, live := range list.Selected {
		theirs[i] = objects.FromLive(atDocumentsRevision(live, ours))
	}

	listed := objectsByName(list.Selected)
	options := compare.Options{Ignore: f.index.Ignore, KeepVariables: true, CompareSealed: f.compareSealed}
	for d := range compare.Sets(ours, theirs, options) {
		state, differs := f.stateOf(d)
		if !differs {
			continue
		}
		found := Difference{ID: f.index.ID(list.Type, list.Namespace, d.ID.Name), State: state, list: list}
		found.Fields = d.Fields()
		if d.Theirs != nil {
			found.live = listed[d.Theirs.Live.Name]
		}
		f.found.differences = append(f.found.differences, found)
	}
}

// compareSealed goes by the file's fingerprint, because a mirror never decrypts.
func (f *driftFinder) compareSealed(live *manifest.Object) compare.State {
	switch f.index.CompareSealed(live) {
	case folder.Unchanged:
		return compare.Unchanged
	case folder.Updated:
		return compare.Changed
	}
	return compare.Unverified
}

// stateOf returns how a DriftCheck reports a verdict, if it does.
func (f *driftFinder) stateOf(d compare.Difference) (_ State, differs bool) {
	switch d.State {
	case compare.Changed:
		return Changed, true
	case compare.Unverified:
		return Unverified, true
	case compare.Missing:
		// Only Flux knows what a name with a variable becomes.
		return Missing, !fluxvar.InName(d.ID.Name)
	case compare.Extra:
		// diff names such files in a note. A check has only its result in which to say that it left an object out.
		if f.inGit.Excludes(d.Theirs.ID) || f.index.HidesNew(d.Theirs.Live) {
			return Unverified, true
		}
		return f.stateOfUnpaired(d.Theirs.Live), f.extras.Includes(d.Theirs)
	}
	return "", false
}

// stateOfUnpaired is Extra only if no document could be the object's. A template could, and so could a document
// that states no namespace, or has a variable in its name.
func (f *driftFinder) stateOfUnpaired(live *manifest.Object) State {
	if live.Err != nil || f.index.CheckAbsent(f.index.ID(live.Type, live.Namespace, live.Name)) != nil {
		return Unverified
	}
	return Extra
}
