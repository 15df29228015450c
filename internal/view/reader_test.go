package view_test

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/historytest"
	"github.com/backflow-hub/backflow/internal/view"
)

// reader asks for views as a page does, by the parameters of a URL.
type reader struct {
	*WithT
	t      *testing.T
	access view.Access
}

func newReader(t *testing.T, access view.Access) reader {
	return reader{WithT: NewWithT(t), t: t, access: access}
}

// ask takes a query, or a link that has one.
func ask[Query, View any](
	r reader, query string,
	parse func(url.Values, time.Time) (Query, error), read func(context.Context, view.Access, Query) (View, error),
) (View, error) {
	r.t.Helper()
	values, err := url.ParseQuery(query[strings.Index(query, "?")+1:])
	r.Expect(err).NotTo(HaveOccurred())
	parsed, err := parse(values, historytest.Start().Add(time.Hour))
	r.Expect(err).NotTo(HaveOccurred())
	return read(r.t.Context(), r.access, parsed)
}

func (r reader) tryTimeline(query string) (view.Timeline, error) {
	return ask(r, query, view.ParseTimelineQuery, view.ReadTimeline)
}

func (r reader) tryChange(query string) (view.ChangeDetail, error) {
	return ask(r, query, view.ParseChangeQuery, view.ReadChange)
}

func (r reader) tryObject(query string) (view.ObjectHistory, error) {
	return ask(r, query, view.ParseObjectQuery, view.ReadObjectHistory)
}

func (r reader) timeline(query string) view.Timeline {
	r.t.Helper()
	timeline, err := r.tryTimeline(query)
	r.Expect(err).NotTo(HaveOccurred(), query)
	return timeline
}

func (r reader) change(query string) view.ChangeDetail {
	r.t.Helper()
	change, err := r.tryChange(query)
	r.Expect(err).NotTo(HaveOccurred(), query)
	return change
}

func (r reader) object(query string) view.ObjectHistory {
	r.t.Helper()
	object, err := r.tryObject(query)
	r.Expect(err).NotTo(HaveOccurred(), query)
	return object
}

func (r reader) histogram(query string) (view.Histogram, error) {
	return ask(r, query, view.ParseHistogramQuery, view.ReadHistogram)
}

func (r reader) suggestions(query string) (view.Suggestions, error) {
	return ask(r, query, view.ParseSuggestionsQuery, view.ReadSuggestions)
}

func (r reader) arrivals(query string) (view.Arrivals, error) {
	return ask(r, query, view.ParseArrivalsQuery, view.ReadArrivals)
}

// briefly returns a line for each change, such as "east bob changed api".
func briefly(changes ...view.Change) []string {
	lines := []string{}
	for _, c := range changes {
		lines = append(lines, strings.TrimSpace(fmt.Sprint(c.Cluster, " ", c.Author, " ", c.Action, " ", c.Name)))
	}
	return lines
}

// blamed returns each line without its indentation, after who set it.
func blamed(object view.ObjectHistory) (lines []string) {
	for _, line := range object.Lines {
		author := "?"
		if line.SetBy != nil {
			author = line.SetBy.Author
		}
		lines = append(lines, author+" "+strings.TrimSpace(line.Text))
	}
	return lines
}
