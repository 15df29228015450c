package mcpserver

import (
	"context"
	"net/url"

	"github.com/backflow-hub/backflow/internal/view"
)

func (s *server) addTimelineTools() {
	tool[timelineArguments, timeline]{
		name: "list_changes", title: "List changes", pageSize: 25, read: s.listChanges,
		description: "List what changed on the clusters, newest first: when, who, with which tool, and a summary " +
			`in words. Start here for "what changed in the last hour?" (since: 1h), "who changed this?" or "what ` +
			`did people change by hand?" (people: true). Use get_change for the diff of one change.`,
	}.addTo(s)
	tool[histogramArguments, histogram]{
		name: "count_changes", title: "Count changes over time", read: s.countChanges,
		description: "Count changes, in all and in periods of equal length. Use it to find when a burst of " +
			"changes happened, or how many there were, without listing them. It has the filters of list_changes.",
	}.addTo(s)
	tool[valuesArguments, valueList]{
		name: "list_values", title: "List names", pageSize: 100, read: s.listValues,
		description: "List the clusters, namespaces, kinds, object names or authors that the history has. Use it " +
			"to learn the exact spelling of a filter's value, or when a filter finds nothing.",
	}.addTo(s)
}

type timelineArguments struct {
	changeFilter
	page
}

type timeline struct {
	remarks
	Items []change `json:"items"`
	nextPage
}

func (s *server) listChanges(ctx context.Context, _ timelineArguments, values url.Values) (timeline, error) {
	t, err := readView(ctx, s, values, view.ParseTimelineQuery, view.ReadTimeline)
	return timeline{
		remarks: newRemarks(t.Progress), Items: convert(t.Items, newChange), nextPage: nextPage{t.Next},
	}, err
}

type histogramArguments struct {
	changeFilter
	Buckets int `json:"buckets,omitempty" jsonschema:"The most periods, up to 500. The default is 60."`
}

type histogram struct {
	remarks
	Total   int           `json:"total"`
	Buckets []view.Bucket `json:"buckets" jsonschema:"Oldest first. Periods with no change are left out."`
}

func (s *server) countChanges(ctx context.Context, _ histogramArguments, values url.Values) (histogram, error) {
	h, err := readView(ctx, s, values, view.ParseHistogramQuery, view.ReadHistogram)
	note := ""
	if h.Cut {
		note = "There are too many changes to count, so the oldest are left out. Give since, or another filter."
	}
	answer := histogram{remarks: newRemarks(h.Progress, note), Total: h.Total, Buckets: []view.Bucket{}}
	for _, bucket := range h.Buckets {
		if bucket.Count > 0 {
			answer.Buckets = append(answer.Buckets, bucket)
		}
	}
	return answer, err
}

type valuesArguments struct {
	Field  string `json:"field" jsonschema:"One of cluster, namespace, kind, name and author."`
	Prefix string `json:"prefix,omitempty" jsonschema:"Only values that start with this, in any case."`
	Limit  int    `json:"limit,omitempty" jsonschema:"The most values to list, up to 1000."`
}

type valueList struct {
	remarks
	Values []string `json:"values"`
}

func (s *server) listValues(ctx context.Context, _ valuesArguments, values url.Values) (valueList, error) {
	progress, err := s.readProgress(ctx)
	if err != nil {
		return valueList{}, err
	}
	found, err := readView(ctx, s, values, view.ParseSuggestionsQuery, view.ReadSuggestions)
	note := ""
	if found.Cut {
		note = "There are more values. Give a prefix."
	}
	return valueList{remarks: newRemarks(progress, note), Values: found.Values}, err
}

// readProgress is for the views that do not say whether the index is complete.
func (s *server) readProgress(ctx context.Context) (view.Progress, error) {
	t, err := view.ReadTimeline(ctx, s.access(ctx), view.TimelineQuery{Limit: 1})
	return t.Progress, err
}
