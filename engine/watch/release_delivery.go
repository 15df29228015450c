package watch

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/helm"
)

// sendSnapshot gives the sink a snapshot. One of releases becomes one for each of their documents.
func (sub *Subscription) sendSnapshot(s Snapshot) {
	if !isReleaseType(s.Type) {
		sub.sink.Snapshot(s)
		return
	}
	for _, form := range sub.resolution.releaseForms() {
		sub.sink.Snapshot(form.snapshot(s))
	}
}

// changeReleaseForms has the releases delivered again, because the subscriber now can or cannot encrypt.
func (sub *Subscription) changeReleaseForms() {
	selections := sub.selections[catalog.HelmRelease()]
	for _, sel := range selections {
		sel.snapshotDue = true
	}
	if sub.resolution.valuesWithheld && len(selections) > 0 {
		sub.sink.Snapshot(Snapshot{Type: recordForm.typ(), Dropped: slices.Sorted(maps.Keys(selections))})
	}
}

// deliverReleaseEvent is deliverEvent for a release.
func (sub *Subscription) deliverReleaseEvent(inf *informer, e releaseEvent) {
	sel := sub.selectionForEvent(inf, e.secret.Namespace)
	if sel == nil {
		return
	}
	cause := e.cause()
	if event, changed := e.objectEvent(); changed {
		for _, form := range sub.resolution.releaseForms() {
			formEvent := objectEvent{old: form.of(event.old), obj: form.of(event.obj), deleted: event.deleted}
			if op := formEvent.operationFor(sel.filters); op != 0 {
				sub.sendDerived(form, Change{Op: op, Object: event.obj, Gone: event.deleted}, event.old, cause)
			}
		}
	}
	if e.old == nil || e.next == nil || e.old.Latest.Revision != e.next.Latest.Revision {
		sub.tellRelease(sel, e.secret.Namespace, e.secret.Name, e.next, cause)
	}
}

// cause returns the change of the Secret.
func (e releaseEvent) cause() *Change {
	event := objectEvent{old: e.old.lastStateOf(e.secret), obj: e.secret.Metadata, deleted: e.deleted}
	op := Update
	if e.deleted {
		op, event.old = Delete, cmp.Or(event.old, event.obj)
	} else if event.old == nil {
		op = Create
	}
	return new(event.toChange(op))
}

// objectEvent returns the event of the HelmRelease, if there is one.
func (e releaseEvent) objectEvent() (_ objectEvent, changed bool) {
	var old *manifest.Object
	if e.old != nil {
		old = e.old.object
	}
	switch {
	case e.next == nil:
		gone := cmp.Or(old, withoutContent(e.secret))
		return objectEvent{old: gone, obj: gone, deleted: true}, true
	case e.next.object == old || e.next.object.IsUndecided():
		return objectEvent{}, false
	case old != nil && old.IsUndecided() && e.old.Latest.Status == helm.PendingInstall:
		// A release is new when its install ends.
		old = nil
	}
	return objectEvent{old: old, obj: e.next.object}, true
}

// sendDerived gives the sink the change of a HelmRelease in one form. Old may be nil.
func (sub *Subscription) sendDerived(form releaseForm, change Change, old *manifest.Object, cause *Change) {
	if change.Op != Delete && form.omits(change.Object) {
		return
	}
	change.Object = form.of(change.Object)
	change.Cause, change.Manager, change.Write, change.Reason = cause, cause.Manager, cause.Write, cause.Reason
	// Helm writes its Secrets as "Helm", and all else as "helm". A commit names it once.
	if strings.EqualFold(change.Manager, helm.FieldManager) {
		change.Manager = helm.FieldManager
	}
	if old != nil {
		change.Previous = old.ResourceVersion
	}
	sub.sink.Change(change)
}

// sendReleasesAfter gives the sink what follows a snapshot of releases: those that go as creations, and the states of
// the operations that the snapshot began or ended.
func (sub *Subscription) sendReleasesAfter(inf *informer, d delivery) {
	selections := sub.selections[*inf.typ]
	for _, creation := range d.creations {
		obj := creation.Object
		cause := new(objectEvent{obj: obj.Derived.Secret}.toChange(Create))
		cause.Listed = true
		for _, form := range sub.resolution.releaseForms() {
			sub.sendDerived(form, creation, nil, cause)
		}
		r := inf.caches[obj.Namespace].releases[obj.Name]
		sub.tellRelease(selections[obj.Namespace], obj.Namespace, obj.Name, r, cause)
	}
	for _, listing := range d.snapshot.Listed {
		sel, releases := selections[listing.Namespace], inf.caches[listing.Namespace].releases
		names := slices.Collect(maps.Keys(sel.inProgress))
		for name, r := range releases {
			if r.Latest.InProgress() && !sel.inProgress[name] {
				names = append(names, name)
			}
		}
		slices.Sort(names)
		for _, name := range names {
			sub.tellRelease(sel, listing.Namespace, name, releases[name], nil)
		}
	}
}

// tellRelease gives a ReleaseSink the state of a release, which is nil if it has no Secret left. A sink that was told
// of an operation is told of its end, even if the release is no longer selected.
func (sub *Subscription) tellRelease(sel *selection, namespace, name string, r *release, cause *Change) {
	sink, wantsStates := sub.sink.(ReleaseSink)
	if !wantsStates {
		return
	}
	state := ReleaseState{Namespace: namespace, Name: name, Cause: cause}
	var selected bool
	switch {
	case r != nil:
		state.Status, state.Revision, state.Parts = r.Latest.Status.String(), r.Latest.Number, r.parts
		selected = sel.filters.opsFor(r.object) != 0 || sel.filters.opsFor(r.Latest.Metadata) != 0
	case cause != nil:
		selected = sel.filters.opsFor(cause.Object) != 0
	}
	if !selected && !sel.inProgress[name] {
		return
	}
	delete(sel.inProgress, name)
	if r != nil && r.Latest.InProgress() {
		if sel.inProgress == nil {
			sel.inProgress = map[string]bool{}
		}
		sel.inProgress[name] = true
	}
	sink.Release(state)
}

// endOperations tells the sink that the operations in a namespace are no longer followed.
func (sub *Subscription) endOperations(sel *selection, namespace string) {
	for name := range sel.inProgress {
		sub.tellRelease(sel, namespace, name, nil, nil)
	}
}
