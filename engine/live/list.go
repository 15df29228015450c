package live

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/pager"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
)

// maxSeparateLists is the most namespaces that are listed one by one. With more, one list for all is cheaper.
const maxSeparateLists = 8

// listing is what could be read of one type.
type listing struct {
	items []*unstructured.Unstructured
	// errs has the error of each namespace that could not be listed. That of a cluster-scoped type is empty.
	errs map[string]error
}

func failedListing(err error, namespaces ...string) listing {
	errs := map[string]error{}
	for _, namespace := range namespaces {
		errs[namespace] = err
	}
	return listing{errs: errs}
}

// NamespaceLabels returns the labels of each Namespace.
func (c *Cluster) NamespaceLabels(ctx context.Context) (map[string]manifest.Labels, error) {
	t := &catalog.Type{Version: "v1", Resource: "namespaces", Kind: "Namespace"}
	items, err := c.list(ctx, t, "", nil)
	if err != nil {
		return nil, err
	}
	labels := make(map[string]manifest.Labels, len(items))
	for _, item := range items {
		namespace := manifest.New(t, item.Object, nil)
		labels[namespace.Name] = namespace.Labels
	}
	return labels, nil
}

// listClusterScoped falls back on the wanted objects, for a user who may read their own Namespace but list none.
func (c *Cluster) listClusterScoped(ctx context.Context, t *catalog.Type, wanted []*objects.Object) listing {
	items, err := c.list(ctx, t, "", nil)
	if apierrors.IsForbidden(err) {
		items, err = c.getEach(ctx, t, wanted)
	}
	if err != nil {
		return failedListing(err, "")
	}
	return listing{items: items}
}

func (c *Cluster) getEach(
	ctx context.Context, t *catalog.Type, wanted []*objects.Object,
) ([]*unstructured.Unstructured, error) {
	var items []*unstructured.Unstructured
	for _, o := range wanted {
		item, err := c.Resource(t, "").Get(ctx, o.ID.Name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			continue
		}
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

// listNamespaced returns a type's objects in some namespaces.
func (c *Cluster) listNamespaced(ctx context.Context, t *catalog.Type, namespaces []string) listing {
	return listEach(namespaces, func(namespace string) ([]*unstructured.Unstructured, error) {
		return c.list(ctx, t, namespace, namespaces)
	})
}

// listEach calls list for each of some namespaces, or once for all namespaces.
func listEach(namespaces []string, list func(namespace string) ([]*unstructured.Unstructured, error)) listing {
	if len(namespaces) > maxSeparateLists {
		items, err := list(metav1.NamespaceAll)
		if err == nil {
			return listing{items: items}
		}
		if !apierrors.IsForbidden(err) {
			return failedListing(err, namespaces...)
		}
	}
	found := listing{errs: map[string]error{}}
	for _, namespace := range namespaces {
		items, err := list(namespace)
		if err != nil {
			found.errs[namespace] = err
		}
		found.items = append(found.items, items...)
	}
	return found
}

// list reads all pages of one list. Of a namespaced type, it keeps only the objects in the wanted namespaces.
func (c *Cluster) list(
	ctx context.Context, t *catalog.Type, namespace string, wanted []string,
) ([]*unstructured.Unstructured, error) {
	return c.listSelected(ctx, t, namespace, wanted, metav1.ListOptions{})
}

func (c *Cluster) listSelected(
	ctx context.Context, t *catalog.Type, namespace string, wanted []string, selectors metav1.ListOptions,
) ([]*unstructured.Unstructured, error) {
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return c.Resource(t, namespace).List(ctx, options)
	})
	var items []*unstructured.Unstructured
	err := pages.EachListItemWithAlloc(ctx, selectors, func(obj runtime.Object) error {
		item, _ := obj.(*unstructured.Unstructured)
		if !t.Namespaced || slices.Contains(wanted, item.GetNamespace()) {
			items = append(items, item)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return items, nil
}
