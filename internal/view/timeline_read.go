package view

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/backflow-hub/backflow/internal/index"
)

const (
	// maxArrivals is the most changes that arrive at once. With more, the reader loads the timeline again.
	maxArrivals = 200
	// arrivalsGap is the least time between two looks for arrivals. An index that fills changes far more often.
	arrivalsGap = 50 * time.Millisecond
)

// ReadTimeline returns one page of the changes that match.
func ReadTimeline(ctx context.Context, access Access, query TimelineQuery) (Timeline, error) {
	filter, progress, err := access.prepare(ctx, query.Filter)
	switch {
	case err != nil:
		return Timeline{}, err
	case access.Empty():
		return Timeline{Items: []Change{}, Progress: progress}, nil
	}
	page, err := access.Index.List(ctx,
		index.Query{Filter: filter, Limit: cmp.Or(query.Limit, DefaultLimit), Cursor: query.Cursor})
	if err != nil {
		return Timeline{}, withParameterName("cursor", err)
	}
	items := access.newChanges(page.Changes)
	return Timeline{Items: items, Next: page.Next, Position: page.Position, Progress: progress}, nil
}

// ReadArrivals returns the changes that match, and were pushed since a position.
func ReadArrivals(ctx context.Context, access Access, query ArrivalsQuery) (Arrivals, error) {
	filter, progress, err := access.prepare(ctx, query.Filter)
	switch {
	case err != nil:
		return Arrivals{}, err
	case access.Empty():
		// Only a reader who once saw something has a position.
		return Arrivals{Items: []Change{}, Reload: query.Position != "", Progress: progress}, nil
	}
	found, err := access.Index.Arrivals(ctx, filter, query.Position, maxArrivals)
	if err != nil {
		return Arrivals{}, withParameterName("position", err)
	}
	items := access.newChanges(found.Changes)
	return Arrivals{Items: items, Position: found.Position, Reload: found.Reload, Progress: progress}, nil
}

// WaitForArrivals is ReadArrivals, but waits until there is news: changes, a need to reload, or another progress than
// the known one. After the timeout it returns without any. A change that the reader may not see does not end the wait.
func WaitForArrivals(
	ctx context.Context, access Access, query ArrivalsQuery, known Progress, timeout time.Duration,
) (Arrivals, error) {
	waiting, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for {
		var changed <-chan struct{}
		if !access.Empty() {
			changed = access.Index.Changed()
		}
		gap := time.After(arrivalsGap)
		arrivals, err := ReadArrivals(ctx, access, query)
		if err != nil || len(arrivals.Items) > 0 || arrivals.Reload || !arrivals.equal(known) {
			return arrivals, err
		}
		query.Position = arrivals.Position
		select {
		case <-changed:
			<-gap
		case <-waiting.Done():
			return arrivals, ctx.Err()
		}
	}
}

// ReadHistogram counts the changes that match, over time.
func ReadHistogram(ctx context.Context, access Access, query HistogramQuery) (Histogram, error) {
	filter, progress, err := access.prepare(ctx, query.Filter)
	var times index.Times
	if err == nil && !access.Empty() {
		times, err = access.Index.Times(ctx, filter)
	}
	if err != nil {
		return Histogram{}, err
	}
	buckets := query.newBuckets(times.Seconds)
	return Histogram{Buckets: buckets, Total: len(times.Seconds), Cut: times.Cut, Progress: progress}, nil
}

// ReadSuggestions returns values of a filter that the reader's changes have.
func ReadSuggestions(ctx context.Context, access Access, query SuggestionsQuery) (Suggestions, error) {
	switch {
	case access.Empty(), query.Field == "label":
		return query.choose(access.candidates(query.Field, index.Values{})), nil
	case query.Field == "name":
		names, err := access.Index.Names(ctx, access.areas(), query.Prefix, query.limit()+1)
		return query.choose(names), err
	}
	values, err := access.Index.Values(ctx, access.areas())
	return query.choose(access.candidates(query.Field, values)), err
}

// prepare returns a filter as the index takes it, and how complete the answer will be.
func (a Access) prepare(ctx context.Context, filter Filter) (index.Filter, Progress, error) {
	narrowed, err := a.indexFilter(filter)
	if err != nil {
		return index.Filter{}, Progress{}, err
	}
	progress, err := a.readProgress(ctx)
	return narrowed, progress, err
}

// withParameterName turns the index's refusal of a cursor into an error that names the parameter.
func withParameterName(parameter string, err error) error {
	if errors.Is(err, index.ErrCursor) {
		return invalidf("%s: %v; leave it out to start again", parameter, index.ErrCursor)
	}
	return err
}
