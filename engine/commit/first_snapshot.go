package commit

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// A target's first snapshot waits for its other types, so that they become one commit. It goes without them once none
// has arrived for nextTypeTimeout, or after allTypesTimeout.
const (
	nextTypeTimeout = 5 * time.Second
	allTypesTimeout = 30 * time.Second
	listingPoll     = 25 * time.Millisecond
)

// firstSnapshotWait keeps a target's batches out of the queue while its first snapshot waits for more types.
type firstSnapshotWait struct {
	// batches are the first snapshot and all that came after it.
	batches []*batch
	// lastTypeAt is when the first snapshot of the latest type arrived.
	lastTypeAt time.Time
	// over is true once a listing has been queued. Later snapshots wait for nothing.
	over bool
}

// enqueue hands a batch to the writer, unless the target's first snapshot is waiting for more types.
func (t *Target) enqueue(b *batch) {
	if b.queuedAt.IsZero() {
		b.queuedAt = time.Now()
	}
	t.startBehindTimer()

	first := &t.firstSnapshot
	if len(first.batches) == 0 {
		startsWait := !first.over && t.waitsForOtherTypes(b) && t.options.Listing != nil
		if !startsWait {
			first.over = first.over || b.hasListing()
			t.writer.queue.pushBack(b)
			return
		}
		go t.awaitOtherTypes()
	}
	first.batches = append(first.batches, b)
	if t.waitsForOtherTypes(b) {
		first.lastTypeAt = time.Now()
	}
}

// waitsForOtherTypes reports whether a batch that comes at a target's start needs the snapshots of the other types. A
// hand edit is judged by the other objects too, so a target that writes edits also waits after a restart.
func (t *Target) waitsForOtherTypes(b *batch) bool {
	return b.isFirstSnapshot() || t.hotfixes != nil && b.hasListing()
}

func (t *Target) awaitOtherTypes() {
	w := t.writer
	done := func(context.Context) (bool, error) {
		w.mu.Lock()
		ended := len(t.firstSnapshot.batches) == 0
		timedOut := time.Since(t.firstSnapshot.lastTypeAt) >= nextTypeTimeout
		w.mu.Unlock()
		return ended || timedOut || !t.options.Listing(), nil
	}
	// The only error is the timeout, after which the snapshot goes as it is.
	_ = wait.PollUntilContextTimeout(context.Background(), listingPoll, allTypesTimeout, true, done)
	w.locked(t.endFirstSnapshotWait)
}

// endFirstSnapshotWait queues the first snapshot, and all that came after it.
func (t *Target) endFirstSnapshotWait() {
	if len(t.firstSnapshot.batches) == 0 {
		return
	}
	t.writer.queue.pushBack(t.firstSnapshot.batches...)
	t.firstSnapshot = firstSnapshotWait{over: true}
}

// groupBatches cuts a queue into the batches of each commit. That is one batch, except that a target's first snapshots
// of several types go together. They may overtake its other batches, but none of their own kind.
func groupBatches(batches []*batch) (groups [][]*batch) {
	type firstCommit struct {
		group int
		// laterKinds are the kinds in the target's batches after that commit.
		laterKinds map[string]bool
	}
	firstCommits := map[*Target]*firstCommit{}
	for _, b := range batches {
		first := firstCommits[b.target]
		// A snapshot that came after a partial push may have newer versions of the objects that the group leaves out.
		mayJoin := first != nil && b.partial == groups[first.group][0].partial
		switch {
		case b.isFirstSnapshot() && mayJoin && !first.laterKinds[b.snapshot.Type.Kind]:
			groups[first.group] = append(groups[first.group], b)
			continue
		case b.isFirstSnapshot():
			firstCommits[b.target] = &firstCommit{group: len(groups), laterKinds: map[string]bool{}}
		case first != nil && b.snapshot != nil:
			first.laterKinds[b.snapshot.Type.Kind] = true
		case first != nil:
			for _, c := range b.changes {
				first.laterKinds[c.object.Type.Kind] = true
			}
		}
		groups = append(groups, []*batch{b})
	}
	return groups
}
