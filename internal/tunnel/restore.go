package tunnel

import (
	"context"
	"crypto/tls"
	"net/http"

	"k8s.io/client-go/rest"
	"k8s.io/utils/lru"
)

const (
	// RestorePrefix starts the path of a request that the agent is to send as its restore account. The rest is the
	// path on the API server. An agent from before restores answers 404, as for any unknown path under /backflow/.
	RestorePrefix = "/backflow/restore"
	// RestoreNotAllowedMessage is in the 403 with which an agent that does not allow restores answers such a request.
	RestoreNotAllowedMessage = "the agent runs without --allow-restore"

	// maxRelayTransports is far more than a hub has replicas. Each restart of one makes a new endpoint.
	maxRelayTransports = 64
)

// restores is what a hub that allows restores needs in order to send their requests to other replicas, and to take
// them from the leader.
type restores struct {
	certificate    tls.Certificate
	leaderEndpoint func(context.Context) string
	// transports has an *http.Transport for each replica's endpoint.
	transports *lru.Cache
}

// AllowRestore lets the hub send the requests of restores. LeaderEndpoint returns the endpoint of the one replica
// whose requests this one passes on, or "". AllowRestore must be called before Serve.
func (h *Hub) AllowRestore(listener *Listener, leaderEndpoint func(context.Context) string) {
	h.restores = &restores{
		certificate:    listener.relayCertificate,
		leaderEndpoint: leaderEndpoint,
		transports:     lru.New(maxRelayTransports),
	}
}

// RestoreConfig is like Config, but the agent sends each request as its restore account. It needs AllowRestore.
// On the leader, it also reaches a cluster whose tunnel ends at another replica.
func (h *Hub) RestoreConfig(cluster string) *rest.Config {
	return &rest.Config{Host: URL(cluster), Transport: restoreTransport{hub: h, cluster: cluster}}
}

type restoreTransport struct {
	hub     *Hub
	cluster string
}

// RoundTrip adds the prefix itself. In the Host, it would be lost when the API server redirects a request.
func (t restoreTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if t.hub.restores == nil {
		closeBody(request)
		return nil, errHubReadOnly
	}
	prefixed := request.Clone(request.Context())
	prefixed.URL.Path = RestorePrefix + request.URL.Path
	if request.URL.RawPath != "" {
		prefixed.URL.RawPath = RestorePrefix + request.URL.RawPath
	}
	if owner := t.hub.clusters.Owner(request.Context(), t.cluster); !owner.Self && owner.Endpoint != "" {
		return t.hub.restores.sendToReplica(owner.Endpoint, t.cluster, prefixed)
	}
	return clusterTransport(t).RoundTrip(prefixed)
}

func closeBody(request *http.Request) {
	if request.Body != nil {
		_ = request.Body.Close()
	}
}
