package tunnel

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	stdlog "log"
	"net/http"
	"net/http/httputil"
	"strings"
)

const (
	// clusterHeader names the cluster of a request that the leader relays.
	clusterHeader = "Backflow-Cluster"
	// forwardedHeader is on a reply that came from the agent. Any other reply is the other replica's own.
	forwardedHeader = "Backflow-Forwarded"
	// maxIdleRelays is how many connections to one replica stay open between the requests of a restore.
	maxIdleRelays = 16
)

var errHubReadOnly = errors.New("the hub runs without --allow-restore")

// sendToReplica sends a request of a restore to the replica at which the cluster's tunnel ends.
func (r *restores) sendToReplica(endpoint, cluster string, request *http.Request) (*http.Response, error) {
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
		return nil, fmt.Errorf("the replica at %s, which has the agent's tunnel, is too old for restores", address)
	}
	cause, _ := io.ReadAll(io.LimitReader(response.Body, maxMessageSize))
	return nil, fmt.Errorf("the replica at %s, which has the agent's tunnel, answers: %s",
		address, strings.TrimSpace(string(cause)))
}

// transportTo returns a transport to the replica whose certificate has a hash. It shows this replica's certificate.
func (r *restores) transportTo(hash string) *http.Transport {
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

// serveRestore sends a request of the leader through a tunnel that ends here. It never relays, so there is no loop.
func (h *Hub) serveRestore(w http.ResponseWriter, r *http.Request) {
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
	errNotLeader := errors.New("only the elected replica may send the requests of a restore")
	switch {
	case len(r.TLS.PeerCertificates) == 0:
		return errNotLeader
	case h.restores == nil:
		return errHubReadOnly
	}
	_, hash, _ := strings.Cut(h.restores.leaderEndpoint(r.Context()), "#")
	if hashOf(r.TLS.PeerCertificates[0].Raw) != hash {
		return errNotLeader
	}
	return nil
}
