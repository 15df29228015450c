package view

import (
	"time"

	"k8s.io/apimachinery/pkg/labels"
)

// Filter selects changes. A field that is empty does not filter, and a list matches any of its values.
type Filter struct {
	Clusters []string
	// Label selects clusters by the labels of their ClusterProviders.
	Label      labels.Selector
	Namespaces []string
	Kinds      []string
	Name       string
	// Author is any text within "Name <email>", in any case.
	Author       string
	Since, Until time.Time
	// Text is searched for in what a line of the timeline shows, and in the messages that the reader may see.
	Text string
	// PeopleOnly hides the changes of controllers.
	PeopleOnly bool
	// Commit is a hash, or the start of one.
	Commit string
}

// TimelineQuery asks for one page of changes.
type TimelineQuery struct {
	Filter
	// Limit is the most changes to list. Zero is the default.
	Limit int
	// Cursor is the Next of the page before.
	Cursor string
}

// Timeline is a page of changes, newest first.
type Timeline struct {
	Items []Change `json:"items"`
	// Next is the cursor of the next page. It is empty on the last.
	Next string `json:"next"`
	// Position is where ReadArrivals goes on from.
	Position string `json:"position"`
	Progress
}

// ArrivalsQuery asks for the changes that were pushed since a position.
type ArrivalsQuery struct {
	Filter
	// Position is that of a Timeline, or of the Arrivals before. If it is empty, it means now.
	Position string
}

// Arrivals are new changes, newest first. After an outage they may be older than changes that arrived before them.
// One may repeat a change that the reader has, which its ID tells.
type Arrivals struct {
	Items    []Change `json:"items"`
	Position string   `json:"position"`
	// Reload is true if the timeline must be read again: too much has arrived, or the history was rewritten.
	Reload bool `json:"reload,omitempty"`
	Progress
}
