package restore

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/seal"
)

// Ref is a type, as kubectl names it, and perhaps one object of it.
type Ref struct{ Type, Name string }

func (r Ref) String() string { return strings.TrimSuffix(r.Type+"/"+r.Name, "/") }

// Scope narrows a folder. What is empty narrows nothing.
type Scope struct {
	// Namespaces leave out all that is cluster-scoped, but for themselves and what a Ref asks for.
	Namespaces []string
	Refs       []Ref
	Selector   labels.Selector

	// aliases are each kind's further names, as far as they are known.
	aliases map[schema.GroupKind][]string
}

// isWhole reports whether the scope narrows nothing.
func (s Scope) isWhole() bool {
	return len(s.Namespaces)+len(s.Refs) == 0 && (s.Selector == nil || s.Selector.Empty())
}

func (s Scope) refers(r Ref, id manifest.ID) bool {
	return catalog.Refers(r.Type, kindOf(id), s.aliases[kindOf(id)]...) && (r.Name == "" || r.Name == id.Name)
}

// Names reports whether an identity is in scope, whatever its labels.
func (s Scope) Names(id manifest.ID) bool {
	asked := slices.ContainsFunc(s.Refs, func(r Ref) bool { return s.refers(r, id) })
	switch {
	case len(s.Refs) > 0 && !asked:
		return false
	case len(s.Namespaces) == 0:
		return true
	case isNamespace(id):
		return slices.Contains(s.Namespaces, id.Name)
	}
	return slices.Contains(s.Namespaces, id.Namespace) || id.Namespace == "" && asked
}

func (s Scope) has(id manifest.ID, content manifest.Map) bool {
	if !s.Names(id) {
		return false
	}
	if s.Selector == nil {
		return true
	}
	stated := labels.Set((&unstructured.Unstructured{Object: content}).GetLabels())
	requirements, selectable := s.Selector.Requirements()
	// A label that could not be decrypted may match. Its object stays in scope, so that the missing key is reported.
	return selectable && !slices.ContainsFunc(requirements, func(r labels.Requirement) bool {
		return !r.Matches(stated) && !seal.IsCiphertext(stated[r.Key()])
	})
}

func (s Scope) filter(objects []*object) []*object {
	return slices.DeleteFunc(slices.Clone(objects), func(o *object) bool { return !s.has(o.id, o.content) })
}

// narrow returns the objects in scope. A part of the scope that selects nothing
// is an error, as is a name that may mean several objects.
func (s Scope) narrow(objects []*object, path string) ([]*object, error) {
	objects = s.filter(objects)
	for _, r := range s.Refs {
		found := slices.DeleteFunc(slices.Clone(objects), func(o *object) bool { return !s.refers(r, o.id) })
		if len(found) == 0 {
			return nil, fmt.Errorf("the folder %s has no %s%s", path, r, s.where())
		} else if r.Name != "" && len(found) > 1 && len(s.Namespaces) < 2 {
			return nil, fmt.Errorf("%s may be %s or %s; give its namespace, or its type with the group", r, found[0].id, found[1].id)
		}
	}
	for _, namespace := range s.Namespaces {
		if len(s.Refs) == 0 && !slices.ContainsFunc(objects, func(o *object) bool { return o.belongsTo(namespace) }) {
			s.Namespaces = []string{namespace}
			objects = nil
			break
		}
	}
	if len(objects) == 0 {
		return nil, fmt.Errorf("the folder %s has no object%s", path, s.where())
	}
	return objects, nil
}

func (s Scope) where() (words string) {
	if len(s.Namespaces) > 0 {
		words = " in the namespace " + strings.Join(s.Namespaces, " or ")
	}
	if s.Selector != nil && !s.Selector.Empty() {
		words += " with the labels " + s.Selector.String()
	}
	return words
}
