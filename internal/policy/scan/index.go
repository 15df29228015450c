package scan

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/folder/render"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/policy"
)

// index says which objects a folder has in one tree. A move that fails leaves it as it was.
type index struct {
	scanner *Scanner
	options *Options
	// root is zero until a stored tree has been read.
	root git.Hash

	// places has what each file or kustomization gives. Its values are replaced, and never changed.
	places map[string]contents
	// lists has the objects by listOf and then by name. A name has several if the folder defines an object twice.
	lists map[manifest.ID]map[string][]*entry
	// gaps has those of the places that have any.
	gaps map[string][]gap
	// encrypted counts the encrypted objects of each kind.
	encrypted map[schema.GroupKind]int

	// Once the folder has been read, one of these is set. visibility has only the files that hide others.
	visibility *folder.Folder
	whole      *wholeFolder

	// mu guards texts, which has the documents that were read since the last call of forgetTexts.
	mu    sync.Mutex
	texts map[digest]string
}

// keys is a set of identities without versions.
type keys map[manifest.ID]bool

// changes is what moves of an index did.
type changes struct {
	keys keys
	// gaps is true if other objects may be in the files that are not read.
	gaps bool
}

func (c *changes) add(other changes) {
	maps.Copy(c.keys, other.keys)
	c.gaps = c.gaps || other.gaps
}

// listOf returns an identity with only its group, kind and namespace.
func listOf(id manifest.ID) manifest.ID {
	return manifest.ID{Group: id.Group, Kind: id.Kind, Namespace: id.Namespace}
}

func newIndex(scanner *Scanner, options *Options) *index {
	return &index{
		scanner: scanner, options: options, places: map[string]contents{},
		lists: map[manifest.ID]map[string][]*entry{}, gaps: map[string][]gap{}, encrypted: map[schema.GroupKind]int{},
	}
}

// fork returns an index that moves on its own, and that need not read again what this one has. It must be moved before
// it is used.
func (x *index) fork() *index {
	other := newIndex(x.scanner, x.options)
	if x.visibility != nil {
		other.root, other.visibility = x.root, x.visibility
		other.replace(x.places)
	}
	return other
}

func (x *index) find(id manifest.ID) []*entry { return x.lists[listOf(id)][id.Name] }

func (x *index) isSensitive(e *entry) bool {
	kind := objects.KindOf(e.id)
	return x.encrypted[kind] > 0 || len(x.options.Sensitive) > 0 && policy.IsNamedSensitive(x.options.Sensitive, kind)
}

// mayHide reports whether a file that is not read may have an object. Without a name, any object of a list counts.
func (x *index) mayHide(id manifest.ID) bool {
	for _, gaps := range x.gaps {
		if slices.ContainsFunc(gaps, func(g gap) bool { return g.mayHold(id) }) {
			return true
		}
	}
	return x.whole != nil && x.whole.mayHide(id)
}

// moveTo reads what differs in another stored tree.
func (x *index) moveTo(ctx context.Context, clone *git.Clone, root git.Hash) (changes, error) {
	if root == x.root {
		return changes{}, nil
	}
	diff, err := x.diff(clone, x.root, root)
	if err != nil {
		return changes{}, err
	}
	var changed changes
	switch {
	case x.root.IsZero():
		changed, err = x.readAll(ctx, clone, root, diff)
	case needsWhole(diff) || slices.ContainsFunc(diff.Files, controlsVisibility):
		if diff, err = x.diff(clone, git.Hash{}, root); err == nil {
			changed, err = x.readAll(ctx, clone, root, diff)
		}
	case x.whole != nil:
		changed, err = x.moveWhole(clone, root, diff)
	default:
		var updates map[string]contents
		if updates, err = x.readFiles(ctx, clone, x.visibility, diff.Files); err == nil {
			changed = x.replace(updates)
		}
	}
	if err == nil {
		x.root = root
	}
	return changed, err
}

func (x *index) diff(clone *git.Clone, from, to git.Hash) (git.TreeDiff, error) {
	if x.scanner.history.isUntouched(clone, from, to, x.options.Path) {
		return git.TreeDiff{}, nil
	}
	diff, err := clone.Diff(from, to, x.options.Path)
	diff.Files = slices.DeleteFunc(diff.Files, func(f git.FileChange) bool { return x.options.isExcepted(f.Path) })
	diff.Symlinks = slices.DeleteFunc(diff.Symlinks, x.options.isExcepted)
	diff.Submodules = slices.DeleteFunc(diff.Submodules, x.options.isExcepted)
	return diff, err
}

// needsWhole reports whether a difference has something that cannot be read file by file.
func needsWhole(diff git.TreeDiff) bool {
	return len(diff.Symlinks)+len(diff.Submodules) > 0 ||
		slices.ContainsFunc(diff.Files, func(f git.FileChange) bool { return render.IsKustomization(f.Path) })
}

func controlsVisibility(f git.FileChange) bool { return folder.ControlsVisibility(f.Path) }

// readAll takes a list of all that the folder has.
func (x *index) readAll(ctx context.Context, clone *git.Clone, root git.Hash, all git.TreeDiff) (changes, error) {
	if needsWhole(all) {
		tree, err := x.scanner.readTree(clone, root)
		if err != nil {
			return changes{}, err
		}
		changed := x.readWhole(tree)
		isHiddenBuild := func(f git.FileChange) bool {
			return render.IsKustomization(f.Path) && x.whole.files.Hides(f.Path)
		}
		x.whole.readsAnywhere = len(all.Symlinks) > 0 || slices.ContainsFunc(all.Files, isHiddenBuild)
		return changed, nil
	}
	visibility, err := x.readVisibility(clone, all.Files)
	if err != nil {
		return changes{}, err
	}
	updates, err := x.readFiles(ctx, clone, visibility, all.Files)
	if err != nil {
		return changes{}, err
	}
	x.visibility, x.whole = visibility, nil
	return x.replaceAll(updates), nil
}

// replaceAll also removes the places that the updates do not name.
func (x *index) replaceAll(updates map[string]contents) changes {
	for place := range x.places {
		if _, found := updates[place]; !found {
			updates[place] = contents{}
		}
	}
	changed := x.replace(updates)
	changed.gaps = true
	return changed
}

// replace gives some places other contents.
func (x *index) replace(updates map[string]contents) changes {
	changed := changes{keys: keys{}}
	encryptedBefore := maps.Clone(x.encrypted)
	for place, after := range updates {
		before := x.places[place]
		x.replaceEntries(before.entries, after.entries, changed.keys)
		changed.gaps = changed.gaps || !slices.Equal(before.gaps, after.gaps)
		x.places[place], x.gaps[place] = after, after.gaps
		if len(after.gaps) == 0 {
			delete(x.gaps, place)
		}
		if len(after.gaps)+len(after.entries) == 0 {
			delete(x.places, place)
		}
	}
	for kind, count := range x.encrypted {
		if (count > 0) != (encryptedBefore[kind] > 0) {
			x.addKeysOf(kind, changed.keys)
		}
	}
	return changed
}

// replaceEntries takes an entry for unchanged only if it is the same pointer.
func (x *index) replaceEntries(before, after []*entry, changed keys) {
	removed := make(map[*entry]bool, len(before))
	for _, e := range before {
		removed[e] = true
	}
	for _, e := range after {
		if removed[e] {
			delete(removed, e)
			continue
		}
		copies := append(slices.Clone(x.find(e.id)), e)
		slices.SortFunc(copies, func(a, b *entry) int {
			return cmp.Or(cmp.Compare(a.place(), b.place()), cmp.Compare(a.line, b.line),
				bytes.Compare(a.digest[:], b.digest[:]))
		})
		x.setCopies(e, copies, 1)
		changed[objects.Key(e.id)] = true
	}
	for e := range removed {
		x.setCopies(e, slices.DeleteFunc(slices.Clone(x.find(e.id)), func(other *entry) bool { return other == e }), -1)
		changed[objects.Key(e.id)] = true
	}
}

// setCopies records that an entry was added or removed.
func (x *index) setCopies(e *entry, copies []*entry, delta int) {
	if e.encrypted {
		x.encrypted[objects.KindOf(e.id)] += delta
	}
	list := listOf(e.id)
	if x.lists[list] == nil {
		x.lists[list] = map[string][]*entry{}
	}
	x.lists[list][e.id.Name] = copies
	if len(copies) == 0 {
		delete(x.lists[list], e.id.Name)
	}
	if len(x.lists[list]) == 0 {
		delete(x.lists, list)
	}
}

func (x *index) addKeysOf(kind schema.GroupKind, to keys) {
	for key, byName := range x.lists {
		if objects.KindOf(key) != kind {
			continue
		}
		for key.Name = range byName {
			to[key] = true
		}
	}
}
