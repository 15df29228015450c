package restore

import (
	"context"
	"errors"
	"slices"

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
