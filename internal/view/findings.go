package view

import (
	"time"

	"github.com/backflow-hub/backflow/internal/policy/report"
)

// FindingsQuery asks where rules are broken.
type FindingsQuery struct {
	ClusterChoice
	// The filter's Text is also searched for in rules, fields and messages.
	ObjectFilter
	// Check and Rule are whole names, in any case.
	Check, Rule string
	// Author, Since and Commit select findings by the commit that brought them in, as a Filter selects changes.
	Author string
	Since  time.Time
	Commit string
	// State is the one state to list. Without it, all but the excepted findings are listed.
	State report.State
	// Limit is the most findings to list. Zero is the default.
	Limit int
	// Cursor is the Next of the page before.
	Cursor string
}

// Findings is a page of the rules that objects break now, with counts of all pages.
type Findings struct {
	// Checked is false if no check has a result for the chosen clusters. The lack of findings then means nothing.
	Checked bool `json:"checked"`
	// Counts are of all that the filter selects, whatever its state.
	Counts FindingCounts `json:"counts"`
	// Clusters, Rules and Authors count the findings that the query selects, the largest number first. Clusters has
	// every cluster that was checked.
	Clusters []FindingsOfCluster `json:"clusters"`
	Rules    []FindingsOfRule    `json:"rules"`
	Authors  []FindingsOfAuthor  `json:"authors"`
	// Total counts the findings of all pages. The other counts include those that a full Report leaves out.
	Total int `json:"total"`
	// Items have the failures first, and the newest of those first.
	Items []PolicyFinding `json:"items"`
	// Next is the cursor of the next page. It is empty on the last.
	Next string `json:"next"`
	// Warnings say what could not be checked, and Notes what was left out.
	Warnings []string `json:"warnings,omitempty"`
	Notes    []string `json:"notes,omitempty"`
}

// FindingCounts counts findings by their state. A folder that could not be checked counts as one that is unknown.
type FindingCounts struct {
	Fail     int `json:"fail"`
	Unknown  int `json:"unknown"`
	Excepted int `json:"excepted"`
}

// FindingsOfCluster counts the findings of one cluster.
type FindingsOfCluster struct {
	Cluster string `json:"cluster"`
	Count   int    `json:"count"`
	// Incomplete is true if one of its folders could not be checked.
	Incomplete bool `json:"incomplete,omitempty"`
}

// FindingsOfRule counts the findings of one rule.
type FindingsOfRule struct {
	Check string `json:"check"`
	Rule  string `json:"rule"`
	Count int    `json:"count"`
	// Clusters counts those that have one.
	Clusters int `json:"clusters"`
}

// FindingsOfAuthor counts the findings that one author brought in.
type FindingsOfAuthor struct {
	Author string `json:"author"`
	Count  int    `json:"count"`
}

// PolicyFinding is one rule that an object breaks, or that could not be checked.
type PolicyFinding struct {
	// ID stays the same for as long as the finding keeps its state and its file.
	ID    string       `json:"id"`
	State report.State `json:"state"`
	// Cluster is empty if nothing tells it.
	Cluster string `json:"cluster"`
	// Target and PolicyCheck are empty with no hub, and for a reader who sees only some namespaces of the target.
	Target      string `json:"target,omitempty"`
	PolicyCheck string `json:"policyCheck,omitempty"`
	// These four are empty for a file that cannot be read.
	Group     string `json:"group"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// File is empty unless the reader sees the whole folder.
	File    string `json:"file,omitempty"`
	Check   string `json:"check"`
	Rule    string `json:"rule"`
	Field   string `json:"field,omitempty"`
	Message string `json:"message"`
	// Introduced is the change that brought the finding in. If it is nil, NoOrigin may say why.
	Introduced *Origin           `json:"introduced,omitempty"`
	NoOrigin   string            `json:"noOrigin,omitempty"`
	Exception  *FindingException `json:"exception,omitempty"`
	// Link is the path of the object's history.
	Link string `json:"link,omitempty"`
}

// FindingException is the exception that covers a finding.
type FindingException struct {
	// Reason is empty for a reader who sees only some namespaces of the target.
	Reason  string    `json:"reason,omitempty"`
	Expires time.Time `json:"expires"`
}
