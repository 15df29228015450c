package source

import (
	"context"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/policy"
)

const (
	namespaceKind  = "Namespace"
	requestTimeout = 10 * time.Second
)

// Connector returns a client that reads a cluster with the account that mirrors it.
type Connector func(ctx context.Context, cluster string) (dynamic.Interface, error)

// resourceOf knows the kinds that a cluster is asked for. Every cluster serves them in the same version.
func resourceOf(kind schema.GroupKind) (_ schema.GroupVersionResource, isKnown bool) {
	switch kind.String() {
	case "ConfigMap", "Secret", "Service", "ServiceAccount", namespaceKind,
		"Role." + rbacv1.GroupName, "ClusterRole." + rbacv1.GroupName:
		plural, _ := apimeta.UnsafeGuessKindToResource(kind.WithVersion("v1"))
		return plural, true
	}
	return schema.GroupVersionResource{}, false
}

// askFor returns nil for an object that the cluster lacks. It lists by name, because a mirror's account may not get.
func askFor(ctx context.Context, cluster dynamic.Interface, id manifest.ID) (manifest.Map, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	resource, _ := resourceOf(objects.KindOf(id))
	byName := metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector("metadata.name", id.Name).String()}
	list, err := cluster.Resource(resource).Namespace(id.Namespace).List(ctx, byName)
	if err != nil || len(list.Items) == 0 {
		return nil, err
	}
	return outline(&list.Items[0]), nil
}

// outline returns what the checks may know of an object that Git lacks.
func outline(live *unstructured.Unstructured) manifest.Map {
	liveMetadata, _ := live.Object["metadata"].(manifest.Map)
	kept := []string{"name", "namespace", "labels"}
	if live.GetKind() == namespaceKind {
		kept = append(kept, "annotations")
	}
	metadata := manifest.Map{}
	for _, key := range kept {
		if value, found := liveMetadata[key]; found {
			metadata[key] = value
		}
	}
	doc := manifest.Map{"apiVersion": live.GetAPIVersion(), "kind": live.GetKind(), "metadata": metadata}
	for _, key := range []string{"data", "binaryData"} {
		values, _ := live.Object[key].(manifest.Map)
		if len(values) == 0 {
			continue
		}
		keys := manifest.Map{}
		for name := range values {
			keys[name] = ""
		}
		doc[key] = keys
	}
	return doc
}

// objectOf takes an outline. One that lacks values counts as sensitive, so that a policy which needs them is Unknown.
func objectOf(id manifest.ID, doc manifest.Map) *policy.Object {
	return policy.NewObject(id, runtime.DeepCopyJSON(doc), id.Kind != namespaceKind)
}

// listNamespaces returns the labels of a cluster's Namespaces.
func listNamespaces(ctx context.Context, cluster dynamic.Interface) (map[string]manifest.Labels, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	namespaces := &catalog.Type{Version: "v1", Resource: "namespaces", Kind: namespaceKind}
	list, err := cluster.Resource(namespaces.GroupVersionResource()).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	labels := make(map[string]manifest.Labels, len(list.Items))
	for i := range list.Items {
		labels[list.Items[i].GetName()] = manifest.New(namespaces, outline(&list.Items[i]), nil).Labels
	}
	return labels, nil
}
