package watch

import (
	"slices"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// objectEvent is a watch event with its clean object.
type objectEvent struct {
	// old is the cached object, and nil for a new one. obj is the state after the event, or the last one if the
	// object was deleted.
	old, obj *manifest.Object
	deleted  bool
}

// operationFor returns what an event means to a subscriber with these filters, or 0 if it means nothing.
// An object that comes to be selected is created. One that stops being selected, or starts to terminate, is deleted.
func (e objectEvent) operationFor(fs filters) Op {
	var before, after Op
	if e.old != nil && !e.old.Deleting {
		before = fs.opsFor(e.old)
	}
	if !e.deleted && !e.obj.Deleting {
		after = fs.opsFor(e.obj)
	}
	switch {
	case after == 0 && before.has(Delete):
		return Delete
	case before == 0 && after.has(Create):
		return Create
	case e.old == nil || !after.has(Update):
		return 0
	case before == 0 || !e.old.Same(e.obj):
		return Update
	}
	return 0
}

// toChange adds what the two states show of who wrote the object.
func (e objectEvent) toChange(op Op) Change {
	change := Change{Op: op, Object: e.obj, Gone: e.deleted, Write: e.obj.WriteSince(e.old)}
	if e.old != nil {
		change.Previous = e.old.ResourceVersion
	}
	if op == Delete {
		change.Reason = e.obj.ReasonForDelete()
		return change
	}
	change.Manager = e.obj.Writer(e.old)
	change.Reason = e.obj.ReasonSince(e.old)
	if change.Reason != "" {
		// The fields may already belong to the tool that the restore gave them to.
		change.Manager = manifest.RestoreManager
	}
	return change
}

// deliverEvent tells the sink of an event. The cache must not have taken it yet.
func (sub *Subscription) deliverEvent(inf *informer, event objectEvent) {
	if sub.readsLabelsFrom(inf) {
		sub.handleNamespaceEvent(event)
	}
	sel := sub.selectionForEvent(inf, event.obj.Namespace)
	if sel == nil {
		return
	}
	op := event.operationFor(sel.filters)
	if op == 0 {
		return
	}
	change := event.toChange(op)
	// Other subscribers' queues should not keep the old state in memory.
	if slices.Contains(sub.spec.Managers, manifest.AllManagers) {
		change.Old = event.old
	}
	sub.sink.Change(change)
}

// selectionForEvent returns the selection that an event is delivered for, or nil if it is not delivered.
func (sub *Subscription) selectionForEvent(inf *informer, namespace string) *selection {
	sel := sub.selections[*inf.typ][namespace]
	if sel != nil && sel.snapshotDue {
		// A change must not overtake the snapshot that it builds on.
		sub.deliverSnapshot(inf, withoutWaiting)
		if sel.snapshotDue {
			// The cache is about to be listed again, and that snapshot will have the change.
			return nil
		}
	}
	return sel
}
