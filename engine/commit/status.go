package commit

import (
	"cmp"
	"time"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/engine/watch"
)

// Status is how a target is doing.
type Status struct {
	// Synced is true once the target has seen the remote, and no snapshot is waiting.
	Synced bool
	// Gathering is true while a window is open.
	Gathering bool
	// Waited is the age of the oldest change that the remote lacks.
	Waited time.Duration
	// BehindSince is when the oldest commit that the remote lacks was due. It is zero unless that is over a minute ago.
	BehindSince time.Time
	// Err is why the last fetch or push failed.
	Err error
	// Paused is true while the backlog keeps only each object's latest state.
	Paused bool
	// Refusal is why nothing can be written to the folder.
	Refusal   error
	Kustomize bool
	// Unproven is true while a snapshot removes nothing, because nothing shows that the folder is this cluster's.
	Unproven bool
	// Problems are the files that cannot be read.
	Problems []string

	Commit             remote.Hash
	PushedAt, Compared time.Time
	Written            Tally

	Retained, Unverified int
	// Skipped are the objects that could not be written, with their causes.
	Skipped map[manifest.ID]error
}

// Status returns how the target is doing.
func (t *Target) Status() Status {
	w := t.writer
	w.mu.Lock()
	defer w.mu.Unlock()
	s := t.status
	s.Err, s.Paused, s.Skipped = w.err, w.paused, map[manifest.ID]error{}
	s.Gathering = len(t.windows) > 0
	s.Synced = t.joined
	s.Refusal, s.Unproven = cmp.Or(t.foreign(), s.Refusal), t.joined && !t.proven()
	if due := t.dueSince(); !due.IsZero() && time.Since(due) >= w.allowedDelay() {
		s.BehindSince = due
	}
	for _, b := range t.pending() {
		if s.Synced = s.Synced && b.snapshot == nil; !b.retry {
			s.Waited = max(s.Waited, time.Since(b.since))
		}
	}
	if answer := t.refusals.sopsConfig; answer != nil {
		s.Skipped[manifest.ID{Kind: "File", Name: ".sops.yaml"}] = answer
	}
	for id := range t.notable {
		r := t.records[id]
		if r.retained {
			s.Retained++
		}
		if r.unverified {
			s.Unverified++
		}
		if r.failure != nil && !r.retained {
			s.Skipped[id] = r.failure.err
		}
	}
	return s
}

// inspect copies what the folder knows to the status.
func (t *Target) inspect() {
	t.status.Refusal, t.status.Kustomize = t.folder.Check(), t.folder.HasKustomization()
	t.status.Problems, t.sensitive = t.folder.Problems(), t.folder.SensitiveTypes()
	t.options.Notify()
}

// Tally counts a target's commits that the remote has taken, and the documents in them.
type Tally struct{ Commits, Created, Updated, Deleted int }

func (t *Tally) add(commit []change) {
	t.Commits++
	for _, c := range commit {
		switch c.op {
		case watch.Create:
			t.Created++
		case watch.Delete:
			t.Deleted++
		default:
			t.Updated++
		}
	}
}

// Objects counts the live objects that the remote holds. Unlike Status, it visits them all.
func (t *Target) Objects() (count int) {
	t.writer.mu.Lock()
	defer t.writer.mu.Unlock()
	for _, r := range t.records {
		if r.object != nil && r.failure == nil {
			count++
		}
	}
	return count
}
