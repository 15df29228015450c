package tunnel

import (
	"errors"
	"net/http"
	"strings"
)

// readPrefix starts the path of a request with which the leader reads through another replica's tunnel. That replica
// removes it, so the agent sees an ordinary request of a mirror.
const readPrefix = "/backflow/read"

var errNotARead = errors.New("this connection only reads objects")

// isRead is false for a write, and for any request that the agent would send as its restore account.
func isRead(method, path string) bool {
	return method == http.MethodGet && strings.HasPrefix(path, "/api")
}

// ReadTransport is like the transport of Config. On the leader, it also reads objects of a cluster whose tunnel ends at
// another replica.
func (h *Hub) ReadTransport(cluster string) http.RoundTripper {
	return readTransport{hub: h, cluster: cluster}
}

type readTransport struct {
	hub     *Hub
	cluster string
}

func (t readTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if !isRead(request.Method, request.URL.Path) {
		closeBody(request)
		return nil, errNotARead
	}
	if owner := t.hub.clusters.Owner(request.Context(), t.cluster); !owner.Self && owner.Endpoint != "" {
		return t.hub.leader.sendToReplica(owner.Endpoint, t.cluster, withPrefix(readPrefix, request))
	}
	return clusterTransport(t).RoundTrip(request)
}
