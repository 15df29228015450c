// Package undo finds what it takes to take commits back in a cluster. It writes nothing.
//
// Find reads the commits (find.go, author.go) and each object's versions (load.go). Changes.Compare reads the cluster,
// lets package revert decide what each object becomes, and returns a live.Comparison for restore's planner
// (compare.go). Two guards come on top of restore's own: an object that was only new to Git is not deleted
// (creations.go), and a Helm release is taken back whole or not at all (releases.go).
package undo

import (
	"time"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/engine/scope"
	"github.com/backflow-hub/backflow/engine/seal"
)

// Query says what to take back. It has either Commit, or Author and Since.
type Query struct {
	// Commit is a hash, a ref, or a revision such as HEAD~1.
	Commit string
	// Author is a name or an email, or whole words of those.
	Author string
	// Until may be zero.
	Since, Until time.Time
	// Scope narrows the objects. Its selector is not used.
	Scope scope.Scope
	// Opener may be nil.
	Opener *seal.Opener
	// Variables are values for Flux's variables. NoVariables takes each ${...} for plain text instead.
	Variables   map[string]string
	NoVariables bool
}

// Changes are the commits to take back, with what they did to each object.
type Changes struct {
	// Commits are newest first. There is at least one.
	Commits []*Commit
	// Notes are what the user should know, as sentences without their full stops.
	Notes []string

	path   string
	scope  scope.Scope
	opener *seal.Opener
	// edits are newest first.
	edits []edit
	// unusable are the changes that Git does not have both sides of.
	unusable []Left
}

// Commit is one of the commits to take back.
type Commit struct {
	*git.Revision
	// creations is set if the commit has any.
	creations creationLimit
}

// edit is what one commit did to one object. The versions are loaded, and one of them may be nil.
type edit struct {
	commit        *Commit
	before, after *objects.Object
}

func (e edit) hasBefore() bool { return e.before != nil }

// latest is the later of the versions.
func (e edit) latest() *objects.Object {
	if e.after == nil {
		return e.before
	}
	return e.after
}

// Left is a change, or a part of one, that is not taken back.
type Left struct {
	ID     manifest.ID
	Commit git.Hash
	// Fields are paths such as spec.replicas. There are none if the reason is about the whole object.
	Fields []string
	// Reason is a clause, which says what can be done if there is anything.
	Reason string
}
