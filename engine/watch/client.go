package watch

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
	"k8s.io/apimachinery/pkg/util/resourceversion"
	kwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	kjson "sigs.k8s.io/json"

	"github.com/backflow-hub/backflow/engine/catalog"
)

const (
	pageSize       = 500
	pageTimeout    = 2 * time.Minute
	requestTimeout = 10 * time.Second
)

// client reads a cluster. It decodes each object once, as it arrives, where the
// dynamic client makes several passes over a whole page.
type client struct {
	ctx       context.Context
	server    string
	discovery discovery.DiscoveryInterface
	// Only lists are throttled, as in client-go.
	lists, others *rest.RESTClient
	probe         typeProbe
}

func newClient(ctx context.Context, config *rest.Config, h *http.Client) (*client, error) {
	capped := *h
	capped.Transport = cappedTransport{betaDiscoveryTransport{cmp.Or(h.Transport, http.DefaultTransport)}}
	config, h = dynamic.ConfigFor(config), &capped
	config.ContentType, config.AcceptContentTypes = "application/json", "application/json"
	lists, err := rest.UnversionedRESTClientForConfigAndClient(config, h)
	if err != nil {
		return nil, err
	}
	config.QPS, config.RateLimiter = -1, nil
	others, err := rest.UnversionedRESTClientForConfigAndClient(config, h)
	if err != nil {
		return nil, err
	}
	bounded := *h
	bounded.Timeout = requestTimeout
	d, err := discovery.NewDiscoveryClientForConfigAndClient(config, &bounded)
	// A hash, because tenants get to see it.
	server := fmt.Sprintf("%.6x", sha256.Sum256([]byte(config.Host)))
	return &client{ctx: ctx, server: server, discovery: d, lists: lists, others: others}, err
}

func request(c *rest.RESTClient, t *catalog.Type, namespace string) *rest.Request {
	path := []string{"/apis", t.Group, t.Version}
	if t.Group == "" {
		path = []string{"/api", t.Version}
	}
	if namespace != "" {
		path = append(path, "namespaces", namespace)
	}
	return c.Get().AbsPath(append(path, t.Resource)...)
}

// list calls fn for each object, and returns the list's resourceVersion. It asks
// for no version, so what it gets is never stale.
func (c *client) list(ctx context.Context, t *catalog.Type, namespace string, fn func(rawObject)) (string, error) {
	for next := ""; ; {
		r := request(c.lists, t, namespace).Param("limit", strconv.Itoa(pageSize))
		if next != "" {
			r = r.Param("continue", next)
		}
		meta, err := readPage(ctx, r, fn)
		if next = meta.Continue; err != nil || next == "" {
			return meta.ResourceVersion, err
		}
	}
}

func readPage(ctx context.Context, r *rest.Request, fn func(rawObject)) (metav1.ListMeta, error) {
	ctx, cancel := context.WithTimeout(ctx, pageTimeout)
	defer cancel()
	body, err := r.Stream(ctx)
	if err != nil {
		return metav1.ListMeta{}, err
	}
	defer func() { _ = body.Close() }()
	return decodePage(body, fn)
}

// watch sends events until the server ends the watch, or ctx does. An error is
// the last event.
func (c *client) watch(ctx context.Context, t *catalog.Type, namespace, selector, from string, lifetime time.Duration) (<-chan event, error) {
	r := request(c.others, t, namespace).Param("watch", "true").Param("allowWatchBookmarks", "true").
		Param("resourceVersion", from).Param("timeoutSeconds", strconv.Itoa(int(lifetime.Seconds())))
	if selector != "" {
		r = r.Param("labelSelector", selector)
	}
	// The deadline catches a connection that went silent without closing.
	limited, cancel := context.WithTimeout(ctx, lifetime+requestTimeout)
	body, err := r.Stream(limited)
	if err != nil {
		cancel()
		return nil, err
	}
	events := make(chan event)
	go func() {
		defer close(events)
		defer cancel()
		defer func() { _ = body.Close() }()
		for d := newReplyDecoder(body); ; {
			e, err := d.readEvent()
			if errors.Is(err, io.EOF) {
				return
			} else if err != nil {
				e.err = fmt.Errorf("reading the watch: %w", err)
			} else if e.Type == kwatch.Error || e.Object == nil {
				e.err = apierrors.FromObject(&unstructured.Unstructured{Object: e.Object})
			}
			select {
			case events <- e:
			case <-ctx.Done():
				return
			}
			if e.err != nil {
				return
			}
		}
	}()
	return events, nil
}

// NoSystemNamespace is the identity of a cluster without kube-system.
const NoSystemNamespace = "none"

// identity returns the UID of kube-system, or "" if it may not be read.
func (c *client) identity(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	data, err := c.others.Get().AbsPath("/api/v1/namespaces/kube-system").DoRaw(ctx)
	switch {
	case apierrors.IsForbidden(err):
		return "", nil
	case apierrors.IsNotFound(err):
		return NoSystemNamespace, nil
	case err != nil:
		return "", err
	}
	var namespace metav1.PartialObjectMetadata
	err = kjson.UnmarshalCaseSensitivePreserveInts(data, &namespace)
	return string(namespace.UID), err
}

// NotAfter reports whether one resourceVersion is known not to be later than
// another. An aggregated server's may have no order.
func NotAfter(a, b string) bool {
	order, err := resourceversion.CompareResourceVersion(a, b)
	return err == nil && order <= 0
}

func isExpired(err error) bool {
	return apierrors.IsResourceExpired(err) || apierrors.IsGone(err) ||
		apierrors.HasStatusCause(err, metav1.CauseTypeResourceVersionTooLarge)
}
