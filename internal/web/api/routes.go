package api

import (
	"context"
	_ "embed"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/web/reader"
)

//go:embed openapi.yaml
var document string

// route is one path of the API.
type route struct {
	// parameters are all that it takes.
	parameters []string
	// isPublic is true if it needs no sign-in.
	isPublic bool
	answer   func(request) ([]byte, error)
}

// request is one whose reader is known, and whose parameters are all its route's.
type request struct {
	*http.Request
	values url.Values
	access view.Access
}

// routes returns the routes by their paths. A view that has a page has the page's path after Root, so that a link in
// an answer leads to both.
func routes(readFleet reader.ReadFleet) map[string]route {
	const (
		filter   = view.FilterParameters
		object   = "cluster target group kind namespace name file "
		clusters = "cluster label clusterGroup "
		objects  = "namespace kind name q "
		page     = "limit cursor "
	)
	return map[string]route{
		Root + "/changes":     viewRoute(filter+page, view.ParseTimelineQuery, view.ReadTimeline),
		Root + "/arrivals":    viewRoute(filter+"position", view.ParseArrivalsQuery, view.ReadArrivals),
		Root + "/histogram":   viewRoute(filter+"buckets", view.ParseHistogramQuery, view.ReadHistogram),
		Root + "/suggestions": viewRoute("field prefix limit", view.ParseSuggestionsQuery, view.ReadSuggestions),
		Root + "/change":      viewRoute(object+"commit", view.ParseChangeQuery, view.ReadChange),
		Root + "/object":      viewRoute(object+page+"from to", view.ParseObjectQuery, view.ReadObjectHistory),
		Root + "/compare": viewRoute("cluster at against againstAt state "+objects+page,
			view.ParseCompareQuery, view.ReadComparison),
		Root + "/compare/group": viewRoute(clusters+objects+page+"odd", view.ParseOutliersQuery, view.ReadOutliers),
		Root + "/images":        viewRoute(clusters+objects+page+"differing", view.ParseImagesQuery, view.ReadImages),
		Root + "/findings":      viewRoute(view.FindingsParameters, view.ParseFindingsQuery, view.ReadFindings),
		Root + "/fleet":         fleetRoute(readFleet),
		DocumentPath:            documentRoute(),
	}
}

// viewRoute takes the names of the parameters with spaces between them.
func viewRoute[Query, View any](
	parameters string,
	parse func(url.Values, time.Time) (Query, error),
	read func(context.Context, view.Access, Query) (View, error),
) route {
	return route{parameters: strings.Fields(parameters), answer: func(r request) ([]byte, error) {
		// A time with no zone is in UTC, so that it means the same on every server.
		query, err := parse(r.values, time.Now().UTC())
		if err != nil {
			return nil, err
		}
		result, err := read(r.Context(), r.access, query)
		if err != nil {
			return nil, err
		}
		return encode(result)
	}}
}

func fleetRoute(read reader.ReadFleet) route {
	return route{answer: func(r request) ([]byte, error) {
		if read == nil {
			return nil, refusef(http.StatusNotFound,
				"only a hub knows the fleet's health, and this server reads just a repository")
		}
		fleet, err := read(r.Request)
		if err != nil {
			return nil, err
		}
		return encode(fleet)
	}}
}

func documentRoute() route {
	asJSON := sync.OnceValues(func() ([]byte, error) { return yaml.YAMLToJSON([]byte(document)) })
	return route{isPublic: true, answer: func(request) ([]byte, error) { return asJSON() }}
}
