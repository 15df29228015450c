package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	stdlog "log"
	"net"
	"net/http"
	"net/http/httputil"
	"strings"
	"time"

	"golang.org/x/time/rate"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/backflow-hub/backflow/internal/dial"
	"github.com/backflow-hub/backflow/internal/tunnel"
)

// routePrefix starts the paths that the agent answers itself.
const routePrefix = "/backflow/"

// transports reach the API server, each as an account of its own.
type transports struct {
	mirror http.RoundTripper
	// restore is nil unless the agent allows restores.
	restore http.RoundTripper
}

// newHandler returns what the agent serves to the hub: its own routes, and the allowed requests to the API server.
func newHandler(config *rest.Config, accounts transports, routes map[string]http.Handler) (http.Handler, error) {
	mirror, err := newProxy(config, accounts.mirror, forwardedHeaders)
	if err != nil {
		return nil, err
	}
	restore, err := newProxy(config, accounts.restore, forwardedRestoreHeaders)
	if err != nil {
		return nil, err
	}
	checkRestore := checkRestoreRequest
	if accounts.restore == nil {
		checkRestore = func(*http.Request) error { return errors.New(tunnel.RestoreNotAllowedMessage) }
	}
	mirror = forwardIf(checkRequest, mirror)
	restore = http.StripPrefix(tunnel.RestorePrefix, forwardIf(checkRestore, restore))

	own := http.NewServeMux()
	for pattern, handler := range routes {
		own.Handle(pattern, handler)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.HasPrefix(r.URL.Path, tunnel.RestorePrefix+"/"):
			restore.ServeHTTP(w, r)
		case strings.HasPrefix(r.URL.Path, routePrefix):
			own.ServeHTTP(w, r)
		default:
			mirror.ServeHTTP(w, r)
		}
	}), nil
}

// forwardIf passes on the requests for which check returns nil, and refuses the rest.
func forwardIf(check func(*http.Request) error, proxy http.Handler) http.Handler {
	// A hub that repeats a refused request must not fill the cluster's logs.
	refusalLog := &rate.Sometimes{First: 20, Interval: time.Minute}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		err := check(r)
		if err == nil {
			proxy.ServeHTTP(w, r)
			return
		}
		refusalLog.Do(func() {
			log.FromContext(r.Context()).Info("refused a request of the hub", "path", r.URL.Path, "cause", err.Error())
		})
		writeStatus(w, http.StatusForbidden, metav1.StatusReasonForbidden,
			fmt.Sprintf("the agent does not forward this request: %v", err))
	})
}

// newProxy passes each reply on as it arrives, still compressed, so the agent's memory does not grow with a list.
func newProxy(
	config *rest.Config, transport http.RoundTripper, keepHeaders func(http.Header) http.Header,
) (http.Handler, error) {
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, err
	}
	return &httputil.ReverseProxy{
		Transport: transport,
		Rewrite: func(request *httputil.ProxyRequest) {
			request.SetURL(server)
			request.Out.Header = keepHeaders(request.In.Header)
		},
		ModifyResponse: func(response *http.Response) error {
			// A gateway in front of the API server may keep a session in a cookie, which is as good as the credential.
			response.Header.Del("Set-Cookie")
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			if refusal, ok := errors.AsType[*accountError](err); ok {
				writeStatus(w, http.StatusForbidden, metav1.StatusReasonForbidden, refusal.Error())
				return
			}
			writeStatus(w, http.StatusServiceUnavailable, metav1.StatusReasonServiceUnavailable,
				fmt.Sprintf("the agent cannot reach its API server: %v", err))
		},
		ErrorLog: stdlog.New(io.Discard, "", 0),
	}, nil
}

// writeStatus fails a request as an API server would, so that the hub's client shows the message.
func writeStatus(w http.ResponseWriter, code int, reason metav1.StatusReason, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(metav1.Status{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"},
		Status:   metav1.StatusFailure,
		Code:     int32(code),
		Reason:   reason,
		Message:  message,
	})
}

// newTransport returns a transport that adds the agent's credential. That of client-go would buffer 4 MiB for each
// list that the hub is slow to read.
func newTransport(config *rest.Config) (http.RoundTripper, error) {
	tlsConfig, err := rest.TLSConfigFor(config)
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{
		Proxy:               config.Proxy,
		DialContext:         (&net.Dialer{Timeout: dial.Timeout}).DialContext,
		TLSClientConfig:     tlsConfig,
		TLSHandshakeTimeout: dial.Timeout,
		IdleConnTimeout:     90 * time.Second,
		ForceAttemptHTTP2:   true,
		HTTP2: &http.HTTP2Config{
			MaxReceiveBufferPerStream: 256 << 10,
			SendPingTimeout:           30 * time.Second,
			PingTimeout:               15 * time.Second,
		},
	}
	if transport.Proxy == nil {
		transport.Proxy = utilnet.NewProxierWithNoProxyCIDR(http.ProxyFromEnvironment)
	}
	return rest.HTTPWrappersForConfig(config, transport)
}
