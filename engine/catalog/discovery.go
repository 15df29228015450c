package catalog

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Resource is a type with what else discovery says of it.
type Resource struct {
	Type
	ShortNames []string
	// Watchable is true if the type can be listed and watched, and so be mirrored.
	Watchable bool
}

// names are those that cannot be guessed from the kind. A plural may be irregular.
func (r Resource) names() []string { return append(slices.Clip(r.ShortNames), r.Resource) }

// Discovery is all that one cluster serves. It never changes.
type Discovery struct {
	resources []Resource
	failed    map[schema.GroupVersion]error
	types     map[schema.GroupVersionKind]*Type
	names     map[schema.GroupKind][]string
}

func newDiscovery(resources []Resource, failed map[schema.GroupVersion]error) *Discovery {
	d := &Discovery{
		resources: resources,
		failed:    failed,
		types:     make(map[schema.GroupVersionKind]*Type, len(resources)),
		names:     map[schema.GroupKind][]string{},
	}
	for i, r := range resources {
		d.types[r.GroupVersionKind()] = &resources[i].Type
		d.names[r.GroupKind()] = append(d.names[r.GroupKind()], r.names()...)
	}
	return d
}

// With returns a Discovery that has further resources, such as those of CRDs that are not installed yet.
func (d *Discovery) With(resources ...Resource) *Discovery {
	return newDiscovery(slices.Concat(d.resources, resources), d.failed)
}

// Failed says why each group version that did not answer is missing.
func (d *Discovery) Failed() map[schema.GroupVersion]error { return d.failed }

// TypeOf returns the type of a document, or nil if it is not served.
func (d *Discovery) TypeOf(kind schema.GroupVersionKind) *Type { return d.types[kind] }

// Refers is like the function Refers, and also knows the cluster's own short names and plurals.
// A nil Discovery knows none.
func (d *Discovery) Refers(name string, kind schema.GroupKind) bool {
	if d == nil {
		return Refers(name, kind)
	}
	if IsDerived(kind) && !strings.Contains(name, ".") && len(d.FindWatchable(name)) > 0 {
		// A name without a group means the cluster's own type, such as Flux's HelmRelease.
		return false
	}
	return Refers(name, kind, d.names[kind]...)
}

// WatchableTypes lists the types that can be mirrored, with their groups in the server's order of preference.
func (d *Discovery) WatchableTypes() []Type { return watchableTypes(d.resources) }

// Registry returns the watchable types, so that a rule's query can be resolved as a mirror would.
func (d *Discovery) Registry() *Registry {
	types := d.WatchableTypes()
	slices.SortStableFunc(types, func(a, b Type) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Resource, b.Resource))
	})
	return &Registry{types: types}
}

// FindWatchable returns those of WatchableTypes that a name means. It takes the name as kubectl does, or as
// group/resource. Where the name is ambiguous, kubectl would take the first.
func (d *Discovery) FindWatchable(name string) []Type {
	var found []Type
	for _, r := range d.resources {
		if r.Watchable && r.hasName(name) {
			found = append(found, r.Type)
		}
	}
	return found
}

func (r Resource) hasName(name string) bool {
	if strings.Contains(name, "/") {
		return Names{name}.Has(r.Type)
	}
	return Refers(name, r.GroupKind(), r.names()...)
}

func watchableTypes(resources []Resource) []Type {
	var types []Type
	for _, r := range resources {
		if r.Watchable {
			types = append(types, r.Type)
		}
	}
	return types
}
