package index

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sort"
)

// Query asks for one page of changes.
type Query struct {
	Filter
	// Limit is the most changes to list. It must be above zero.
	Limit int
	// Cursor is the Next of the page before.
	Cursor string
	// InBranchOrder lists the changes as the branch got them, and not by time. Use it for one object's versions.
	InBranchOrder bool
}

// Page is a list of changes, newest first.
type Page struct {
	Changes []Change
	// Next is empty on the last page. It names the last change, so any index of the same folders takes it.
	Next string
	// Position is where Arrivals goes on from.
	Position string
}

// List returns one page. The error may be ErrCursor.
func (x *Index) List(ctx context.Context, query Query) (Page, error) {
	if query.Limit < 1 {
		return Page{}, fmt.Errorf("the limit must be above zero, and is %d", query.Limit)
	}
	return ask(ctx, x, query.Filter, func(s *selection) (page Page, _ error) {
		entries, err := s.afterCursor(query)
		if err != nil {
			return Page{}, err
		}
		// One more tells whether there is a next page.
		found, err := s.first(entries, min(query.Limit, math.MaxInt-1)+1)
		if err != nil {
			return Page{}, err
		}
		if page.Changes, err = s.changesOf(found[:min(len(found), query.Limit)]); err != nil {
			return Page{}, err
		}
		if len(found) > query.Limit {
			page.Next = cursorOf(page.Changes[query.Limit-1])
		}
		page.Position, err = s.position()
		return page, err
	})
}

// ask answers from the selection of a filter.
func ask[T any](ctx context.Context, x *Index, filter Filter, answer func(*selection) (T, error)) (result T, _ error) {
	err := x.read(ctx, func(s snapshot) error {
		selected, err := s.selectionOf(filter)
		if err == nil {
			result, err = answer(selected)
		}
		return err
	})
	return result, err
}

// afterCursor returns the entries that a page may have, in its order.
func (s *selection) afterCursor(query Query) ([]entry, error) {
	entries, order := s.inPeriod, newestFirst
	if query.InBranchOrder {
		entries, order = s.inBranchOrder(), inBranchOrder
	}
	if query.Cursor == "" {
		return entries, nil
	}
	last, found, err := s.resolve(query.Cursor)
	if query.InBranchOrder && !found {
		return slices.DeleteFunc(entries, func(e entry) bool { return e.time > last.time }), err
	}
	return entries[sort.Search(len(entries), func(i int) bool { return order(entries[i], last) > 0 }):], err
}

// maxSearchedTimes is the most changes that Times finds by their text, since each takes the reading of a row.
const maxSearchedTimes = 2500

// Times are when some changes happened.
type Times struct {
	// Seconds are Unix times, newest first.
	Seconds []int64
	// Cut is true if the oldest are left out. That happens only with a filter's Text.
	Cut bool
}

// Times returns the time of each change that matches.
func (x *Index) Times(ctx context.Context, filter Filter) (Times, error) {
	return ask(ctx, x, filter, func(s *selection) (times Times, _ error) {
		entries := s.inPeriod
		if len(s.words) > 0 {
			found, err := s.search(entries, maxSearchedTimes+1)
			if err != nil {
				return Times{}, err
			}
			entries, times.Cut = found[:min(len(found), maxSearchedTimes)], len(found) > maxSearchedTimes
		}
		// Counting first spares the list from growing again and again.
		count := 0
		for i := range entries {
			if s.matches(&entries[i]) {
				count++
			}
		}
		times.Seconds = make([]int64, 0, count)
		for i := range entries {
			if s.matches(&entries[i]) {
				times.Seconds = append(times.Seconds, entries[i].time)
			}
		}
		return times, nil
	})
}
