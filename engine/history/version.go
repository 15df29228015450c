package history

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/engine/restore"
	"github.com/backflow-hub/backflow/engine/seal"
)

// Version is an object as one commit has it.
type Version struct {
	folder.Document
	// source is its whole file, which decrypting needs.
	source string
	// compared is its content, once that was needed. It must not be changed.
	compared manifest.Map
}

// Place is the object's file, or else its kustomization: overlays share their base's files.
func (v *Version) Place() string { return cmp.Or(v.Kustomization, v.File) }

func (v *Version) key() manifest.ID {
	id := v.ID
	id.Version = ""
	return id
}

// decode cannot fail, because the folder has read the same text.
func (v *Version) decode() manifest.Map {
	content, _ := manifest.Decode(v.Text)
	return content
}

// state is what a commit has of the objects in scope.
type state struct {
	versions []*Version
	broken   []folder.Broken
}

func survey(index *folder.Folder, scope restore.Scope, source func(file string) string) state {
	documents, _, broken := index.Survey()
	s := state{broken: broken}
	for _, doc := range documents {
		if scope.Names(doc.ID) {
			s.versions = append(s.versions, &Version{Document: doc, source: source(doc.File)})
		}
	}
	return s
}

func contentIn(tree *remote.Tree) func(file string) string {
	return func(file string) string {
		content, _ := tree.Find(file).Content()
		return content
	}
}

// lost reports whether an object of a neighbouring commit seems to be in what is broken.
func (s state) lost(v *Version) bool {
	return slices.ContainsFunc(s.broken, func(b folder.Broken) bool { return b.File == v.Place() && mayHold(b, v.ID.Name) })
}

func mayHold(b folder.Broken, name string) bool {
	return b.Text == "" || strings.Contains(b.Text, name)
}

// Find returns the one object that a scope with one named Ref means. What is broken
// in the folder matters only if the object is not found.
func Find(tree *remote.Tree, dir string, scope restore.Scope) (*Version, error) {
	if tree.Dir(dir) == nil {
		return nil, fmt.Errorf("it has no folder %s", dir)
	}
	s, ref := survey(folder.At(tree, dir), scope, contentIn(tree)), scope.Refs[0]
	if len(s.versions) == 1 {
		return s.versions[0], nil
	}
	var found []string
	for _, v := range s.versions {
		found = append(found, fmt.Sprintf("%s (%s)", v.ID, v.Place()))
	}
	if len(found) > 1 {
		return nil, fmt.Errorf("%s may be %s; narrow it with -n, --path or the type's group", ref, strings.Join(found, ", or "))
	}
	missing := fmt.Sprintf("the folder %s has no %s", dir, ref)
	if len(scope.Namespaces) > 0 {
		missing += " in the namespace " + strings.Join(scope.Namespaces, " or ")
	}
	if at := slices.IndexFunc(s.broken, func(b folder.Broken) bool { return mayHold(b, ref.Name) }); at >= 0 {
		return nil, fmt.Errorf("%s that can be read: %w", missing, s.broken[at].Err)
	}
	return nil, errors.New(missing)
}

// Viewer makes objects fit to be shown.
type Viewer struct {
	// Opener may be nil. With it, masked values that differ are marked.
	Opener *seal.Opener
	// Reveal shows sensitive values, and makes it an error that one cannot be decrypted.
	Reveal bool
	// sensitive is nil, or what MarkSensitive gave. It is a pointer so that Viewers stay comparable.
	sensitive *catalog.Names
}

// MarkSensitive names the types, besides the well-known ones, that are masked even where a document is plain.
func (w *Viewer) MarkSensitive(types catalog.Names) { w.sensitive = &types }

// View returns the content of two versions, of which either may be nil.
func (w Viewer) View(before, after *Version) (_, _ manifest.Map, _ error) {
	var contents [2]manifest.Map
	sensitive := false
	for i, v := range []*Version{before, after} {
		if v == nil {
			continue
		}
		contents[i] = v.decode()
		sealed := seal.IsSealed(contents[i])
		kind := schema.GroupKind{Group: v.ID.Group, Kind: v.ID.Kind}
		sensitive = sensitive || sealed || catalog.Sensitive(ptr.Deref(w.sensitive, nil)...).HasKind(kind)
		if !sealed {
			continue
		}
		if err := w.Opener.Open(contents[i], v.source); err != nil && w.Reveal {
			return nil, nil, fmt.Errorf("%s: %w", v.ID, err)
		}
	}
	if sensitive && !w.Reveal {
		contents[0], contents[1] = seal.Mask(contents[0], contents[1])
	}
	return contents[0], contents[1], nil
}
