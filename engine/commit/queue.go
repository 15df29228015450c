package commit

import (
	"slices"

	"github.com/backflow-hub/backflow/engine/internal/wake"
	"github.com/backflow-hub/backflow/engine/watch"
)

// queue has the batches of a branch that the remote has not acknowledged, in the order of their commits.
type queue struct {
	batches []*batch
	// added is signalled for each new batch.
	added wake.Signal
	// seq counts the changes and snapshots that have arrived.
	seq uint64

	// backlog is the size of the live changes that wait, here or in a target. It must shrink above floor plus limit.
	backlog, limit int64
	// floor is the backlog that was left when it last had to shrink, if that was large.
	floor int64
	// full is true from when the backlog passes its limit until the remote has taken enough of it.
	full bool
}

func (q *queue) pushBack(batches ...*batch) {
	q.batches = append(q.batches, batches...)
	q.added.Send()
}

func (q *queue) pushFront(batches ...*batch) {
	q.batches = slices.Insert(q.batches, 0, batches...)
	q.added.Send()
}

func (q *queue) remove(which func(*batch) bool) {
	q.batches = slices.DeleteFunc(q.batches, func(b *batch) bool {
		if !which(b) {
			return false
		}
		if !b.retry {
			for _, c := range b.changes {
				q.backlog -= c.size()
			}
		}
		return true
	})
}

func (q *queue) overLimit() bool { return q.backlog > q.floor+q.limit }

// enforceLimit drops the versions in between once the backlog is over its limit. What stays is each object's latest
// change, whose bytes the watch cache has anyway.
func (q *queue) enforceLimit() (becameFull bool) {
	if !q.overLimit() {
		return false
	}
	q.keepLatest(everyBatch)
	// The latest changes alone may be near the limit or over it. Without a floor, every change would then cost a pass
	// over the whole queue.
	q.floor = 0
	if q.backlog > q.limit/2 {
		q.floor = q.backlog
	}
	becameFull = !q.full
	q.full = true
	return becameFull
}

// clearFull ends the full state if the backlog is within its limit again, and reports whether it did.
func (q *queue) clearFull() bool {
	if !q.full || q.backlog > q.limit {
		return false
	}
	q.full = false
	q.floor = 0
	return true
}

// keepLatest drops from some batches each change that a later one of its object makes needless.
func (q *queue) keepLatest(which func(*batch) bool) {
	latest := map[objectKey]*batch{}
	dropped := map[objectKey][]change{}
	for _, b := range slices.Backward(q.batches) {
		if b.retry || !which(b) {
			continue
		}
		// This is a new slice, because a plan under way may be reading the old one.
		kept := make([]change, 0, len(b.changes))
		for _, c := range b.changes {
			key := b.keyOf(c)
			if later := latest[key]; later != nil {
				later.takeOverFrom(b)
				dropped[key] = append(dropped[key], c)
				q.backlog -= c.size()
				continue
			}
			if !c.keepsDocument() {
				latest[key] = b
			}
			kept = append(kept, c)
		}
		b.changes = kept
	}
	q.remove(func(b *batch) bool { return b.snapshot == nil && len(b.changes) == 0 })

	for _, b := range q.batches {
		for i, c := range b.changes {
			key := b.keyOf(c)
			if latest[key] != b {
				continue
			}
			for _, earlier := range dropped[key] {
				b.changes[i].replace(earlier)
			}
		}
	}
}

// takeOverFrom gives a batch the age and the requests of an earlier one, of whose changes it replaces at least one.
// If their authors differ, the batch is credited to neither.
func (b *batch) takeOverFrom(earlier *batch) {
	b.inheritAge(earlier)
	if b.author != earlier.author {
		b.author = Unresolved()
	}
	// A request is not done until all its changes are committed.
	b.requests = slices.Concat(earlier.requests, b.requests)
	earlier.requests = nil
}

// compact shortens a target's queue. It keeps each object's latest change, and merges an author's consecutive batches.
func (q *queue) compact(t *Target) {
	q.keepLatest(t.owns)
	var batches []*batch
	previous, isCopy := -1, false
	for _, b := range q.batches {
		if t.owns(b) {
			if previous >= 0 && canMerge(batches[previous], b) {
				if !isCopy {
					batches[previous], isCopy = copyForMerge(batches[previous]), true
				}
				batches[previous].merge(b)
				continue
			}
			previous, isCopy = len(batches), false
		}
		batches = append(batches, b)
	}
	q.batches = batches
}

// canMerge reports whether two batches can be one commit, given that keepLatest has run.
func canMerge(earlier, later *batch) bool {
	ordinary := func(b *batch) bool {
		return b.snapshot == nil && !b.retry && len(b.requests) == 0 && b.partial == nil && b.operation.Verb == ""
	}
	// A delete that keeps its document is the only change that can still have an earlier one of its object.
	mayShareObject := slices.ContainsFunc(later.changes, change.keepsDocument)
	return ordinary(earlier) && ordinary(later) && earlier.author == later.author && !mayShareObject
}

// copyForMerge returns a new batch, because a push whose reply was lost may yet turn out to have delivered this one.
// A run of batches shares one copy. One for each would take quadratic time, with the lock held.
func copyForMerge(b *batch) *batch {
	copied := *b
	copied.changes = slices.Clone(b.changes)
	copied.single = false
	return &copied
}

// merge adds the changes of a later batch.
func (b *batch) merge(later *batch) {
	b.changes = append(b.changes, later.changes...)
	b.commitTime = later.commitTime
	b.fetchedFor = later.fetchedFor
	b.inheritAge(later)
}

// dropSupersededBy drops the queued relists that a new snapshot makes pointless, so that they do not pile up while the
// remote is down.
func (q *queue) dropSupersededBy(next *batch) {
	q.remove(func(b *batch) bool {
		superseded := b.target == next.target && b.snapshot != nil && len(b.suspects) == 0 &&
			supersedes(next.snapshot, b.snapshot)
		if superseded {
			next.inheritAge(b)
		}
		return superseded
	})
}

// supersedes reports whether an earlier snapshot is a plain relist of the namespaces that a later one lists.
func supersedes(later, earlier *watch.Snapshot) bool {
	if *earlier.Type != *later.Type || len(earlier.Deleted) > 0 || len(earlier.Dropped) > 0 {
		return false
	}
	return slices.EqualFunc(earlier.Listed, later.Listed, func(old, next watch.Listing) bool {
		relist := !old.First && !old.Forced && old.ResumeFrom == ""
		return relist && old.Namespace == next.Namespace
	})
}
