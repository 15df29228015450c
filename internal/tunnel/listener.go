package tunnel

import (
	"context"
	"crypto/tls"
	"io"
	stdlog "log"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// requestTimeout bounds the TLS handshake, and then the reading of a request.
const requestTimeout = 15 * time.Second

// Listener takes the connections of agents, and those that other replicas relay.
type Listener struct {
	net.Listener
	// relayCertificate is made for each process. Other replicas know its hash from the endpoint, so a relay does not
	// depend on the names in the agents' certificate, nor on all replicas renewing that at the same moment.
	relayCertificate tls.Certificate
}

// Listen binds an address. It asks for the agents' certificate at each handshake.
func Listen(address string, certificate func(*tls.ClientHelloInfo) (*tls.Certificate, error)) (*Listener, error) {
	relayCertificate, err := newRelayCertificate()
	if err != nil {
		return nil, err
	}
	l := &Listener{relayCertificate: relayCertificate}
	forReplicas := &tls.Config{
		MinVersion:   tls.VersionTLS13,
		NextProtos:   []string{"http/1.1"},
		Certificates: []tls.Certificate{relayCertificate},
		// The leader shows its own certificate with the requests that it relays. An agent is never asked for one.
		ClientAuth: tls.RequestClientCert,
	}
	// HTTP/2 is not offered, because it has no upgrade.
	l.Listener, err = tls.Listen("tcp", address, &tls.Config{
		MinVersion:     tls.VersionTLS12,
		NextProtos:     []string{"http/1.1"},
		GetCertificate: certificate,
		GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
			if hello.ServerName == relayServerName {
				return forReplicas, nil
			}
			return nil, nil
		},
	})
	return l, err
}

// Serve serves agents until ctx ends, and then closes the listener and all tunnels.
func (h *Hub) Serve(ctx context.Context, listener *Listener) error {
	server := &http.Server{
		Handler:           http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { h.route(ctx, w, r) }),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: requestTimeout,
		ReadTimeout:       requestTimeout,
		// An ingress keeps idle connections for about a minute, and fails a request if the hub closes one first.
		IdleTimeout:    2 * time.Minute,
		MaxHeaderBytes: 32 << 10,
		ErrorLog:       stdlog.New(serverLog{log.FromContext(ctx)}, "", 0),
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	err := server.Serve(listener)
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// serverLog passes on what an http.Server logs.
type serverLog struct{ logger logr.Logger }

// Write shows a failed handshake only at the debug level, because each TCP health check causes one.
func (l serverLog) Write(line []byte) (int, error) {
	message, level := strings.TrimSpace(string(line)), 0
	if strings.HasPrefix(message, "http: TLS handshake error") {
		level = 1
	}
	l.logger.V(level).Info(message)
	return len(line), nil
}

// route takes the server's context, because that of a request cannot be relied on after an upgrade.
func (h *Hub) route(ctx context.Context, w http.ResponseWriter, r *http.Request) {
	switch path := r.URL.Path; {
	case r.TLS.ServerName == relayServerName && strings.HasPrefix(path, RestorePrefix+"/"):
		h.serveLeader(w, r)
	case r.TLS.ServerName == relayServerName && strings.HasPrefix(path, readPrefix) &&
		isRead(r.Method, path[len(readPrefix):]):
		http.StripPrefix(readPrefix, http.HandlerFunc(h.serveLeader)).ServeHTTP(w, r)
	case r.Method == http.MethodPost && strings.HasSuffix(path, registerPath):
		h.serveRegister(w, r)
	case r.Method == http.MethodGet && strings.HasSuffix(path, tunnelPath):
		if !h.relay(w, r) {
			h.serveTunnel(ctx, w, r)
		}
	case r.Method == http.MethodGet && (path == "/" || strings.HasSuffix(path, "/healthz")):
		// The load balancers of clouds send nothing to a backend until one of these answers.
		_, _ = io.WriteString(w, "ok\n")
	default:
		http.NotFound(w, r)
	}
}
