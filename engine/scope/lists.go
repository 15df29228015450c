package scope

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/internal/fluxvar"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
)

// AssignNamespaces gives each object the namespace that it would have in a cluster. One that states none gets the
// fallback. A cluster-scoped one loses what it states: Kustomize gives a namespace to every kind that it does not
// know. An object for which typeOf returns nil stays as it is.
func AssignNamespaces(all []*objects.Object, typeOf func(manifest.ID) *catalog.Type, fallback string) {
	for _, o := range all {
		t := typeOf(o.ID)
		switch {
		case t == nil:
		case !t.Namespaced:
			o.SetNamespace("")
		case o.ID.Namespace == "":
			o.SetNamespace(fallback)
		}
	}
}

// NamespacesToList returns, in order, those of a folder's namespaces that are in scope.
func (s Scope) NamespacesToList(f *objects.Folder) []string {
	namespaces := map[string]bool{}
	for _, o := range f.Objects {
		namespaces[o.ID.Namespace] = true
		if objects.IsNamespace(o.ID) {
			namespaces[o.ID.Name] = true
		}
	}
	maps.DeleteFunc(namespaces, func(name string, _ bool) bool { return name == "" || fluxvar.InName(name) })
	if len(s.Namespaces) > 0 {
		maps.DeleteFunc(namespaces, func(name string, _ bool) bool { return !slices.Contains(s.Namespaces, name) })
	}
	return slices.Sorted(maps.Keys(namespaces))
}

// MayHaveExtras reports whether one of a folder's types must be listed even if none of its documents is in scope.
// A namespace may have only extra objects of a type that the folder has elsewhere.
func (s Scope) MayHaveExtras(t *catalog.Type) bool {
	excluded := s.Excludes(manifest.ID{Group: t.Group, Kind: t.Kind})
	return (len(s.Refs) == 0 || s.Also != nil) && !excluded && (t.Namespaced || len(s.Namespaces) == 0)
}

// Index finds the documents of one type and namespace, to compare them with a cluster's list.
// It is the scope of a caller whose rules have chosen the lists already, as those of a GitTarget do: a document that
// belongs to no list is out of scope.
type Index struct {
	byList map[listKey][]*objects.Object
}

type listKey struct {
	kind      schema.GroupKind
	namespace string
}

// NewIndex takes objects that have been through AssignNamespaces.
func NewIndex(all []*objects.Object) Index {
	index := Index{byList: map[listKey][]*objects.Object{}}
	for _, o := range all {
		key := listKey{objects.KindOf(o.ID), o.ID.Namespace}
		index.byList[key] = append(index.byList[key], o)
	}
	return index
}

// Of returns the documents of a type in a namespace. Those of the type's other versions count too, unless the
// folder keeps a document per version. The result must not be changed.
func (i Index) Of(t *catalog.Type, namespace string, perVersion bool) []*objects.Object {
	documents := i.byList[listKey{t.GroupKind(), namespace}]
	if !perVersion {
		return documents
	}
	return filter(documents, func(o *objects.Object) bool { return o.ID.Version == t.Version })
}

// WithoutNames drops the documents of the objects that exist, but that no rule selects.
func WithoutNames(documents []*objects.Object, unselected []string) []*objects.Object {
	if len(unselected) == 0 {
		return documents
	}
	dropped := make(map[string]bool, len(unselected))
	for _, name := range unselected {
		dropped[name] = true
	}
	return filter(documents, func(o *objects.Object) bool { return !dropped[o.ID.Name] })
}
