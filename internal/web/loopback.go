package web

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strings"
)

// ListenOnLoopback listens on a HOST:PORT that only this machine can reach, and refuses any other.
func ListenOnLoopback(ctx context.Context, address string) (net.Listener, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, fmt.Errorf("%q is not HOST:PORT, such as 127.0.0.1:8080", address)
	}
	if !isLoopback(host) {
		return nil, fmt.Errorf("%q is not a loopback address, such as 127.0.0.1:8080; this page has no sign-in, "+
			"so only the hub's page is for other machines", address)
	}
	if strings.EqualFold(host, "localhost") {
		// A hosts file can give that name any address.
		host = "127.0.0.1"
	}
	return (&net.ListenConfig{}).Listen(ctx, "tcp", net.JoinHostPort(host, port))
}

// OnlyLoopbackHosts refuses a request whose Host is not localhost or a loopback address. Any site that the user visits
// can point a name of its own at 127.0.0.1, and the browser would then let that site read the answers.
//
// Any port is allowed, because a forwarded port may differ from the server's.
func OnlyLoopbackHosts(next http.Handler) http.Handler {
	refuse := withSecurityHeaders(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "This page has no sign-in, so it answers only to the Host localhost, 127.0.0.1 or [::1].",
			http.StatusForbidden)
	}))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host, _, err := net.SplitHostPort(r.Host)
		if err != nil {
			host = strings.TrimSuffix(strings.TrimPrefix(r.Host, "["), "]")
		}
		if !isLoopback(host) {
			refuse.ServeHTTP(w, r)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}
