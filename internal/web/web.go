// Package web serves the fleet's history over HTTP: the pages, and the same views as JSON.
//
// It only reads. It knows nothing of signing in or of permissions, and asks its caller what each request may see.
package web

import (
	"context"
	"net/http"
	"time"

	"github.com/go-logr/logr"
	"github.com/klauspost/compress/gzhttp"

	"github.com/backflow-hub/backflow/internal/web/api"
	"github.com/backflow-hub/backflow/internal/web/pages"
	"github.com/backflow-hub/backflow/internal/web/reader"
)

const (
	// readTimeout is how long a view may take.
	readTimeout = 30 * time.Second
	// writeTimeout is how long a whole answer may take, so that a client that stops reading holds nothing.
	writeTimeout = readTimeout + 30*time.Second
)

// contentSecurityPolicy allows the page's own files and nothing else. Scripts cannot turn text into markup either.
const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; " +
	"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'; " +
	"require-trusted-types-for 'script'; trusted-types backflow"

// Options say what a handler serves, and to whom.
type Options struct {
	Identify reader.Identify
	// Fleet is nil with no hub.
	Fleet reader.ReadFleet
	// SignIn serves the paths under reader.AuthPrefix, with any method. It is nil where nobody signs in.
	SignIn http.Handler
	// Recheck is how often a live stream calls Identify again. It is 10 s by default.
	Recheck time.Duration
	// Log gets the failures whose causes a reader is not told.
	Log logr.Logger
}

// NewHandler returns the handler of every path.
func NewHandler(options Options) http.Handler {
	site := pages.New(pages.Options{
		Identify: options.Identify, Fleet: options.Fleet, Recheck: options.Recheck, Log: options.Log,
	})

	asJSON := api.New(api.Options{Identify: options.Identify, Fleet: options.Fleet, Log: options.Log})

	routes := http.NewServeMux()
	routes.Handle("/", onlyReads(withTimeout(compressed(site))))
	// The API refuses other methods itself, in JSON.
	routes.Handle(api.Prefix, withTimeout(compressed(asJSON)))
	routes.Handle(pages.LivePath, onlyReads(http.HandlerFunc(site.ServeLive)))
	if options.SignIn != nil {
		// These answers hold secrets, which the length of a compressed answer could betray.
		routes.Handle(reader.AuthPrefix, withTimeout(options.SignIn))
	}
	return withSecurityHeaders(routes)
}

func withSecurityHeaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentSecurityPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("X-Frame-Options", "DENY")
		// An address names clusters and objects, which the Git host need not learn from a link.
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		// What one reader may see must not reach another through a cache. Assets replace this header.
		header.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

func onlyReads(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet && r.Method != http.MethodHead {
			w.Header().Set("Allow", "GET, HEAD")
			http.Error(w, "This server only reads. Use GET or HEAD.", http.StatusMethodNotAllowed)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func withTimeout(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), readTimeout)
		defer cancel()
		// A writer with no connection has no deadline to set.
		controller := http.NewResponseController(w)
		_ = controller.SetWriteDeadline(time.Now().Add(writeTimeout))
		_ = controller.SetReadDeadline(time.Now().Add(writeTimeout))
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

func compressed(next http.Handler) http.Handler {
	// A zstd encoder needs several MiB, and saves little on a page.
	wrap, err := gzhttp.NewWrapper(gzhttp.EnableZstd(false))
	if err != nil {
		panic(err) // The options are constant.
	}
	return wrap(next)
}
