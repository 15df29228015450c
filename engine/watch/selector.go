package watch

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
)

// Selector says what a subscription would select, for a caller that lists the objects itself. It never changes.
type Selector struct {
	filters map[selectorKey]filters
}

// selectorKey has no version, because the caller may list another than a subscription would.
type selectorKey struct {
	kind      schema.GroupKind
	namespace string
}

// NewSelector resolves a spec's rules against the types of a cluster.
func NewSelector(spec Spec, registry *catalog.Registry) Selector {
	s := Selector{filters: map[selectorKey]filters{}}
	resolved := resolveRules(spec, registry)
	if !resolved.valuesWithheld {
		resolved.filters[catalog.HelmReleaseRecord()] = resolved.filters[catalog.HelmRelease()]
	}
	for t, byNamespace := range resolved.filters {
		for namespace, found := range byNamespace {
			key := selectorKey{t.GroupKind(), namespace}
			s.filters[key] = append(s.filters[key], found...)
		}
	}
	return s
}

// Operations returns the operations that are mirrored for an object. There are none if no rule selects it.
func (s Selector) Operations(obj *manifest.Object) Op {
	return s.filters[selectorKey{obj.Type.GroupKind(), obj.Namespace}].opsFor(obj)
}
