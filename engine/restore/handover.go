package restore

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// handover says who gets the fields that a restore wrote.
//
// The API server gives every field that a request changes to that request's manager. Left so, the next server-side
// apply would conflict when it changes one, and could not remove one. A second request, which changes only
// managedFields, puts that right.
type handover struct {
	// applier gets the fields, so that its next apply may change or remove them. If it is the zero manager they get
	// no owner, and then at least nobody conflicts.
	applier manager
	// stated is the document. What the server added to it gets no owner, as after an apply.
	stated manifest.Map
	// returned are the managers that get their earlier fields back, being controllers or the appliers of a part.
	returned []owner
	// displaced are the managers that applied the change which is undone, and own nothing else alone. They lose what
	// they share with the applier, who could not change or remove it otherwise.
	displaced []manager
	// lastAppliedBy gets the last-applied annotation, if it is not the zero manager.
	lastAppliedBy manager
	// adopts gives the applier the displaced managers' stated fields too, and not only those that were written.
	adopts bool
}

// planHandover reads the managers of a live object before a change is made to it.
func planHandover(live *unstructured.Unstructured, c change) handover {
	owners := readOwners(live, c)
	h := handover{applier: cmp.Or(chooseApplier(owners), applierByMetadata(live.Object)), stated: c.to}
	if isAdoption(c) {
		return planAdoption(owners, c)
	}
	for _, o := range owners {
		if o.fields.Has(annotationPath(lastApplied)) {
			h.lastAppliedBy = o.manager
		}
		switch {
		case manifest.IsController(o.name) && !manifest.IsControlPlane(o.name):
			h.returned = append(h.returned, o)
		case o.manager == h.applier || !o.applies():
		case ownsSomethingAlone(o, owners):
			h.returned = append(h.returned, o)
		case o.changed > 0:
			h.displaced = append(h.displaced, o.manager)
		}
	}
	return h
}

func ownsSomethingAlone(o owner, owners []owner) bool {
	alone := o.unchanged
	for _, other := range owners {
		if other.manager != o.manager {
			alone = alone.Difference(other.fields)
		}
	}
	return !alone.Empty()
}

func isRestoreEntry(entry metav1.ManagedFieldsEntry) bool {
	return entry.Manager == manifest.RestoreManager
}

// isNeeded reports whether there is anything to hand over. A write that only removes fields makes no entry.
func (h handover) isNeeded(current []metav1.ManagedFieldsEntry) bool {
	return slices.ContainsFunc(current, func(entry metav1.ManagedFieldsEntry) bool {
		return isRestoreEntry(entry) || slices.Contains(h.displaced, managerOf(entry))
	})
}

// managedFields returns the entries without those of any restore.
func (h handover) managedFields(current []metav1.ManagedFieldsEntry) []metav1.ManagedFieldsEntry {
	var restoreEntry metav1.ManagedFieldsEntry
	written := &fieldpath.Set{}
	for _, entry := range current {
		if isRestoreEntry(entry) {
			restoreEntry = entry
			written = written.Union(fieldsOf(entry))
		}
	}
	table := ownerTable{entries: slices.DeleteFunc(slices.Clone(current), isRestoreEntry), template: restoreEntry}
	// Earlier releases applied the whole object, and so share fields with their owners.
	for _, entry := range table.entries {
		if !slices.Contains(h.displaced, managerOf(entry)) {
			written = written.Difference(fieldsOf(entry))
		}
	}
	for _, entry := range table.entries {
		if h.adopts && slices.Contains(h.displaced, managerOf(entry)) {
			written = written.Union(fieldsOf(entry))
		}
	}
	for m, fields := range h.divide(written) {
		table.add(m, fields)
	}
	for _, m := range h.displaced {
		table.removeShared(m, h.applier)
	}
	if len(table.entries) == 0 {
		// With no entry at all, the next apply would give every field to this manager, and conflict with it.
		// Nothing changes or removes a name.
		unknown := manager{"before-first-apply", metav1.ManagedFieldsOperationUpdate}
		table.add(unknown, fieldpath.NewSet(fieldpath.MakePathOrDie("metadata", "name")))
	}
	slices.SortStableFunc(table.entries, func(a, b metav1.ManagedFieldsEntry) int {
		return cmp.Compare(a.Manager, b.Manager)
	})
	return table.entries
}

// divide returns the fields that each manager gets.
func (h handover) divide(written *fieldpath.Set) map[manager]*fieldpath.Set {
	shares := map[manager]*fieldpath.Set{}
	for path := range written.All() {
		m := h.recipient(path)
		if m == (manager{}) {
			continue
		}
		if shares[m] == nil {
			shares[m] = &fieldpath.Set{}
		}
		shares[m].Insert(path)
	}
	return shares
}

// recipient returns the zero manager for a field that gets no owner.
func (h handover) recipient(path fieldpath.Path) manager {
	if path.Equals(annotationPath(lastApplied)) {
		return cmp.Or(h.lastAppliedBy, h.applier)
	}
	for _, o := range h.returned {
		if o.fields.Has(path) {
			return o.manager
		}
	}
	_, stated := valueAt(h.stated, path)
	// The applier's next apply removes the reason.
	if !stated && !path.Equals(annotationPath(manifest.RestoreAnnotation)) {
		return manager{}
	}
	return h.applier
}

// ownerTable edits managedFields.
type ownerTable struct {
	entries []metav1.ManagedFieldsEntry
	// template has the API version and the time for a new entry.
	template metav1.ManagedFieldsEntry
}

func (t *ownerTable) index(m manager) int {
	return slices.IndexFunc(t.entries, func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Subresource == "" && managerOf(entry) == m
	})
}

func (t *ownerTable) add(m manager, fields *fieldpath.Set) {
	at := t.index(m)
	if at >= 0 {
		t.set(at, fields.Union(fieldsOf(t.entries[at])))
		return
	}
	entry := t.template
	entry.Manager, entry.Operation = m.name, m.operation
	t.entries = append(t.entries, entry)
	t.set(len(t.entries)-1, fields)
}

// removeShared takes from one manager the fields that the other owns too.
func (t *ownerTable) removeShared(m, other manager) {
	at, otherAt := t.index(m), t.index(other)
	if at >= 0 && otherAt >= 0 {
		t.set(at, fieldsOf(t.entries[at]).Difference(fieldsOf(t.entries[otherAt])))
	}
}

func (t *ownerTable) set(at int, fields *fieldpath.Set) {
	if fields.Empty() {
		t.entries = slices.Delete(t.entries, at, at+1)
		return
	}
	// This cannot fail for paths that were read from JSON.
	data, _ := fields.ToJSON()
	t.entries[at].FieldsV1 = metav1.NewFieldsV1(string(data))
}
