// Package report holds what some checks found in one folder, as plain values. The hub stores them as OpenReports, and
// the page shows them.
package report

import (
	"time"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/policy"
)

// Report is the result of one set of checks on one folder.
type Report struct {
	// PolicyCheck is the name of the PolicyCheck. It is empty with no hub.
	PolicyCheck string
	// Cluster is the target's ClusterProvider. With no hub, it is what the commits or the folder's path tell.
	Cluster string
	// Dir is the folder's path in the repository. It is set only with no hub, where no target tells the folder.
	Dir string
	// Problem says why the folder could not be checked. Any entries are then from an earlier run.
	Problem string
	// Passed counts the objects that were checked, and have no entry.
	Passed  int
	Entries []Entry
	// Omitted counts the entries that were left out to bound the report's size.
	Omitted []Count
}

// Entry is a finding with its object.
type Entry struct {
	policy.Finding
	// Object is zero for a file that cannot be read.
	Object manifest.ID
	// File is the path in the repository. Kustomization is that of the one that builds the object, and is not stored.
	File, Kustomization string
	// Origin is nil if it is not known, or not yet. NoOrigin may then say why, as a clause.
	Origin   *Origin
	NoOrigin string
	// Exception is nil unless one covers the finding. Only its Reason and Expires are kept.
	Exception *policy.Exception
}

// Origin is the commit that brought a finding in.
type Origin struct {
	Commit        string
	Author, Email string
	Time          time.Time
	// Changed is the object whose change caused the finding, if that is not the finding's own object. For a dangling
	// reference, it may be the object that was deleted.
	Changed manifest.ID
}

// State is what an entry counts as.
type State string

// The states of an entry.
const (
	Failed   State = "fail"
	Unknown  State = "unknown"
	Excepted State = "excepted"
)

// State returns what the entry counts as.
func (e Entry) State() State {
	switch {
	case e.Exception != nil:
		return Excepted
	case e.Result == policy.Fail:
		return Failed
	}
	return Unknown
}

// Group is the entries of one rule in one state.
type Group struct {
	Check string `json:"check"`
	Rule  string `json:"rule,omitempty"`
	State State  `json:"state"`
}

// Group returns the group that the entry is counted in.
func (e Entry) Group() Group { return Group{Check: e.Check, Rule: e.Rule, State: e.State()} }

// Count is a number of entries.
type Count struct {
	Group
	Count int `json:"count"`
}
