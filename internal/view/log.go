package view

import (
	"fmt"
	"strings"
	"time"

	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/scope"
	"github.com/backflow-hub/backflow/internal/helm"
)

// LogQuery says which commits to list, and how much to show of each. A field that is empty does not filter.
type LogQuery struct {
	Scope scope.Scope
	// Since and Until go by when a change happened, and not by its push.
	Since, Until time.Time
	// Author is a substring of "Name <email>". Case is ignored.
	Author string
	// Cluster is the name in a commit's Cluster trailer. Case is ignored.
	Cluster string
	// Limit is the most commits to list.
	Limit int

	// WithDiffs fills in each change's Diff. Viewer masks or decrypts the sensitive values in it.
	WithDiffs bool
	Viewer    history.Viewer
}

// LogEntry is a commit, with its changes to the objects in scope.
type LogEntry struct {
	Commit    string      `json:"commit"`
	Author    string      `json:"author"`
	Email     string      `json:"email"`
	Time      time.Time   `json:"time"`
	Committed time.Time   `json:"committed"`
	Cluster   string      `json:"cluster,omitempty"`
	Message   string      `json:"message"`
	Changes   []LogChange `json:"changes"`
}

// Subject returns the first line of the message.
func (e LogEntry) Subject() string {
	subject, _, _ := strings.Cut(e.Message, "\n")
	return strings.TrimSpace(subject)
}

// LogChange is what a commit did to one object.
type LogChange struct {
	Action history.Action `json:"action"`
	Object
	// File is the object's file, or the kustomization that builds it.
	File      string `json:"file"`
	MovedFrom string `json:"movedFrom,omitempty"`
	// Release and Summary are set for a Helm release. Summary is as in "api: chart 1.2.0 → 1.3.0".
	Release *Release `json:"release,omitempty"`
	Summary string   `json:"summary,omitempty"`
	// Diff is empty if only encrypted or masked values changed.
	Diff string `json:"diff,omitempty"`
}

// LogOutcome says how complete a search's list is, or why it is empty.
type LogOutcome int

const (
	// LogComplete means that the list has every commit that was asked for.
	LogComplete LogOutcome = iota
	// LogShallow means that the clone lacks earlier commits, which may match too.
	LogShallow
	// LogFilteredOut means that the objects have commits, but none of that time or author.
	LogFilteredOut
	// LogNeverChanged means that no commit has the objects at all, so a name is probably misspelt.
	LogNeverChanged
)

// LogSummary is what a reader should know about a finished search.
type LogSummary struct {
	Outcome LogOutcome
	// WithoutCluster counts the commits that a query for a cluster left out because they have no Cluster trailer.
	WithoutCluster int
	// OtherClusters are the names in the trailers of the other commits that such a query left out, sorted. They
	// are complete only for LogNeverChanged.
	OtherClusters []string
}

// outcome judges a search that listed some number of commits. It calls everChanged, which searches again, only if
// nothing else decides.
func (q LogQuery) outcome(listed int, shallow bool, everChanged func() bool) LogOutcome {
	hasFilter := !q.Since.IsZero() || !q.Until.IsZero() || q.Author != ""
	switch {
	case shallow && !q.reachedLimit(listed):
		return LogShallow
	case listed > 0:
		return LogComplete
	case hasFilter && everChanged():
		return LogFilteredOut
	}
	return LogNeverChanged
}

func (q LogQuery) reachedLimit(listed int) bool { return q.Limit > 0 && listed >= q.Limit }

func (q LogQuery) newEntry(commit history.Entry) (LogEntry, error) {
	entry := LogEntry{
		Commit:    commit.Hash.String(),
		Author:    commit.Author.Name,
		Email:     commit.Author.Email,
		Time:      commit.Authored,
		Committed: commit.Committed,
		Cluster:   commit.Cluster(),
		Message:   strings.TrimSpace(commit.Message),
	}
	for _, change := range commit.Changes {
		described, err := q.newChange(change)
		if err != nil {
			return LogEntry{}, fmt.Errorf("commit %.10s: %w", commit.Hash, err)
		}
		entry.Changes = append(entry.Changes, described)
	}
	return entry, nil
}

func (q LogQuery) newChange(change history.Change) (LogChange, error) {
	latest := change.Object()
	described := LogChange{Action: change.Action, Object: newObject(latest.ID), File: latest.Place()}
	if change.Before != nil && change.Before.Place() != latest.Place() {
		described.MovedFrom = change.Before.Place()
	}
	if helm.IsRelease(latest.ID) {
		described.Release, described.Summary = describeRelease(change)
	}
	if !q.WithDiffs || change.Action == history.Moved || change.Action == history.Unreadable {
		return described, nil
	}
	before, after, err := q.Viewer.View(change.Before, change.After)
	if err != nil {
		return LogChange{}, err
	}
	described.Diff = unifiedDiff(versionSide(change.Before, before), versionSide(change.After, after))
	return described, nil
}

// versionSide labels an absent version as Git does.
func versionSide(version *history.Version, content manifest.Map) diffSide {
	if version == nil {
		return diffSide{label: "/dev/null"}
	}
	return diffSide{label: version.Place(), yaml: manifest.Encode(content)}
}
