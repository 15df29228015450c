package view

import (
	"time"

	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/internal/actor"
	"github.com/backflow-hub/backflow/internal/index"
	"github.com/backflow-hub/backflow/internal/web/link"
)

// Change is what one commit did to one object.
type Change struct {
	// ID is the same in every list that has the change, and no other change has it.
	ID     string `json:"id"`
	Commit string `json:"commit"`
	// Time is when the change happened, which may be long before its push.
	Time   time.Time `json:"time"`
	Author string    `json:"author"`
	Email  string    `json:"email"`
	// Person is false for a change that a controller made, or whose author is not known.
	Person bool `json:"person"`
	// Tool is the field manager, such as kubectl-edit.
	Tool string `json:"tool,omitempty"`
	// Cluster is empty if nothing tells it.
	Cluster string `json:"cluster"`
	// Target is the GitTarget, as NAMESPACE/NAME. It is empty with no hub.
	Target    string         `json:"target,omitempty"`
	Action    history.Action `json:"action"`
	Group     string         `json:"group"`
	Kind      string         `json:"kind"`
	Namespace string         `json:"namespace"`
	Name      string         `json:"name"`
	// Summary says what changed, in words.
	Summary string `json:"summary"`
	// Findings counts the failures that the change brought in, and that still hold.
	Findings int   `json:"findings,omitempty"`
	Links    Links `json:"links"`
	// Ref names the object in a ChangeQuery or an ObjectQuery.
	Ref link.Ref `json:"-"`
}

// Links are the addresses of what belongs to a change.
type Links struct {
	// Change and Object are paths on the page.
	Change string `json:"change"`
	Object string `json:"object"`
	// Commit is on the Git host. It is empty unless the reader sees all that the commit touched.
	Commit string `json:"commit,omitempty"`
}

// ChangeQuery names one change.
type ChangeQuery struct {
	Object link.Ref
	// Commit is a hash, or the start of one.
	Commit string
}

// ChangeDetail is a change with its diff.
type ChangeDetail struct {
	Change
	// Message is the commit's. It is empty unless the reader sees all that the commit touched.
	Message string `json:"message,omitempty"`
	// File is the object's file, or the kustomization that builds it. It is empty unless the reader sees the whole
	// folder, as is MovedFrom.
	File      string   `json:"file,omitempty"`
	MovedFrom string   `json:"movedFrom,omitempty"`
	Diff      TextDiff `json:"diff"`
	// Undo is the command that restores the object as it was before. It is empty if it did not exist, and for a
	// reader who may not know where the repository is.
	Undo string `json:"undo,omitempty"`
	// UndoFields is the command that takes back only this change, and keeps later ones. It is empty for that reader
	// too, and for a merge, a move, or an object that may only have been new to Git.
	UndoFields string `json:"undoFields,omitempty"`
	// Caused are the first of the failures that Findings counts.
	Caused []PolicyFinding `json:"caused,omitempty"`
}

func (a Access) newChanges(rows []index.Change) []Change {
	changes, caused := make([]Change, len(rows)), a.causedBy(rows)
	for i, row := range rows {
		changes[i] = a.newChange(row)
		changes[i].Findings = len(caused[i])
	}
	return changes
}

func (a Access) newChange(row index.Change) Change {
	source, id, commit := a.Sources[row.Area], row.ID, row.Commit.String()
	ref := link.Ref{
		Cluster: row.Cluster, Target: source.Target,
		Group: id.Group, Kind: id.Kind, Namespace: id.Namespace, Name: id.Name,
	}
	if row.Cluster == "" && source.All {
		ref.File = row.Place
	}
	// With no target, one commit may change a cluster's object in two folders.
	inFile := ref
	if source.Target == "" && source.All {
		inFile.File = row.Place
	}
	links := Links{Change: link.Change(inFile, commit), Object: link.Object(ref)}
	if row.SeesCommit {
		links.Commit = source.Repository.commitURL(row.Commit)
	}
	return Change{
		ID:        row.Key,
		Commit:    commit,
		Time:      timeAt(row.Time.Unix()),
		Author:    row.Author.Name,
		Email:     row.Author.Email,
		Person:    row.Actor == actor.Person,
		Tool:      row.Tool,
		Cluster:   row.Cluster,
		Target:    source.Target,
		Action:    row.Action,
		Group:     id.Group,
		Kind:      id.Kind,
		Namespace: id.Namespace,
		Name:      id.Name,
		Summary:   row.Summary,
		Links:     links,
		Ref:       ref,
	}
}

// timeAt returns a Unix time in UTC. A commit may state any time, and JSON has none beyond the year 9999.
func timeAt(seconds int64) time.Time {
	const startOfYear9999 = 253370764800
	return time.Unix(min(max(seconds, 0), startOfYear9999), 0).UTC()
}
