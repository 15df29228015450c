package view

import (
	"cmp"
	"sort"
	"time"
)

// HistogramQuery asks how many changes there were over time. Without Since it starts at the oldest that matches.
type HistogramQuery struct {
	Filter
	// Buckets is the most buckets to return. Zero is the default.
	Buckets int
	// Now ends the histogram if the filter has no Until.
	Now time.Time
}

// Histogram counts changes in periods of equal length. It has no buckets if nothing matches and Since is not set.
type Histogram struct {
	// Buckets are oldest first, with no gaps.
	Buckets []Bucket `json:"buckets"`
	Total   int      `json:"total"`
	// Cut is true if there were too many changes to count, so that the oldest are left out.
	Cut bool `json:"cut,omitempty"`
	Progress
}

// Bucket counts the changes from Start up to, but not including, End.
type Bucket struct {
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`
	Count int       `json:"count"`
}

// newBuckets counts Unix times, which are newest first.
func (q HistogramQuery) newBuckets(seconds []int64) []Bucket {
	buckets := []Bucket{}
	if len(seconds) == 0 && q.Since.IsZero() {
		return buckets
	}
	first, last := q.period(seconds)
	// A day's bucket starts at the reader's midnight.
	_, offset := q.Now.Zone()
	start, width := fitBuckets(first, last, int64(offset), int64(cmp.Or(q.Buckets, DefaultBuckets)))
	for ; start <= last; start += width {
		newer := sort.Search(len(seconds), func(i int) bool { return timeAt(seconds[i]).Unix() < start+width })
		buckets = append(buckets, Bucket{
			Start: time.Unix(start, 0).UTC(), End: timeAt(start + width), Count: len(seconds) - newer,
		})
		seconds = seconds[:newer]
	}
	return buckets
}

// period returns the first and the last second that the buckets must cover.
func (q HistogramQuery) period(seconds []int64) (first, last int64) {
	first, last = q.Since.Unix(), cmp.Or(q.Until, q.Now).Unix()
	if len(seconds) > 0 {
		// A cluster's clock may be ahead.
		last = max(last, seconds[0])
		if q.Since.IsZero() {
			first = seconds[len(seconds)-1]
		}
	}
	return timeAt(first).Unix(), timeAt(max(first, last)).Unix()
}

// fitBuckets returns the least round width, and a round start, with which at most some buckets cover a period.
func fitBuckets(first, last, zoneOffset, most int64) (start, width int64) {
	const minute, hour, day = 60, 60 * 60, 24 * 60 * 60
	for _, width = range []int64{
		1, 2, 5, 10, 15, 30, minute, 2 * minute, 5 * minute, 10 * minute, 15 * minute, 30 * minute,
		hour, 2 * hour, 3 * hour, 6 * hour, 12 * hour, day,
	} {
		start = first - ((first+zoneOffset)%width+width)%width
		if last-start < most*width {
			return start, width
		}
	}
	return start, ((last-start)/(most*day) + 1) * day
}
