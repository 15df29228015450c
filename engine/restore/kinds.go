package restore

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
)

// kinds is what a cluster serves, and what a folder's CRDs would add.
type kinds struct {
	types map[schema.GroupVersionKind]*catalog.Type
	// awaited are the types that only a CRD in the folder provides.
	awaited map[*catalog.Type]*object
	aliases map[schema.GroupKind][]string
	failed  map[schema.GroupVersion]error
}

func (c *Cluster) discover(objects []*object) (kinds, error) {
	k := kinds{types: map[schema.GroupVersionKind]*catalog.Type{}, awaited: map[*catalog.Type]*object{}, aliases: map[schema.GroupKind][]string{}}
	_, lists, err := c.discovery.ServerGroupsAndResources()
	if partial, ok := errors.AsType[*discovery.ErrGroupDiscoveryFailed](err); ok {
		k.failed = partial.Groups
	} else if err != nil {
		return k, fmt.Errorf("asking the cluster for its types: %w", err)
	}
	for _, list := range lists {
		gv, _ := schema.ParseGroupVersion(list.GroupVersion)
		for _, r := range list.APIResources {
			if !strings.Contains(r.Name, "/") {
				k.add(catalog.Type{Group: gv.Group, Version: gv.Version, Resource: r.Name, Kind: r.Kind, Namespaced: r.Namespaced}, r.ShortNames)
			}
		}
	}
	for _, o := range objects {
		var crd struct {
			Spec struct {
				Group string `json:"group"`
				Scope string `json:"scope"`
				Names struct {
					Kind       string   `json:"kind"`
					Plural     string   `json:"plural"`
					ShortNames []string `json:"shortNames"`
				} `json:"names"`
				Versions []struct {
					Name   string `json:"name"`
					Served bool   `json:"served"`
				} `json:"versions"`
			} `json:"spec"`
		}
		if !isCRD(o.id) || runtime.DefaultUnstructuredConverter.FromUnstructured(o.content, &crd) != nil {
			continue
		}
		for _, v := range crd.Spec.Versions {
			t := catalog.Type{Group: crd.Spec.Group, Version: v.Name, Resource: crd.Spec.Names.Plural, Kind: crd.Spec.Names.Kind, Namespaced: crd.Spec.Scope == "Namespaced"}
			if v.Served && k.types[gvkOf(t)] == nil {
				k.awaited[k.add(t, crd.Spec.Names.ShortNames)] = o
			}
		}
	}
	return k, nil
}

func (k kinds) add(t catalog.Type, shortNames []string) *catalog.Type {
	kind := gvkOf(t).GroupKind()
	k.types[gvkOf(t)], k.aliases[kind] = &t, slices.Concat(k.aliases[kind], shortNames, []string{t.Resource})
	return &t
}

// of returns an object's type, or nil.
func (k kinds) of(id manifest.ID) *catalog.Type { return k.types[kindOf(id).WithVersion(id.Version)] }

func (k kinds) unknown(o *object) error {
	gv := schema.GroupVersion{Group: o.id.Group, Version: o.id.Version}
	if err := k.failed[gv]; err != nil {
		return fmt.Errorf("%s: the cluster's API %s does not answer: %w", o.position, gv, err)
	}
	return fmt.Errorf("%s: neither the cluster nor a CRD in the folder provides the kind %s in %s", o.position, o.id.Kind, gv)
}

func gvkOf(t catalog.Type) schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: t.Group, Version: t.Version, Kind: t.Kind}
}
