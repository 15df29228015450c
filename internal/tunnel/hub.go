package tunnel

import (
	"context"
	"crypto/ed25519"
	"errors"
	"net/http"
	"sync"
	"time"

	"k8s.io/client-go/rest"
)

// ErrNotConnected is the error of a request to a cluster that has no tunnel.
var ErrNotConnected = errors.New("the agent is not connected")

// Clusters is what the hub knows of the clusters that have agents.
type Clusters interface {
	// CachedKey returns the key of a cluster's agent, or nil if there is none. It makes no request.
	CachedKey(ctx context.Context, cluster string) (ed25519.PublicKey, error)
	// CurrentKey is like CachedKey, but asks the API server.
	CurrentKey(ctx context.Context, cluster string) (ed25519.PublicKey, error)
	// Owner says which replica has a cluster. It makes no request.
	Owner(ctx context.Context, cluster string) Owner

	// KnowsToken reports whether a token is right, even if it is used or expired. It makes no request.
	KnowsToken(ctx context.Context, token string) bool
	// Register makes the ClusterProvider of an agent. Only a Refusal is final.
	Register(ctx context.Context, token, cluster string, key ed25519.PublicKey) error
}

// Owner is the replica that has a cluster. The zero value means that none is known.
type Owner struct {
	// Self is true if it is this replica. Fenced is then true if another may have taken over unseen.
	Self, Fenced bool
	// Endpoint is that of another replica, as its Listener gave it.
	Endpoint string
}

// Hub keeps the tunnels of one replica.
type Hub struct {
	clusters Clusters
	changed  func(cluster string)
	onOpen   []func(ctx context.Context, cluster string, client *http.Client)
	metrics  *metrics
	// Wrong tokens and wrong keys are limited apart, so that a flood of one does not delay the answer to the other.
	wrongTokens, wrongKeys *limiter
	checkInterval          time.Duration
	allowsRestore          bool
	// leader is nil until RelayForLeader is called.
	leader *leaderRelay

	mu      sync.Mutex
	tunnels map[string]*hubTunnel
}

// NewHub returns a hub that calls changed when a cluster's tunnel opens or closes. That function must not block.
func NewHub(clusters Clusters, changed func(cluster string)) *Hub {
	return &Hub{
		clusters:      clusters,
		changed:       changed,
		metrics:       newMetrics(),
		wrongTokens:   newLimiter(),
		wrongKeys:     newLimiter(),
		checkInterval: checkInterval,
		tunnels:       map[string]*hubTunnel{},
	}
}

// OnOpen has fn run in a goroutine for each tunnel. Its client uses only that tunnel, and its context ends with it.
// The call for a cluster's next tunnel may start before it has returned. OnOpen must be called before Serve.
func (h *Hub) OnOpen(fn func(ctx context.Context, cluster string, client *http.Client)) {
	h.onOpen = append(h.onOpen, fn)
}

// URL returns the start of every URL that is sent through a cluster's tunnel. Nothing resolves its host.
func URL(cluster string) string { return "http://" + cluster + ".agent.invalid" }

// Config returns how to reach a cluster's API server, through whichever tunnel is open at the time of a request.
func (h *Hub) Config(cluster string) *rest.Config {
	return &rest.Config{Host: URL(cluster), Transport: clusterTransport{hub: h, cluster: cluster}}
}

type clusterTransport struct {
	hub     *Hub
	cluster string
}

func (t clusterTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	current := t.hub.tunnelOf(t.cluster)
	if current == nil {
		closeBody(request)
		return nil, ErrNotConnected
	}
	return current.transport.RoundTrip(request)
}

func (h *Hub) tunnelOf(cluster string) *hubTunnel {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.tunnels[cluster]
}

// Check closes a cluster's tunnel if its key is revoked, or if this replica no longer has the cluster. The agent then
// dials again, and learns which it was. Check does not wait, and does nothing on a nil Hub.
func (h *Hub) Check(ctx context.Context, cluster string) {
	if h == nil {
		return
	}
	current := h.tunnelOf(cluster)
	if current == nil {
		return
	}
	// A tunnel opens only once the cache has its key, so a cache that lacks the key is not merely behind.
	key, err := h.clusters.CachedKey(ctx, cluster)
	switch {
	case err != nil || !current.key.Equal(key):
		current.close(keyRevoked)
	case !h.clusters.Owner(ctx, cluster).Self:
		current.close(clusterMoved)
	}
}
