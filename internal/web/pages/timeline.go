package pages

import (
	"errors"
	"maps"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/web/link"
)

const (
	changesPath     = partPrefix + "changes"
	suggestionsPath = partPrefix + "suggestions"
)

type timelineData struct {
	Form    filterForm
	Periods []choice
	// Problem says what is wrong with the form.
	Problem  string
	Chart    chart
	Changes  changeList
	Progress view.Progress
	// Live is the address of the live stream, which goes on from Position. It is empty on a page of older changes.
	Live, Position string
	SeesNothing    bool
}

// changeList is one page of changes.
type changeList struct {
	Items []view.Change
	// Older is the address of the next page. It is empty on the last.
	Older string
}

func (s *Site) timeline(r request) (page, error) {
	now := time.Now().UTC().Truncate(time.Second)
	answer := page{template: "timeline", title: "Timeline", section: link.TimelinePath}
	data := timelineData{Form: newFilterForm(r.values, !r.access.Local), SeesNothing: r.access.Empty()}

	query, err := view.ParseTimelineQuery(r.values, now)
	if err == nil {
		if fixed, changed := withFixedTimes(r.values, query.Filter); changed {
			return page{redirect: link.To(link.TimelinePath, fixed)}, nil
		}
		data.Form.PeopleOnly = query.PeopleOnly
		err = data.read(r, query, now)
	}
	if errors.Is(err, view.ErrInvalid) {
		// The form is shown again, so that the reader can correct it.
		answer.status, data.Problem, err = http.StatusBadRequest, err.Error(), nil
	}
	data.Periods = periods(r.values, query.Filter, now)
	answer.data = data
	return answer, err
}

func (d *timelineData) read(r request, query view.TimelineQuery, now time.Time) error {
	var timeline view.Timeline
	var histogram view.Histogram
	reads, ctx := errgroup.WithContext(r.Context())
	reads.Go(func() (err error) {
		timeline, err = view.ReadTimeline(ctx, r.access, query)
		return err
	})
	// Counting a search's matches reads many rows, so the list does not wait for it.
	isSearch := query.Text != ""
	if !isSearch {
		reads.Go(func() (err error) {
			histogram, err = view.ReadHistogram(ctx, r.access, histogramQuery(query.Filter, now))
			return err
		})
	}
	if err := reads.Wait(); err != nil {
		return err
	}
	d.Changes, d.Progress, d.Chart = newChangeList(timeline, r.values), timeline.Progress, newChart(histogram)
	if isSearch && len(timeline.Items) > 0 {
		d.Chart = chart{Total: "Search results", Pending: true}
	}
	if query.Cursor == "" {
		d.Live, d.Position = link.To(LivePath, with(r.values, accessParameter, r.access.Key())), timeline.Position
	}
	return nil
}

// changes is a page of the timeline's list, without the rest.
func (s *Site) changes(r request) (page, error) {
	query, err := view.ParseTimelineQuery(r.values, time.Now().UTC())
	if err != nil {
		return page{}, err
	}
	timeline, err := view.ReadTimeline(r.Context(), r.access, query)
	return page{template: "changes", data: newChangeList(timeline, r.values), part: true}, err
}

func (s *Site) suggestions(r request) (page, error) {
	query, err := view.ParseSuggestionsQuery(r.values, time.Now().UTC())
	if err != nil {
		return page{}, err
	}
	suggestions, err := view.ReadSuggestions(r.Context(), r.access, query)
	return page{template: "suggestions", data: suggestions, part: true}, err
}

func newChangeList(timeline view.Timeline, values url.Values) changeList {
	list := changeList{Items: timeline.Items}
	if timeline.Next != "" {
		list.Older = link.To(link.TimelinePath, with(values, "cursor", timeline.Next))
	}
	return list
}

// with returns a copy in which a parameter has one value. An address leaves out one that is empty.
func with(values url.Values, name, value string) url.Values {
	changed := url.Values{}
	maps.Copy(changed, values)
	changed.Set(name, value)
	return changed
}
