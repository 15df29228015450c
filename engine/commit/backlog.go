package commit

import (
	"slices"

	"github.com/backflow-hub/backflow/engine/watch"
)

// dequeue removes batches from the queue.
func (w *Writer) dequeue(which func(*batch) bool) {
	w.queue = slices.DeleteFunc(w.queue, func(b *batch) bool {
		if !which(b) {
			return false
		}
		if !b.retry {
			for _, c := range b.changes {
				w.backlog -= c.size()
			}
		}
		return true
	})
}

// limitBacklog gives up intermediate history once the backlog is full. What
// stays is each object's latest change, whose bytes the watch cache holds anyway.
func (w *Writer) limitBacklog() {
	if w.backlog <= w.floor+w.options.MaxBacklog {
		return
	}
	w.keepLatest(everyBatch)
	// The latest state alone may be past the limit, and must not be sifted at every change.
	if w.floor = 0; w.backlog > w.options.MaxBacklog/2 {
		w.floor = w.backlog
	}
	if !w.paused {
		w.paused = true
		w.notifyAll()
	}
}

// keepLatest drops from some of the queue's batches each change that a later one of its object makes needless.
func (w *Writer) keepLatest(which func(*batch) bool) {
	latest, dropped := map[objectKey]*batch{}, map[objectKey][]change{}
	for _, b := range slices.Backward(w.queue) {
		if b.retry || !which(b) {
			continue
		}
		// A plan under way may be reading the old slice.
		b.changes = slices.DeleteFunc(slices.Clone(b.changes), func(c change) bool {
			key := objectKey{b.target, b.target.idOf(c.object)}
			later := latest[key]
			if later == nil {
				// A delete that will keep the file must not swallow the last edit.
				if c.op != watch.Delete || c.prune != PruneNever {
					latest[key] = b
				}
				return false
			}
			later.standFor(b)
			if later.author != b.author {
				later.author = Unresolved()
			}
			// A request follows its changes.
			later.requests, b.requests = slices.Concat(b.requests, later.requests), nil
			dropped[key] = append(dropped[key], c)
			w.backlog -= c.size()
			return true
		})
	}
	w.dequeue(func(b *batch) bool { return b.snapshot == nil && len(b.changes) == 0 })
	for _, b := range w.queue {
		for i, c := range b.changes {
			if key := (objectKey{b.target, b.target.idOf(c.object)}); latest[key] == b {
				for _, earlier := range dropped[key] {
					b.changes[i].replace(earlier)
				}
			}
		}
	}
}

// supersede drops the queued relists that a new snapshot makes pointless, so
// that they do not pile up while the remote is down.
func (w *Writer) supersede(next *batch) {
	w.dequeue(func(b *batch) bool {
		s := b.snapshot
		covered := s != nil && b.target == next.target && *s.Type == *next.snapshot.Type && len(s.Deleted)+len(s.Dropped) == 0 &&
			slices.EqualFunc(s.Listed, next.snapshot.Listed, func(old, l watch.Listing) bool {
				return old.Namespace == l.Namespace && !old.First && !old.Forced && old.ResumeFrom == ""
			})
		if covered {
			next.standFor(b)
		}
		return covered
	})
}
