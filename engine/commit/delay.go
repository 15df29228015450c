package commit

import (
	"slices"
	"time"

	"github.com/backflow-hub/backflow/engine/watch"
)

const (
	// A target whose commits are slow to make, as in a large overlay, gets planTime of each plan. If the rest of
	// its queue would then take longer than catchUpTime, it gives up versions in between.
	planTime    = 2 * time.Second
	catchUpTime = 10 * time.Second
	// maxDelay is how long a commit may be due before its target says that it is behind.
	maxDelay = time.Minute
)

// effort is the time that a plan has spent on a target's live changes.
type effort struct {
	spent      time.Duration
	done, left int
}

// tooSlow reports whether the target cannot keep a commit for each of its remaining batches.
func (e effort) tooSlow() bool {
	return e.spent > planTime && e.spent/time.Duration(e.done)*time.Duration(e.left) > catchUpTime
}

// catchUp shortens a target's queue: it keeps each object's latest change, and joins an author's consecutive batches.
func (w *Writer) catchUp(t *Target) {
	w.keepLatest(func(b *batch) bool { return b.target == t })
	var queue []*batch
	last := -1
	for _, b := range w.queue {
		if b.target == t && last >= 0 && canJoin(queue[last], b) {
			// A new batch, because a push whose reply was lost may yet turn out to have delivered the old one.
			joined := *queue[last]
			joined.changes, joined.when, joined.single = slices.Concat(joined.changes, b.changes), b.when, false
			joined.standFor(b)
			queue[last] = &joined
			continue
		}
		if b.target == t {
			last = len(queue)
		}
		queue = append(queue, b)
	}
	w.queue = queue
}

// canJoin reports whether two batches with no object in common can be one commit.
func canJoin(earlier, later *batch) bool {
	plain := func(b *batch) bool { return b.snapshot == nil && !b.retry && len(b.requests) == 0 }
	// Such a delete is the one change that may follow another of its object.
	keepsFile := func(c change) bool { return c.op == watch.Delete && c.prune == PruneNever }
	return plain(earlier) && plain(later) && earlier.author == later.author && !slices.ContainsFunc(later.changes, keepsFile)
}

// dueSince returns when the oldest of the target's commits was ready to be pushed, or zero if none is waiting.
// An open window is not late, however long it is.
func (t *Target) dueSince() (oldest time.Time) {
	for _, b := range t.pending() {
		if !b.queued.IsZero() && (oldest.IsZero() || b.queued.Before(oldest)) {
			oldest = b.queued
		}
	}
	return oldest
}

// allowedDelay is maxDelay, unless the repository is set to take pushes so seldom that this is no sign of trouble.
func (w *Writer) allowedDelay() time.Duration { return max(maxDelay, 2*w.settings.minInterval()) }

// watchDelay makes sure that the status is read again when the target falls behind, since a writer that is stuck
// has no news of its own.
func (t *Target) watchDelay() {
	if t.delayTimer != nil {
		return
	}
	t.delayTimer = time.AfterFunc(maxDelay, func() {
		t.writer.mu.Lock()
		defer t.writer.mu.Unlock()
		since, allowed := t.dueSince(), t.writer.allowedDelay()
		switch {
		case since.IsZero():
			t.delayTimer = nil
		case time.Since(since) >= allowed:
			t.options.Notify()
			t.delayTimer.Reset(maxDelay)
		default:
			t.delayTimer.Reset(allowed - time.Since(since))
		}
	})
}
