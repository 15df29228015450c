package tunnel

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	stdlog "log"
	"net/http"
	"net/http/httputil"
	"strings"

	"k8s.io/utils/lru"
)

const (
	// clusterHeader names the cluster of a request that the leader relays.
	clusterHeader = "Backflow-Cluster"
	// forwardedHeader is on a reply that came from the agent. Any other reply is the other replica's own.
	forwardedHeader = "Backflow-Forwarded"
	// maxIdleRelays is how many connections to one replica stay open between the requests of a restore.
	maxIdleRelays = 16
	// maxRelayTransports is far more than a hub has replicas. Each restart of one makes a new endpoint.
	maxRelayTransports = 64
)

// leaderRelay is what a hub needs in order to send requests to other replicas while it leads, and to take them from
// the leader.
type leaderRelay struct {
	certificate    tls.Certificate
	leaderEndpoint func(context.Context) string
	// transports has an *http.Transport for each replica's endpoint.
	transports *lru.Cache
}

// RelayForLeader lets the leader reach the tunnels of other replicas. LeaderEndpoint returns the endpoint of the one
// replica whose requests this one passes on, or "". RelayForLeader must be called before Serve.
func (h *Hub) RelayForLeader(listener *Listener, leaderEndpoint func(context.Context) string) {
	h.leader = &leaderRelay{
		certificate:    listener.relayCertificate,
		leaderEndpoint: leaderEndpoint,
		transports:     lru.New(maxRelayTransports),
	}
}

// withPrefix returns a copy of a request whose path starts with a prefix.
func withPrefix(prefix string, request *http.Request) *http.Request {
	prefixed := request.Clone(request.Context())
	prefixed.URL.Path = prefix + request.URL.Path
	if request.URL.RawPath != "" {
		prefixed.URL.RawPath = prefix + request.URL.RawPath
	}
	return prefixed
}

// sendToReplica sends a request to the replica at which the cluster's tunnel ends.
func (r *leaderRelay) sendToReplica(endpoint, cluster string, request *http.Request) (*http.Response, error) {
	address, hash, _ := strings.Cut(endpoint, "#")
	request.URL.Scheme, request.URL.Host = "https", address
	request.Header.Set(clusterHeader, cluster)
	response, err := r.transportTo(hash).RoundTrip(request)
	switch {
	case err != nil:
		return nil, fmt.Errorf("reaching the replica at %s, which has the agent's tunnel: %w", address, err)
	case response.Header.Get(forwardedHeader) != "":
		return response, nil
	}
	defer func() { _ = response.Body.Close() }()
	switch response.StatusCode {
	case http.StatusServiceUnavailable:
		return nil, ErrNotConnected
	case http.StatusNotFound:
		return nil, fmt.Errorf("the replica at %s, which has the agent's tunnel, is too old for this request", address)
	}
	cause, _ := io.ReadAll(io.LimitReader(response.Body, maxMessageSize))
	return nil, fmt.Errorf("the replica at %s, which has the agent's tunnel, answers: %s",
		address, strings.TrimSpace(string(cause)))
}

// transportTo returns a transport to the replica whose certificate has a hash. It shows this replica's certificate.
func (r *leaderRelay) transportTo(hash string) *http.Transport {
	stored, _ := r.transports.Get(hash)
	if transport, found := stored.(*http.Transport); found {
		return transport
	}
	transport := relayTransport(hash)
	transport.TLSClientConfig.Certificates = []tls.Certificate{r.certificate}
	// A write may wait for admission webhooks, so only the request's context bounds it.
	transport.ResponseHeaderTimeout = 0
	transport.DisableKeepAlives = false
	transport.MaxIdleConnsPerHost = maxIdleRelays
	transport.IdleConnTimeout = idleStreamTimeout
	r.transports.Add(hash, transport)
	return transport
}

// serveLeader sends a request of the leader through a tunnel that ends here. It never relays, so there is no loop.
func (h *Hub) serveLeader(w http.ResponseWriter, r *http.Request) {
	if err := h.checkIsFromLeader(r); err != nil {
		http.Error(w, err.Error(), http.StatusForbidden)
		return
	}
	cluster := r.Header.Get(clusterHeader)
	proxy := httputil.ReverseProxy{
		Transport: clusterTransport{hub: h, cluster: cluster},
		Rewrite: func(request *httputil.ProxyRequest) {
			request.Out.URL.Scheme, request.Out.URL.Host = "http", request.In.Host
			request.Out.Header.Del(clusterHeader)
		},
		ModifyResponse: func(response *http.Response) error {
			response.Header.Set(forwardedHeader, "true")
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			code := http.StatusBadGateway
			if errors.Is(err, ErrNotConnected) {
				code = http.StatusServiceUnavailable
			}
			http.Error(w, err.Error(), code)
		},
		ErrorLog: stdlog.New(io.Discard, "", 0),
	}
	proxy.ServeHTTP(w, r)
}

// checkIsFromLeader compares the client's certificate with the one in the leader's Lease. Anyone may reach the
// listener, and a replica that has lost the election must not write.
func (h *Hub) checkIsFromLeader(r *http.Request) error {
	errNotLeader := errors.New("only the elected replica may send requests through the tunnels of another")
	switch {
	case len(r.TLS.PeerCertificates) == 0 || h.leader == nil:
		return errNotLeader
	case strings.HasPrefix(r.URL.Path, RestorePrefix) && !h.allowsRestore:
		return errHubReadOnly
	}
	_, hash, _ := strings.Cut(h.leader.leaderEndpoint(r.Context()), "#")
	if hashOf(r.TLS.PeerCertificates[0].Raw) != hash {
		return errNotLeader
	}
	return nil
}
