package view

import (
	"time"
)

// ObjectFilter selects objects. A field that is empty does not filter, and a list matches any of its values.
type ObjectFilter struct {
	Namespaces []string
	// Kinds are named as kubectl names them, such as deploy or Deployment.apps.
	Kinds []string
	// Name is an object's whole name, and Text any text within it. Both ignore case.
	Name, Text string
}

// CompareQuery asks how two clusters differ, or one cluster at two times.
type CompareQuery struct {
	Here, There Side
	ObjectFilter
	// State lists only the objects of one state. The counts are of all.
	State CompareState
	// Limit is the most objects to list. Zero is the default.
	Limit int
	// Cursor is the Next of the page before.
	Cursor string
}

// Side is a cluster at a moment.
type Side struct {
	Cluster string
	// Time or Commit names the moment. With neither, it is now.
	Time   time.Time
	Commit string
}

// CompareState says how an object differs between the two sides.
type CompareState string

// The states. An object is NotCompared if no difference shows, but some of it cannot be read, as encrypted values.
const (
	Different   CompareState = "different"
	OnlyHere    CompareState = "only-here"
	OnlyThere   CompareState = "only-there"
	NotCompared CompareState = "not-compared"
)

// Comparison is a page of the objects that are not the same on two sides.
type Comparison struct {
	Here   ComparedSide  `json:"here"`
	There  ComparedSide  `json:"there"`
	Counts CompareCounts `json:"counts"`
	// Items are in the order of the states above, and then of namespace, kind and name.
	Items []ComparedObject `json:"items"`
	// Next is the cursor of the next page. It is empty on the last.
	Next string `json:"next"`
	// Notes say what was left out of the comparison, and why.
	Notes []string `json:"notes,omitempty"`
	Progress
}

// ComparedSide is one side of a comparison.
type ComparedSide struct {
	Cluster string `json:"cluster"`
	// Time or Commit is set if the query named a moment.
	Time   time.Time `json:"time,omitzero"`
	Commit string    `json:"commit,omitempty"`
}

// CompareCounts count the objects that the filter selects, by state.
type CompareCounts struct {
	Different   int `json:"different"`
	OnlyHere    int `json:"onlyHere"`
	OnlyThere   int `json:"onlyThere"`
	NotCompared int `json:"notCompared"`
	Same        int `json:"same"`
}

// ComparedObject is an object that is not the same on both sides.
type ComparedObject struct {
	Object
	State CompareState `json:"state"`
	// Summary says in words what leads from here to there. It is empty unless the object is Different.
	Summary string `json:"summary,omitempty"`
	// Diff leads from here to there. Its note says what could not be compared.
	Diff TextDiff `json:"diff"`
	// Here and There are the paths of the object's history on each side that has it.
	Here  string `json:"here,omitempty"`
	There string `json:"there,omitempty"`
}
