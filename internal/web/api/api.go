// Package api serves the views of the fleet's history as JSON.
//
// A route hands its parameters to the view's own parser, and encodes what the view returns, so the API and the pages
// cannot disagree. openapi.yaml describes the routes, and the tests hold it to them.
package api

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-logr/logr"

	"github.com/backflow-hub/backflow/internal/web/reader"
)

const (
	// Prefix starts every path that the handler answers, also those of versions that it does not have.
	Prefix = "/api/"
	// Root starts the path of each route.
	Root = Prefix + "v1"
	// DocumentPath is that of the OpenAPI document. It needs no sign-in, because it is the same for everyone.
	DocumentPath = Root + "/openapi.json"
)

// Options say what a handler serves, and to whom.
type Options struct {
	Identify reader.Identify
	// Fleet is nil with no hub.
	Fleet reader.ReadFleet
	// Log gets the failures whose causes a reader is not told.
	Log logr.Logger
}

type handler struct {
	Options
	routes map[string]route
}

// New returns the handler of the paths under Prefix, for any method. All of its answers are JSON.
func New(options Options) http.Handler {
	return &handler{Options: options, routes: routes(options.Fleet)}
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := h.answer(r)
	if err == nil {
		write(w, http.StatusOK, body)
		return
	}
	status, text := explain(err)
	if status == http.StatusInternalServerError {
		h.Log.Error(err, "Cannot answer a request of the API", "path", r.URL.Path)
	}
	WriteError(w, status, text)
}

func (h *handler) answer(r *http.Request) ([]byte, error) {
	route, found := h.routes[r.URL.Path]
	if !found {
		return nil, refusef(http.StatusNotFound, "there is no route %.80q; %s lists them", r.URL.Path, DocumentPath)
	}
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		return nil, refusef(http.StatusMethodNotAllowed, "the API only reads; use GET")
	}
	request := request{Request: r}
	if !route.isPublic {
		who, err := h.Identify(r)
		if err != nil {
			return nil, err
		}
		request.access = who.Access
	}
	var err error
	if request.values, err = parseParameters(r.URL.RawQuery, route.parameters); err != nil {
		return nil, err
	}
	return route.answer(request)
}

// parseParameters refuses a parameter that is not known, because a misspelled filter would silently select everything.
func parseParameters(query string, known []string) (url.Values, error) {
	values, err := url.ParseQuery(query)
	if err != nil {
		return nil, refusef(http.StatusBadRequest, "the query cannot be read: %v", err)
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if slices.Contains(known, name) {
			continue
		}
		takes := "none"
		if len(known) > 0 {
			takes = strings.Join(known, ", ")
		}
		return nil, refusef(http.StatusBadRequest, "there is no parameter %.40q; this route takes %s", name, takes)
	}
	return values, nil
}
