package mcpserver

import (
	"fmt"
	"slices"
	"time"

	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/internal/view"
)

// The limits of an answer's parts. With them, a page of one item fits in maxAnswerBytes.
const (
	// maxDiffBytes is for an answer's only diff, and maxListedDiffBytes for each of many.
	maxDiffBytes       = 16 << 10
	maxListedDiffBytes = 2 << 10
	maxMessageBytes    = 4 << 10
	// maxListedClusters is the most clusters to name for one object.
	maxListedClusters = 20
	maxNotes          = 10
)

const fillingNote = "The index is still filling, newest changes first. Older changes are missing from this answer, " +
	"so do not conclude that something never happened. Ask again later."

// remarks say what an answer lacks.
type remarks struct {
	Filling bool     `json:"filling,omitempty" jsonschema:"True while older changes are still being indexed."`
	Notes   []string `json:"notes,omitempty" jsonschema:"What the answer lacks, and why."`
}

func newRemarks(progress view.Progress, notes ...string) remarks {
	notes = slices.DeleteFunc(slices.Concat(progress.Warnings, notes), func(note string) bool { return note == "" })
	notes, more := first(notes, maxNotes)
	if more > 0 {
		notes = append(notes, fmt.Sprintf("There are %d more notes.", more))
	}
	if progress.Filling {
		notes = slices.Insert(notes, 0, fillingNote)
	}
	return remarks{Filling: progress.Filling, Notes: notes}
}

// change is a view.Change with the fields that name its object in another call.
type change struct {
	Commit    string         `json:"commit"`
	Time      time.Time      `json:"time"`
	Author    string         `json:"author"`
	Person    bool           `json:"person" jsonschema:"False for a controller, or if the author is not known."`
	Tool      string         `json:"tool,omitempty" jsonschema:"The field manager, such as kubectl-edit."`
	Cluster   string         `json:"cluster,omitempty"`
	Action    history.Action `json:"action"`
	Group     string         `json:"group,omitempty"`
	Kind      string         `json:"kind"`
	Namespace string         `json:"namespace,omitempty"`
	Name      string         `json:"name"`
	File      string         `json:"file,omitempty"`
	Summary   string         `json:"summary"`
	Findings  int            `json:"findings,omitempty" jsonschema:"How many findings it caused. See list_findings."`
}

func newChange(c view.Change) change {
	return change{
		Commit: c.Commit, Time: c.Time, Author: c.Author, Person: c.Person, Tool: c.Tool, Cluster: c.Cluster,
		Action: c.Action, Group: c.Group, Kind: c.Kind, Namespace: c.Namespace, Name: c.Name, File: c.Ref.File,
		Summary: c.Summary, Findings: c.Findings,
	}
}

type diff struct {
	Unified string `json:"unified,omitempty"`
	Masked  bool   `json:"masked,omitempty" jsonschema:"True if values are hidden because they are sensitive."`
	Note    string `json:"note,omitempty"`
}

func newDiff(d view.TextDiff, most int) diff {
	return diff{Unified: cutText(d.Unified, most), Masked: d.Masked, Note: d.Note}
}

// first returns the first items of a list, and how many follow them.
func first[T any](list []T, most int) (_ []T, more int) {
	kept := min(len(list), most)
	return list[:kept:kept], len(list) - kept
}

// convert never returns nil, which JSON would write as null.
func convert[From, To any](list []From, one func(From) To) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = one(item)
	}
	return converted
}
