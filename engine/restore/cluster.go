package restore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/pager"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
)

const (
	// concurrency keeps an API server busy without filling its queues.
	concurrency = 16
	// fewNamespaces is the most that are listed one by one where one list for all is allowed.
	fewNamespaces = 8
)

// Cluster is a connection to an API server.
type Cluster struct {
	objects   dynamic.Interface
	metadata  metadata.Interface
	discovery *discovery.DiscoveryClient
}

// NewCluster does not connect.
func NewCluster(config *rest.Config) (*Cluster, error) {
	config = rest.CopyConfig(config)
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	h, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	c := &Cluster{}
	var errs [3]error
	c.objects, errs[0] = dynamic.NewForConfigAndClient(config, h)
	c.metadata, errs[1] = metadata.NewForConfigAndClient(config, h)
	c.discovery, errs[2] = discovery.NewDiscoveryClientForConfigAndClient(config, h)
	return c, errors.Join(errs[:]...)
}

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

func gvrOf(t *catalog.Type) schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: t.Group, Version: t.Version, Resource: t.Resource}
}

func (c *Cluster) resource(t *catalog.Type, namespace string) dynamic.ResourceInterface {
	return c.objects.Resource(gvrOf(t)).Namespace(namespace)
}

// list returns a type's objects in some namespaces.
func (c *Cluster) list(ctx context.Context, t *catalog.Type, namespaces []string) (items []*unstructured.Unstructured, err error) {
	in := func(namespace string) error {
		pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return c.resource(t, namespace).List(ctx, options)
		})
		return pages.EachListItemWithAlloc(ctx, metav1.ListOptions{}, func(obj runtime.Object) error {
			if item, _ := obj.(*unstructured.Unstructured); !t.Namespaced || slices.Contains(namespaces, item.GetNamespace()) {
				items = append(items, item)
			}
			return nil
		})
	}
	if !t.Namespaced || len(namespaces) > fewNamespaces {
		if err = in(""); !t.Namespaced || !apierrors.IsForbidden(err) {
			return items, err
		}
	}
	for _, namespace := range namespaces {
		if err := in(namespace); err != nil {
			return nil, err
		}
	}
	return items, nil
}
