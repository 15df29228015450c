package view

import (
	"time"

	"github.com/backflow-hub/backflow/engine/history"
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
	Links   Links  `json:"links"`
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
	// Undo is the command that restores the object as it was before. It is empty if it did not exist.
	Undo string `json:"undo,omitempty"`
}

// TextDiff is how two versions of an object's YAML differ.
type TextDiff struct {
	// Unified is a unified diff. It is empty if nothing differs that may be shown.
	Unified string `json:"unified"`
	// Before and After are the two sides in full, for a renderer that lays out the diff itself. An absent side is empty.
	Before string `json:"-"`
	After  string `json:"-"`
	// Masked is true if values are hidden because they are sensitive.
	Masked bool `json:"masked,omitempty"`
	// Note says why the diff is empty or cut.
	Note string `json:"note,omitempty"`
}
