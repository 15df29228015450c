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
	"github.com/backflow-hub/backflow/engine/manifest"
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
	// etag is that of discovery, and belongs to the source's goroutine.
	etag     string
	taggedAt time.Time
}

func newClient(ctx context.Context, config *rest.Config, h *http.Client) (*client, error) {
	capped := *h
	capped.Transport = cappedTransport{cmp.Or(h.Transport, http.DefaultTransport)}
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
	return &client{ctx, fmt.Sprintf("%.6x", sha256.Sum256([]byte(config.Host))), d, lists, others, "", time.Time{}}, err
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
func (c *client) list(ctx context.Context, t *catalog.Type, namespace string, fn func(manifest.Map)) (string, error) {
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

func readPage(ctx context.Context, r *rest.Request, fn func(manifest.Map)) (metav1.ListMeta, error) {
	ctx, cancel := context.WithTimeout(ctx, pageTimeout)
	defer cancel()
	body, err := r.Stream(ctx)
	if err != nil {
		return metav1.ListMeta{}, err
	}
	defer func() { _ = body.Close() }()
	return decodePage(body, fn)
}

func decodePage(body io.Reader, fn func(manifest.Map)) (meta metav1.ListMeta, err error) {
	d := newDecoder(body)
	hasItems := false
	_, err = opens(d, "{")
	for err == nil && d.More() {
		var key any
		switch key, err = d.Token(); key {
		case nil:
		case "metadata":
			err = d.Decode(&meta)
		case "items":
			hasItems, err = true, readItems(d, fn)
		default:
			err = d.Decode(new(any))
		}
	}
	// Neither a cut reply nor a stranger's may pass for an empty list.
	if err == nil {
		_, err = d.Token()
	}
	if err == nil && !hasItems {
		err = errNoList
	}
	return meta, err
}

var errNoList = errors.New("the reply is not a list")

// opens reads a delimiter, or null.
func opens(d kjson.Decoder, want string) (bool, error) {
	token, err := d.Token()
	if delimiter, ok := token.(fmt.Stringer); token != nil && (!ok || delimiter.String() != want) {
		return false, errNoList
	}
	return token != nil, err
}

func readItems(d kjson.Decoder, fn func(manifest.Map)) error {
	if open, err := opens(d, "["); !open {
		return err
	}
	for d.More() {
		var item manifest.Map
		if err := d.Decode(&item); err != nil {
			return err
		}
		if item != nil {
			fn(item)
		}
	}
	_, err := d.Token()
	return err
}

type event struct {
	Type   kwatch.EventType `json:"type"`
	Object manifest.Map     `json:"object"`
	err    error
}

func (e event) meta(field string) string {
	value, _, _ := unstructured.NestedString(e.Object, "metadata", field)
	return value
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
		for d := newDecoder(body); ; {
			var e event
			if err := d.Decode(&e); errors.Is(err, io.EOF) {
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
