package view

import "time"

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
