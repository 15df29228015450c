package commit

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/describe"
)

func everyHeldChange(*heldChange) bool { return true }

// stopHolding passes on some held changes now, with the earlier ones of their objects. If one is part of an operation
// that has ended, all of that operation is committed.
func (t *Target) stopHolding(which func(*heldChange) bool) {
	if t.helm == nil {
		return
	}
	affected := map[*operation]bool{}
	for h := range t.helm.withEarlier(which) {
		affected[h.operation] = true
	}
	t.commitOperations(func(op *operation) bool { return affected[op] })
	t.moveToWindows(which)
}

// withEarlier returns some held changes, and the earlier ones of their objects.
func (s *helmState) withEarlier(which func(*heldChange) bool) map[*heldChange]bool {
	chosen, objects := map[*heldChange]bool{}, map[manifest.ID]bool{}
	for _, h := range slices.Backward(s.held) {
		if objects[h.id] || which(h) {
			chosen[h], objects[h.id] = true, true
		}
	}
	return chosen
}

// take removes some held changes, and returns them in the order of arrival.
func (t *Target) take(which func(*heldChange) bool) (taken []*heldChange) {
	s := t.helm
	s.held = slices.DeleteFunc(s.held, func(h *heldChange) bool {
		if !which(h) {
			return false
		}
		taken = append(taken, h)
		t.writer.queue.backlog -= h.size()
		if s.heldCount[h.id]--; s.heldCount[h.id] == 0 {
			delete(s.heldCount, h.id)
		}
		return true
	})
	return taken
}

// moveToWindows treats some held changes, and the earlier ones of their objects, as if Helm had not made them.
func (t *Target) moveToWindows(which func(*heldChange) bool) {
	chosen := t.helm.withEarlier(which)
	for _, h := range t.take(func(h *heldChange) bool { return chosen[h] }) {
		if h.operation != nil {
			h.author = h.operation.authorOf([]*heldChange{h})
		}
		t.addToWindow(h.arrival)
	}
}

// commitOperations queues some of the operations that have ended, each after the earlier ones of its release.
func (t *Target) commitOperations(which func(*operation) bool) {
	s := t.helm
	var chosen []*operation
	releases := map[types.NamespacedName]bool{}
	for _, op := range slices.Backward(s.operations) {
		if op.ended() && (releases[op.release] || which(op)) {
			chosen = append(chosen, op)
			releases[op.release] = true
		}
	}
	for _, op := range slices.Backward(chosen) {
		t.commitHeldBy(op, op.words())
	}
	s.operations = slices.DeleteFunc(s.operations, func(op *operation) bool { return slices.Contains(chosen, op) })
}

// commitHeldBy queues one batch with the changes that an operation holds.
func (t *Target) commitHeldBy(op *operation, words describe.Operation) {
	// Others' earlier changes of the same objects go first.
	lastSeq := map[manifest.ID]uint64{}
	for _, h := range t.helm.held {
		if h.operation == op {
			lastSeq[h.id] = h.seq
		}
	}
	t.moveToWindows(func(h *heldChange) bool { return h.operation != op && h.seq < lastSeq[h.id] })
	changes := t.take(func(h *heldChange) bool { return h.operation == op })
	if len(changes) == 0 {
		return
	}
	t.closeWindows(func(win *window) bool {
		return slices.ContainsFunc(changes, func(h *heldChange) bool { return win.has(h.id) })
	})

	author := op.authorOf(changes)
	win, deletes := t.newWindow(author, changes[0].arrival), t.newWindow(author, changes[0].arrival)
	win.operation = words
	for _, h := range changes {
		switch {
		case !h.keepsDocument() || !win.has(h.id):
			t.writer.queue.backlog += win.add(h.arrival)
		case h.seq == lastSeq[h.id]:
			// This delete must not replace the change that made the document. Its batch changes no file.
			t.writer.queue.backlog += deletes.add(h.arrival)
		}
	}
	for _, r := range t.requests {
		r.offer(win)
	}
	for _, filled := range []*window{win, deletes} {
		if len(filled.changes) > 0 {
			filled.index = nil
			t.enqueue(&filled.batch)
		}
	}
}

// saveHeld gives a request the held changes of its user. It splits a running operation only if there is nothing else
// that the request could mean.
func (t *Target) saveHeld(r *request) {
	if t.helm == nil || r.withdrawn {
		return
	}
	byOperation := map[*operation][]*heldChange{}
	for _, h := range t.helm.held {
		byOperation[h.operation] = append(byOperation[h.operation], h)
	}
	isUsers := func(op *operation) bool { return op.authorOf(byOperation[op]).Username == r.Username }
	t.commitOperations(isUsers)
	t.stopHolding(func(h *heldChange) bool { return h.operation == nil && h.author.Username == r.Username })
	for _, op := range t.helm.operations {
		if r.window == nil && isUsers(op) {
			t.commitHeldBy(op, describe.Operation{})
		}
	}
	r.sawOthers = r.sawOthers || len(t.helm.held) > 0
}

// oldestHeld returns a batch with no changes that is as old as the oldest held change, or nil if none is held.
func (t *Target) oldestHeld() *batch {
	if t.helm == nil || len(t.helm.held) == 0 {
		return nil
	}
	oldest := t.helm.held[0]
	return &batch{target: t, seq: oldest.seq, arrivedAt: oldest.arrivedAt}
}
