package commit

import (
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/watch"
)

// settleHeld prepares for a snapshot that covers some changes. The held ones go before it, except where the snapshot
// only repeats them, as it does when an install's new namespace has every type listed again. It returns those objects,
// which the snapshot must leave to their changes.
func (t *Target) settleHeld(s watch.Snapshot, covered func(change) bool) (stillHeld map[manifest.ID]bool) {
	if t.helm == nil || len(t.helm.held) == 0 {
		return nil
	}
	repeated := repeatedBy(s, t.helm.held)
	t.stopHolding(func(h *heldChange) bool { return covered(h.change) && !repeated[h.id] })
	stillHeld = map[manifest.ID]bool{}
	for _, h := range t.helm.held {
		if repeated[h.id] {
			stillHeld[h.id] = true
		}
	}
	return stillHeld
}

// repeatedBy says for each object whether a snapshot lists it as its last held change left it. A forced listing
// repeats nothing, because whoever asked for it expects Git to have all of it.
func repeatedBy(s watch.Snapshot, held []*heldChange) map[manifest.ID]bool {
	selected := map[string]map[string]*manifest.Object{}
	for _, l := range s.Listed {
		if l.Forced || l.First {
			continue
		}
		selected[l.Namespace] = make(map[string]*manifest.Object, len(l.Selected))
		for _, obj := range l.Selected {
			selected[l.Namespace][obj.Name] = obj
		}
	}
	repeated := map[manifest.ID]bool{}
	for _, h := range held {
		byName, listed := selected[h.object.Namespace]
		obj := byName[h.object.Name]
		switch {
		case !listed || *h.object.Type != *s.Type:
			repeated[h.id] = false
		case h.op == watch.Delete:
			repeated[h.id] = obj == nil
		default:
			repeated[h.id] = obj != nil && obj.Same(h.object)
		}
	}
	return repeated
}
