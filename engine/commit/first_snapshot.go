package commit

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/backflow-hub/backflow/engine/watch"
)

// A target's first snapshot waits for its other types, so that they become one commit. It goes without them
// once none has arrived for typeWait, or after firstSnapshotWait.
const (
	typeWait          = 5 * time.Second
	firstSnapshotWait = 30 * time.Second
	listingPoll       = 25 * time.Millisecond
)

// isFirst reports whether a batch is a snapshot of namespaces that were never mirrored.
func (b *batch) isFirst() bool {
	return b.snapshot != nil && len(b.snapshot.Listed) > 0 &&
		!slices.ContainsFunc(b.snapshot.Listed, func(l watch.Listing) bool { return !l.First })
}

// enqueue hands a batch to the writer, unless the target's first snapshot is still waiting for more types.
func (t *Target) enqueue(b *batch) {
	if b.queued.IsZero() {
		b.queued = time.Now()
	}
	t.watchDelay()
	if len(t.delayed) == 0 && b.isFirst() && !t.listed && t.options.Listing != nil {
		go t.awaitTypes()
	} else if len(t.delayed) == 0 {
		t.listed = t.listed || b.snapshot != nil && len(b.snapshot.Listed) > 0
		t.writer.queue = append(t.writer.queue, b)
		t.writer.wake.Send()
		return
	}
	t.delayed = append(t.delayed, b)
	if b.isFirst() {
		t.lastType = time.Now()
	}
}

func (t *Target) awaitTypes() {
	w := t.writer
	arrived := func(context.Context) (bool, error) {
		w.mu.Lock()
		givenUp := len(t.delayed) == 0 || time.Since(t.lastType) >= typeWait
		w.mu.Unlock()
		return givenUp || !t.options.Listing(), nil
	}
	// The only error is the timeout, after which the snapshot goes as it is.
	_ = wait.PollUntilContextTimeout(context.Background(), listingPoll, firstSnapshotWait, true, arrived)
	w.mu.Lock()
	defer w.mu.Unlock()
	t.stopDelaying()
}

// stopDelaying queues the first snapshot, and all that came after it.
func (t *Target) stopDelaying() {
	if len(t.delayed) > 0 {
		t.writer.queue = append(t.writer.queue, t.delayed...)
		t.delayed, t.listed = nil, true
		t.writer.wake.Send()
	}
}

// groupBatches cuts a queue into the batches of each commit. That is one batch, except that a target's first
// snapshots of several types go together. They may overtake its other batches, but none of their own kind.
func groupBatches(queue []*batch) (groups [][]*batch) {
	type firstCommit struct {
		at int
		// overtaken are the kinds in the target's batches since.
		overtaken map[string]bool
	}
	first := map[*Target]*firstCommit{}
	for _, b := range queue {
		open := first[b.target]
		switch {
		case b.isFirst() && open != nil && !open.overtaken[b.snapshot.Type.Kind]:
			groups[open.at] = append(groups[open.at], b)
			continue
		case b.isFirst():
			first[b.target] = &firstCommit{len(groups), map[string]bool{}}
		case open != nil && b.snapshot != nil:
			open.overtaken[b.snapshot.Type.Kind] = true
		case open != nil:
			for _, c := range b.changes {
				open.overtaken[c.object.Type.Kind] = true
			}
		}
		groups = append(groups, []*batch{b})
	}
	return groups
}
