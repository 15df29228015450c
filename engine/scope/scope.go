// Package scope says which objects a comparison or a search is about.
//
// A Scope is what a person asks for, with the arguments that kubectl takes. A DriftCheck's scope is what its target
// lists; see Index. For both, this package also says which namespace a document goes to, and which live objects
// count as extra.
package scope

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/engine/seal"
)

// Ref is a type, as kubectl names it, and perhaps one object of it.
type Ref struct{ Type, Name string }

func (r Ref) String() string { return strings.TrimSuffix(r.Type+"/"+r.Name, "/") }

// Scope narrows a set of objects. An empty field narrows nothing.
type Scope struct {
	// Namespaces leave out cluster-scoped objects, except those Namespaces and what a Ref asks for.
	Namespaces []string
	Refs       []Ref
	Selector   labels.Selector
	// Excluded are left out, whatever else selects them.
	Excluded []Ref
	// Types lets Refs use a cluster's own short names and plurals. It may be nil.
	Types *catalog.Discovery
	// Also selects the objects that come with what a Ref names, as those of a Helm release do. It may be nil.
	Also func(*objects.Object) bool
}

// IsEverything reports whether the scope selects by nothing. It may still exclude something.
func (s Scope) IsEverything() bool {
	return len(s.Namespaces) == 0 && len(s.Refs) == 0 && !s.hasSelector()
}

func (s Scope) hasSelector() bool { return s.Selector != nil && !s.Selector.Empty() }

// Matches reports whether an object is in scope.
func (s Scope) Matches(o *objects.Object) bool {
	if s.MatchesID(o.ID) && (!s.hasSelector() || matchesLabels(s.Selector, labelsOf(o))) {
		return true
	}
	return s.Also != nil && !s.Excludes(o.ID) && s.Also(o)
}

// MatchesID is like Matches, but applies neither the selector nor Also.
func (s Scope) MatchesID(id manifest.ID) bool {
	referred := slices.ContainsFunc(s.Refs, func(r Ref) bool { return s.refers(r, id) })
	switch {
	case len(s.Refs) > 0 && !referred, s.Excludes(id):
		return false
	case len(s.Namespaces) == 0:
		return true
	case objects.IsNamespace(id):
		return slices.Contains(s.Namespaces, id.Name)
	}
	return slices.Contains(s.Namespaces, id.Namespace) || id.Namespace == "" && referred
}

// AsksByName reports whether the scope asks for an object by its name.
func (s Scope) AsksByName(id manifest.ID) bool {
	return slices.ContainsFunc(s.Refs, func(r Ref) bool { return r.Name != "" && s.refers(r, id) })
}

func (s Scope) refers(r Ref, id manifest.ID) bool {
	return (r.Name == "" || r.Name == id.Name) && s.Types.Refers(r.Type, objects.KindOf(id))
}

// labelsOf returns all labels of a live object, also those that are never mirrored.
func labelsOf(o *objects.Object) labels.Labels {
	if o.Live != nil {
		return o.Live.Labels
	}
	content, _ := o.Content()
	return labels.Set((&unstructured.Unstructured{Object: content.Value}).GetLabels())
}

// matchesLabels takes a label that could not be decrypted for a match. Its object stays in scope, so that the
// missing key is reported.
func matchesLabels(selector labels.Selector, stated labels.Labels) bool {
	requirements, selectable := selector.Requirements()
	for _, r := range requirements {
		if !r.Matches(stated) && !seal.IsCiphertext(stated.Get(r.Key())) {
			return false
		}
	}
	return selectable
}

// Filter returns the objects in scope.
func (s Scope) Filter(all []*objects.Object) []*objects.Object {
	return filter(all, s.Matches)
}

// Select returns a folder's objects in scope. So that a typing error never passes for "no difference", a Ref or a
// namespace that selects nothing is an error, and so is a name that may mean several objects.
func (s Scope) Select(f *objects.Folder) ([]*objects.Object, error) {
	return s.SelectFrom("the folder "+f.Path, f.Objects)
}

// SelectFrom is Select for any objects. Place says where they are, for errors.
func (s Scope) SelectFrom(place string, all []*objects.Object) ([]*objects.Object, error) {
	if err := s.checkExcluded(all); err != nil {
		return nil, err
	}
	selected := s.Filter(all)
	for _, r := range s.Refs {
		found := filter(selected, func(o *objects.Object) bool { return s.refers(r, o.ID) })
		if len(found) == 0 {
			return nil, s.notFound(place, r.String(), s.Namespaces)
		}
		if r.Name != "" && len(found) > 1 && len(s.Namespaces) < 2 {
			return nil, fmt.Errorf("%s may be %s or %s; give its namespace, or its type with the group",
				r, found[0].ID, found[1].ID)
		}
	}
	if len(s.Refs) > 0 {
		return selected, nil
	}
	for _, namespace := range s.Namespaces {
		if !slices.ContainsFunc(selected, func(o *objects.Object) bool { return o.BelongsTo(namespace) }) {
			return nil, s.notFound(place, "object", []string{namespace})
		}
	}
	if len(selected) == 0 {
		return nil, s.notFound(place, "object", nil)
	}
	return selected, nil
}

func (s Scope) notFound(place, what string, namespaces []string) error {
	if len(namespaces) > 0 {
		what += " in the namespace " + strings.Join(namespaces, " or ")
	}
	if s.hasSelector() {
		what += " with the labels " + s.Selector.String()
	}
	if len(s.Excluded) > 0 {
		what += " that is not excluded"
	}
	return fmt.Errorf("%s has no %s", place, what)
}

func filter(all []*objects.Object, keep func(*objects.Object) bool) []*objects.Object {
	var kept []*objects.Object
	for _, o := range all {
		if keep(o) {
			kept = append(kept, o)
		}
	}
	return kept
}
