// Package pages renders the views of the history as HTML.
//
// A page is a method that reads a view, and a template in templates/ that lays it out. Every file in assets/ is
// embedded. A page works without its script where it can; the script adds the reader's time zone, live changes and
// the like.
package pages

import (
	"net/http"
	"net/url"
	"time"

	"github.com/go-logr/logr"

	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/web/link"
	"github.com/backflow-hub/backflow/internal/web/reader"
)

// Options say what a site shows, and to whom.
type Options struct {
	Identify reader.Identify
	// Fleet is nil with no hub.
	Fleet reader.ReadFleet
	// Recheck is how often a live stream asks again what its reader may see. It is 10 s by default.
	Recheck time.Duration
	Log     logr.Logger
}

// Site serves the pages and their assets.
type Site struct {
	options Options
	routes  *http.ServeMux
}

// New returns a site.
func New(options Options) *Site {
	s := &Site{options: options, routes: http.NewServeMux()}
	s.handle(link.TimelinePath+"{$}", s.timeline)
	s.handle(link.ChangePath, s.change)
	s.handle(link.ObjectPath, s.object)
	s.handle(link.ComparePath, s.compare)
	s.handle(groupPath, s.group)
	s.handle(link.ImagesPath, s.images)
	s.handle(link.FindingsPath, s.findings)
	s.handle(link.FleetPath, s.fleet)

	s.handle(changePartPath, s.changePart)
	s.handle(changesPath, s.changes)
	s.handle(peersPath, s.peers)
	s.handle(histogramPath, s.histogram)
	s.handle(suggestionsPath, s.suggestions)

	s.routes.HandleFunc(assetsPath, serveAsset)
	s.handle("/", func(request) (page, error) { return page{}, errNoSuchPage })
	return s
}

func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.routes.ServeHTTP(w, r) }

// request is a request whose reader is known.
type request struct {
	*http.Request
	access view.Access
	values url.Values
}

// page is what a request is answered with.
type page struct {
	// template is the name of a {{define}} in templates/, which gets data.
	template string
	data     any
	title    string
	// section is the path of the navigation's item to mark.
	section string
	// status is 200 by default.
	status int
	// part leaves out the layout, for what a script puts into an open page.
	part bool
	// redirect is an address to go to instead.
	redirect string
}

// handle serves a page. If read fails, the reader gets a page that says why and what to do.
func (s *Site) handle(pattern string, read func(request) (page, error)) {
	s.routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		who, err := s.options.Identify(r)
		var values url.Values
		if err == nil {
			values, err = parseQuery(r)
		}
		var answer page
		if err == nil {
			answer, err = read(request{Request: r, access: who.Access, values: values})
		}
		if err != nil {
			answer = s.failure(r, err)
		}
		s.write(w, r, who, answer)
	})
}
