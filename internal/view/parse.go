package view

import (
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/backflow-hub/backflow/internal/web/link"
)

// The defaults and the limits of queries.
const (
	// DefaultLimit and MaxLimit count the changes on a page of the timeline, and the versions on one of an object.
	DefaultLimit = 50
	MaxLimit     = 1000

	DefaultBuckets = 60
	MaxBuckets     = 500

	DefaultSuggestions = 20
	MaxSuggestions     = 1000

	// MaxTextLength is the most bytes of the parameters q and author, and MaxWords the most words of q.
	MaxTextLength = 256
	MaxWords      = 16
)

// The parsers read the parameters that the pages, the API and the MCP server share. They ignore any other. An age
// counts from now, and a time with no zone is in that of now. Each error is an ErrInvalid that starts with the name of
// its parameter.

// ParseTimelineQuery reads limit, cursor, and the filter: cluster, label, namespace, kind, name, author, since, until,
// q, people and commit.
func ParseTimelineQuery(values url.Values, now time.Time) (TimelineQuery, error) {
	p := &params{values: values, now: now}
	query := TimelineQuery{Filter: p.filter(), Limit: p.number("limit", MaxLimit), Cursor: p.text("cursor")}
	return query, p.err
}

// ParseArrivalsQuery reads the timeline's filter, and position.
func ParseArrivalsQuery(values url.Values, now time.Time) (ArrivalsQuery, error) {
	p := &params{values: values, now: now}
	query := ArrivalsQuery{Filter: p.filter(), Position: p.text("position")}
	return query, p.err
}

// ParseHistogramQuery reads the timeline's filter, and buckets.
func ParseHistogramQuery(values url.Values, now time.Time) (HistogramQuery, error) {
	p := &params{values: values, now: now}
	query := HistogramQuery{Filter: p.filter(), Buckets: p.number("buckets", MaxBuckets), Now: now}
	return query, p.err
}

// ParseSuggestionsQuery reads field, prefix and limit.
func ParseSuggestionsQuery(values url.Values, now time.Time) (SuggestionsQuery, error) {
	p := &params{values: values, now: now}
	query := SuggestionsQuery{
		Field:  strings.ToLower(p.required("field")),
		Prefix: p.shortText("prefix"),
		Limit:  p.number("limit", MaxSuggestions),
	}
	fields := []string{"cluster", "label", "namespace", "kind", "name", "author"}
	if !slices.Contains(fields, query.Field) {
		p.failf("field", "%.40q is not one of %s", query.Field, strings.Join(fields, ", "))
	}
	return query, p.err
}

// ParseChangeQuery reads commit, and the object: cluster, target, group, kind, namespace, name and file.
func ParseChangeQuery(values url.Values, now time.Time) (ChangeQuery, error) {
	p := &params{values: values, now: now}
	p.required("commit")
	query := ChangeQuery{Commit: p.commit("commit"), Object: p.ref()}
	return query, p.err
}

// ParseObjectQuery reads the object as ParseChangeQuery does, and from, to, limit and cursor.
func ParseObjectQuery(values url.Values, now time.Time) (ObjectQuery, error) {
	p := &params{values: values, now: now}
	query := ObjectQuery{
		Object: p.ref(),
		From:   p.commit("from"),
		To:     p.commit("to"),
		Limit:  p.number("limit", MaxLimit),
		Cursor: p.text("cursor"),
	}
	return query, p.err
}

// FilterParameters are the names of a Filter's parameters, each followed by a space.
const FilterParameters = "cluster label namespace kind name author since until q people commit "

func (p *params) filter() Filter {
	filter := Filter{
		Clusters:   p.list("cluster"),
		Label:      p.selector("label"),
		Namespaces: p.list("namespace"),
		Kinds:      p.list("kind"),
		Name:       p.text("name"),
		Author:     p.shortText("author"),
		Since:      p.time("since"),
		Until:      p.time("until"),
		Text:       p.shortText("q"),
		PeopleOnly: p.flag("people"),
		Commit:     p.commit("commit"),
	}
	if len(strings.Fields(filter.Text)) > MaxWords {
		p.failf("q", "it has more than %d words", MaxWords)
	}
	if !filter.Until.IsZero() && filter.Since.After(filter.Until) {
		p.failf("since", "%s is later than until, which is %s",
			filter.Since.Format(time.RFC3339), filter.Until.Format(time.RFC3339))
	}
	return filter
}

func (p *params) shortText(name string) string {
	text := p.text(name)
	if len(text) > MaxTextLength {
		p.failf(name, "it is longer than %d bytes", MaxTextLength)
	}
	return text
}

func (p *params) ref() link.Ref {
	return link.Ref{
		Cluster:   p.text("cluster"),
		Target:    p.text("target"),
		Group:     p.text("group"),
		Kind:      p.required("kind"),
		Namespace: p.text("namespace"),
		Name:      p.required("name"),
		File:      p.text("file"),
	}
}
