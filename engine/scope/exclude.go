package scope

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/client-go/kubernetes/scheme"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
)

// ParseExcluded reads the values of --exclude. Each is TYPE or TYPE/NAME.
func ParseExcluded(values []string) ([]Ref, error) {
	var refs []Ref
	for _, value := range values {
		typeName, name, hasName := strings.Cut(strings.TrimSpace(value), "/")
		if typeName == "" || hasName && name == "" {
			return nil, fmt.Errorf("--exclude is TYPE or TYPE/NAME, not %q", value)
		}
		refs = append(refs, Ref{typeName, name})
	}
	return refs, nil
}

// Excludes reports whether an object is among the Excluded. An identity without a name stands for a whole kind.
func (s Scope) Excludes(id manifest.ID) bool {
	return slices.ContainsFunc(s.Excluded, func(r Ref) bool { return s.refers(r, id) || s.isTypeOf(r, id) })
}

// isTypeOf takes a Ref for GROUP/RESOURCE, which is how a rule and backflow mirror name a type to exclude.
func (s Scope) isTypeOf(r Ref, id manifest.ID) bool {
	return r.Name != "" && strings.EqualFold(r.Type, id.Group) && s.Types.Refers(r.Name, objects.KindOf(id))
}

// checkExcluded returns an error for a type that neither the folder, the cluster nor Kubernetes has. A typing error
// would otherwise let a restore change what it was meant to leave alone.
func (s Scope) checkExcluded(all []*objects.Object) error {
	if len(s.Excluded) == 0 {
		return nil
	}
	// The scheme lacks these two built-in kinds, and the derived ones.
	kinds := map[manifest.ID]bool{
		{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}: true,
		{Group: "apiregistration.k8s.io", Kind: "APIService"}:             true,
	}
	for _, t := range []catalog.Type{catalog.HelmRelease(), catalog.HelmReleaseRecord()} {
		kinds[manifest.ID{Group: t.Group, Kind: t.Kind}] = true
	}
	for kind := range scheme.Scheme.AllKnownTypes() {
		kinds[manifest.ID{Group: kind.Group, Kind: kind.Kind}] = true
	}
	for _, o := range all {
		kinds[manifest.ID{Group: o.ID.Group, Kind: o.ID.Kind}] = true
	}
	if s.Types != nil {
		for _, t := range s.Types.WatchableTypes() {
			kinds[manifest.ID{Group: t.Group, Kind: t.Kind}] = true
		}
	}
	for _, r := range s.Excluded {
		known := false
		for kind := range kinds {
			known = known || s.refers(Ref{Type: r.Type}, kind) || s.isTypeOf(r, kind)
		}
		if !known {
			return fmt.Errorf("--exclude %s: there is no type %q here", r, r.Type)
		}
	}
	return nil
}
