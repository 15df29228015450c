package tunnel

import (
	"errors"
	"net/http"

	"k8s.io/client-go/rest"
)

const (
	// RestorePrefix starts the path of a request that the agent is to send as its restore account. The rest is the
	// path on the API server. An agent from before restores answers 404, as for any unknown path under /backflow/.
	RestorePrefix = "/backflow/restore"
	// RestoreNotAllowedMessage is in the 403 with which an agent that does not allow restores answers such a request.
	RestoreNotAllowedMessage = "the agent runs without --allow-restore"
)

var errHubReadOnly = errors.New("the hub runs without --allow-restore")

// AllowRestore lets the hub send the requests of restores. It must be called before Serve.
func (h *Hub) AllowRestore() { h.allowsRestore = true }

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
	if !t.hub.allowsRestore {
		closeBody(request)
		return nil, errHubReadOnly
	}
	prefixed := withPrefix(RestorePrefix, request)
	if owner := t.hub.clusters.Owner(request.Context(), t.cluster); !owner.Self && owner.Endpoint != "" {
		return t.hub.leader.sendToReplica(owner.Endpoint, t.cluster, prefixed)
	}
	return clusterTransport(t).RoundTrip(prefixed)
}

func closeBody(request *http.Request) {
	if request.Body != nil {
		_ = request.Body.Close()
	}
}
