package history

import (
	"fmt"
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/engine/scope"
)

// Version is an object as one commit has it.
type Version struct {
	folder.Document
	// read is nil in a Version that a caller made.
	read *objects.Object
}

// versionOf returns nil for nil.
func versionOf(o *objects.Object) *Version {
	if o == nil {
		return nil
	}
	return &Version{Document: o.Document, read: o}
}

func (v *Version) object() *objects.Object {
	if v.read == nil {
		return &objects.Object{Document: v.Document}
	}
	return v.read
}

// Place is the object's kustomization, or else its file.
func (v *Version) Place() string { return v.object().Place() }

// AsWritten returns the document decoded, but neither decrypted nor masked. The result must not be changed.
func (v *Version) AsWritten() manifest.Map { return v.object().AsWritten() }

// state is what a commit has of the objects in scope.
type state struct {
	objects []*objects.Object
	broken  []folder.Broken
}

func stateOf(f *objects.Folder, s scope.Scope) state {
	// An object's history goes on when its labels change.
	s.Selector = nil
	return state{objects: s.Filter(f.Objects), broken: f.Broken}
}

// isBroken reports whether an object of a neighbouring commit seems to be in one of this commit's broken documents.
func (s state) isBroken(o *objects.Object) bool {
	return slices.ContainsFunc(s.broken, func(b folder.Broken) bool {
		return b.File == o.Place() && mayHold(b, o.ID.Name)
	})
}

// mayHold is always true for a kustomization, which has no text.
func mayHold(b folder.Broken, name string) bool {
	return b.Text == "" || strings.Contains(b.Text, name)
}

// Find returns the one object that a scope with one named Ref means. A broken document in the folder matters only if
// the object is not found.
func Find(tree *git.Tree, dir string, s scope.Scope) (*Version, error) {
	if tree.Dir(dir) == nil {
		return nil, fmt.Errorf("it has no folder %s", dir)
	}
	found := stateOf(objects.Read(tree, dir), s)
	// Flux has a HelmRelease too, which often has the same name. A type with no group then means that one.
	served := slices.DeleteFunc(slices.Clone(found.objects), func(o *objects.Object) bool {
		return catalog.IsDerived(objects.KindOf(o.ID))
	})
	if len(served) > 0 {
		found.objects = served
	}
	switch len(found.objects) {
	case 0:
		return nil, notFoundError(dir, s, found.broken)
	case 1:
		return versionOf(found.objects[0]), nil
	}
	var candidates []string
	for _, o := range found.objects {
		candidates = append(candidates, fmt.Sprintf("%s (%s)", o.ID, o.Place()))
	}
	return nil, fmt.Errorf("%s may be %s; narrow it with -n, --path or the type's group",
		s.Refs[0], strings.Join(candidates, ", or "))
}

func notFoundError(dir string, s scope.Scope, broken []folder.Broken) error {
	ref := s.Refs[0]
	wanted := ref.String()
	if len(s.Namespaces) > 0 {
		wanted += " in the namespace " + strings.Join(s.Namespaces, " or ")
	}
	for _, b := range broken {
		if mayHold(b, ref.Name) {
			return fmt.Errorf("the folder %s has no %s that can be read: %w", dir, wanted, b.Err)
		}
	}
	return fmt.Errorf("the folder %s has no %s", dir, wanted)
}
