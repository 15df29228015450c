package view

import (
	"github.com/backflow-hub/backflow/engine/live"
)

// HandChanges are the objects that are no longer as their Helm release rendered them. Git may have them as they are,
// so they need not be differences.
type HandChanges struct {
	ChangedByHand []HandChange `json:"handChanges,omitempty"`
	// NotCheckedForHandChanges are the releases and objects that could not be compared with what was rendered.
	NotCheckedForHandChanges []Failure `json:"handChangesUnchecked,omitempty"`
}

// HandChange is one such object. It names fields, and holds no value.
type HandChange struct {
	Object
	Release  Object `json:"release"`
	Revision int    `json:"revision"`
	// Deleted is true if the cluster lacks the object. There are no fields then.
	Deleted bool     `json:"deleted,omitempty"`
	Fields  []string `json:"fields,omitempty"`
	// Managers are the field managers that set those fields. A removed field has none.
	Managers []string `json:"managers,omitempty"`
}

func (d *Diff) setHandChanges(found live.HandChanges) {
	d.NotCheckedForHandChanges = newFailures(found.Unchecked)
	isChanged := map[Object]bool{}
	for _, change := range found.Changes {
		object := newObject(change.ID)
		isChanged[object] = true
		d.ChangedByHand = append(d.ChangedByHand, HandChange{
			Object: object, Release: newObject(change.Release), Revision: change.Revision,
			Deleted: change.Deleted, Fields: change.Fields, Managers: change.Managers,
		})
	}
	for i := range d.Differences {
		d.Differences[i].ChangedByHand = isChanged[d.Differences[i].Object]
	}
}
