package commit

import (
	"slices"
	"time"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/watch"
	"github.com/backflow-hub/backflow/internal/describe"
)

// batch becomes one commit, or none if it changes nothing. It has either changes or a snapshot.
type batch struct {
	target *Target
	author Author
	// commitTime is the commit's author date: when its last change was observed, however late it is pushed.
	commitTime time.Time

	// seq and arrivedAt are those of the earliest change or snapshot that the batch has, or has replaced.
	seq       uint64
	arrivedAt time.Time
	// queuedAt is when the earliest of those was ready to be pushed. It is zero for an open window and a retry.
	queuedAt time.Time

	changes  []change
	snapshot *watch.Snapshot
	// prune is the target's mode when the snapshot arrived.
	prune Prune
	// suspects are the snapshot's objects that may have hand edits, for a target that writes edits.
	suspects []*manifest.Object
	// fetchedFor is true once a fetch has begun after the batch was queued.
	fetchedFor bool

	// operation is zero unless the changes are those of one run of Helm.
	operation describe.Operation
	// single is true for one change that waited in no window.
	single bool
	// retry is true for changes that could not be written before. They do not count towards the backlog.
	retry bool
	// retest is true for a retry that is pushed alone, because the remote refused its object's last version.
	retest bool

	// requests wait for this batch's commit.
	requests []*request
	// partial is nil unless a bisection has pushed some of the batch's objects. The batches of one commit share it.
	// A snapshot also has one for the objects that it leaves to the commit of a Helm operation.
	partial *partialPush
}

func everyBatch(*batch) bool { return true }

func isRetest(b *batch) bool { return b.retest }

// hasListing reports whether the batch has the complete state of a type in some namespace.
func (b *batch) hasListing() bool { return b.snapshot != nil && len(b.snapshot.Listed) > 0 }

// isFirstSnapshot reports whether the batch lists only namespaces that were never mirrored.
func (b *batch) isFirstSnapshot() bool {
	return b.hasListing() && !slices.ContainsFunc(b.snapshot.Listed, func(l watch.Listing) bool { return !l.First })
}

func (b *batch) keyOf(c change) objectKey { return objectKey{b.target, b.target.idOf(c.object)} }

// inheritAge makes a batch as old as one that it replaces, so that no checkpoint passes the replaced one too early.
func (b *batch) inheritAge(replaced *batch) {
	if replaced.seq < b.seq {
		b.seq, b.arrivedAt = replaced.seq, replaced.arrivedAt
	}
	b.queuedAt = earliest(b.queuedAt, replaced.queuedAt)
}

// earliest returns the earlier of two times, where zero stands for never.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
