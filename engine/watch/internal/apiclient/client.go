// Package apiclient makes the requests with which package watch reads an API server.
//
// It decodes each object once, as it arrives, and bounds the memory that any reply can take. client-go's dynamic
// client makes several passes over a whole page, and has no such bound.
package apiclient

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	kjson "sigs.k8s.io/json"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/helm"
)

const (
	pageSize       = 500
	pageTimeout    = 2 * time.Minute
	requestTimeout = 10 * time.Second
)

// Client reads one API server.
type Client struct {
	serverHash string
	discovery  discovery.DiscoveryInterface
	// Only lists are throttled.
	throttled, unthrottled *rest.RESTClient
}

// New returns a client that sends its requests through httpClient. It makes none yet.
func New(config *rest.Config, httpClient *http.Client) (*Client, error) {
	limited := *httpClient
	limited.Transport = limitTransport{betaDiscoveryTransport{cmp.Or(httpClient.Transport, http.DefaultTransport)}}
	config = dynamic.ConfigFor(config)
	config.ContentType = "application/json"
	config.AcceptContentTypes = "application/json"
	throttled, err := rest.UnversionedRESTClientForConfigAndClient(config, &limited)
	if err != nil {
		return nil, err
	}

	config.QPS = -1
	config.RateLimiter = nil
	unthrottled, err := rest.UnversionedRESTClientForConfigAndClient(config, &limited)
	if err != nil {
		return nil, err
	}

	withTimeout := limited
	withTimeout.Timeout = requestTimeout
	discoveryClient, err := discovery.NewDiscoveryClientForConfigAndClient(config, &withTimeout)
	if err != nil {
		return nil, err
	}
	return &Client{
		serverHash:  fmt.Sprintf("%.6x", sha256.Sum256([]byte(config.Host))),
		discovery:   discoveryClient,
		throttled:   throttled,
		unthrottled: unthrottled,
	}, nil
}

// ServerHash returns a hash of the server's address. Tenants may see it, but not the address.
func (c *Client) ServerHash() string { return c.serverHash }

// Discovery returns the client for package catalog.
func (c *Client) Discovery() discovery.DiscoveryInterface { return c.discovery }

// Schema fetches the schema of a custom type, as manifest.FetchSchema does.
func (c *Client) Schema(ctx context.Context, t *catalog.Type) (_ *manifest.Schema, found bool) {
	return manifest.FetchSchema(ctx, c.unthrottled, t)
}

// NamespaceUID returns the UID of a Namespace.
func (c *Client) NamespaceUID(ctx context.Context, name string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	data, err := c.unthrottled.Get().AbsPath("/api/v1/namespaces", name).DoRaw(ctx)
	if err != nil {
		return "", err
	}
	var namespace metav1.PartialObjectMetadata
	err = kjson.UnmarshalCaseSensitivePreserveInts(data, &namespace)
	return string(namespace.UID), err
}

// collectionRequest is for a type in one namespace or, if that is empty, in the whole cluster. For
// HelmRelease, it is for the Secrets that releases are derived from.
func collectionRequest(client *rest.RESTClient, t *catalog.Type, namespace string) *rest.Request {
	if *t == catalog.HelmRelease() {
		return collectionRequest(client, new(catalog.Secret()), namespace).Param("fieldSelector", helm.FieldSelector)
	}
	path := []string{"/apis", t.Group, t.Version}
	if t.Group == "" {
		path = []string{"/api", t.Version}
	}
	if namespace != "" {
		path = append(path, "namespaces", namespace)
	}
	return client.Get().AbsPath(append(path, t.Resource)...)
}

// List calls fn for each object, and returns the list's resourceVersion. It asks for no resourceVersion, so what it
// gets is never stale.
func (c *Client) List(ctx context.Context, t *catalog.Type, namespace string, fn func(RawObject)) (string, error) {
	return list(ctx, c.throttled, t, namespace, "", fn)
}

// ListAt is List for the objects as they were at a resourceVersion. The server forgets one after a few minutes.
func (c *Client) ListAt(
	ctx context.Context, t *catalog.Type, namespace, resourceVersion string, fn func(RawObject),
) error {
	_, err := list(ctx, c.throttled, t, namespace, resourceVersion, fn)
	return err
}

// ListBriefly is for a small list that another list or an event waits for. It is not throttled, and soon gives up.
func (c *Client) ListBriefly(ctx context.Context, t *catalog.Type, namespace string, fn func(RawObject)) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	_, err := list(ctx, c.unthrottled, t, namespace, "", fn)
	return err
}

func list(
	ctx context.Context, client *rest.RESTClient, t *catalog.Type, namespace, exactVersion string, fn func(RawObject),
) (string, error) {
	continueToken := ""
	for {
		request := collectionRequest(client, t, namespace).Param("limit", strconv.Itoa(pageSize))
		if continueToken != "" {
			request = request.Param("continue", continueToken)
		} else if exactVersion != "" {
			request = request.Param("resourceVersion", exactVersion).Param("resourceVersionMatch", "Exact")
		}
		page, err := readPage(ctx, request, fn)
		if err != nil || page.Continue == "" {
			return page.ResourceVersion, err
		}
		continueToken = page.Continue
	}
}

// CurrentResourceVersion returns the resourceVersion that a list would have now. It reads at most one object.
func (c *Client) CurrentResourceVersion(ctx context.Context, t *catalog.Type, namespace string) (string, error) {
	request := collectionRequest(c.throttled, t, namespace).Param("limit", "1")
	page, err := readPage(ctx, request, func(RawObject) {})
	return page.ResourceVersion, err
}

func readPage(ctx context.Context, request *rest.Request, fn func(RawObject)) (metav1.ListMeta, error) {
	ctx, cancel := context.WithTimeout(ctx, pageTimeout)
	defer cancel()
	body, err := request.Stream(ctx)
	if err != nil {
		return metav1.ListMeta{}, err
	}
	defer func() { _ = body.Close() }()
	return decodePage(body, fn)
}

// WatchOptions say what to watch, from where, and for how long.
type WatchOptions struct {
	Namespace, LabelSelector, ResourceVersion string
	Timeout                                   time.Duration
}

// Watch sends events, bookmarks among them, until the server ends the watch or ctx ends. Then it closes the
// channel. An event with an error is the last.
func (c *Client) Watch(ctx context.Context, t *catalog.Type, options WatchOptions) (<-chan Event, error) {
	request := collectionRequest(c.unthrottled, t, options.Namespace).
		Param("watch", "true").
		Param("allowWatchBookmarks", "true").
		Param("resourceVersion", options.ResourceVersion).
		Param("timeoutSeconds", strconv.Itoa(int(options.Timeout.Seconds())))
	if options.LabelSelector != "" {
		request = request.Param("labelSelector", options.LabelSelector)
	}
	// The deadline catches a connection that went silent without closing.
	requestCtx, cancel := context.WithTimeout(ctx, options.Timeout+requestTimeout)
	body, err := request.Stream(requestCtx)
	if err != nil {
		cancel()
		return nil, err
	}
	events := make(chan Event)
	go func() {
		defer close(events)
		defer cancel()
		defer func() { _ = body.Close() }()
		sendEvents(ctx, body, events)
	}()
	return events, nil
}

func sendEvents(ctx context.Context, body io.Reader, events chan<- Event) {
	decoder := newReplyDecoder(body)
	for {
		event, err := decoder.readEvent()
		switch {
		case errors.Is(err, io.EOF):
			return
		case err != nil:
			event.Err = fmt.Errorf("reading the watch: %w", err)
		case event.Type == kwatch.Error || event.Object == nil:
			event.Err = apierrors.FromObject(&unstructured.Unstructured{Object: event.Object})
		}
		select {
		case events <- event:
		case <-ctx.Done():
			return
		}
		if event.Err != nil {
			return
		}
	}
}
