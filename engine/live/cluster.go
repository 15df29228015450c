// Package live reads from a cluster the objects that a folder in Git is compared with. It is what diff shows, and
// what restore plans from. It only reads: the verdicts are those of packages scope and compare.
package live

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/backflow-hub/backflow/engine/catalog"
)

// Cluster is a connection to an API server.
type Cluster struct {
	dynamic   dynamic.Interface
	metadata  metadata.Interface
	discovery *discovery.DiscoveryClient
}

// NewCluster makes the clients. It does not connect.
func NewCluster(config *rest.Config) (*Cluster, error) {
	config = rest.CopyConfig(config)
	// Callers bound their own concurrency.
	config.QPS = -1
	config.WarningHandler = rest.NoWarnings{}
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	c := &Cluster{}
	c.dynamic, err = dynamic.NewForConfigAndClient(config, httpClient)
	if err != nil {
		return nil, err
	}
	c.metadata, err = metadata.NewForConfigAndClient(config, httpClient)
	if err != nil {
		return nil, err
	}
	c.discovery, err = discovery.NewDiscoveryClientForConfigAndClient(config, httpClient)
	if err != nil {
		return nil, err
	}
	return c, nil
}

// Resource returns a client for a type's objects in a namespace, which is empty for the whole cluster.
func (c *Cluster) Resource(t *catalog.Type, namespace string) dynamic.ResourceInterface {
	return c.dynamic.Resource(t.GroupVersionResource()).Namespace(namespace)
}

// Metadata is like Resource, but the server answers with only the objects' metadata.
func (c *Cluster) Metadata(t *catalog.Type, namespace string) metadata.ResourceInterface {
	return c.metadata.Resource(t.GroupVersionResource()).Namespace(namespace)
}

// CreateWithoutResult is CreateForUID for a caller that needs no UID.
func (c *Cluster) CreateWithoutResult(
	ctx context.Context, t *catalog.Type, obj *unstructured.Unstructured, options metav1.CreateOptions,
) error {
	_, err := c.CreateForUID(ctx, t, obj, options)
	return err
}

// CreateForUID creates an object, and asks for an answer with only its metadata, which costs both sides less. The
// metadata client has no such method.
func (c *Cluster) CreateForUID(
	ctx context.Context, t *catalog.Type, obj *unstructured.Unstructured, options metav1.CreateOptions,
) (types.UID, error) {
	body, err := obj.MarshalJSON()
	if err != nil {
		return "", err
	}
	// An error comes in the same encoding, and this client reads only JSON.
	const accept = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1, application/json"
	prefix := "/apis"
	if t.Group == "" {
		prefix = "/api"
	}
	result := c.discovery.RESTClient().Post().
		AbsPath(prefix, t.APIVersion()).
		NamespaceIfScoped(obj.GetNamespace(), t.Namespaced).
		Resource(t.Resource).
		SpecificallyVersionedParams(&options, metav1.ParameterCodec, metav1.SchemeGroupVersion).
		SetHeader("Content-Type", "application/json").
		SetHeader("Accept", accept).
		Body(body).
		Do(ctx)
	// Unlike Raw, this returns the server's own status.
	if err := result.Error(); err != nil {
		return "", err
	}
	answer, _ := result.Raw()
	var created struct {
		Metadata struct {
			UID types.UID `json:"uid"`
		} `json:"metadata"`
	}
	err = json.Unmarshal(answer, &created)
	return created.Metadata.UID, err
}
