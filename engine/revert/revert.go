// Package revert takes some of an object's past changes back, and keeps all that others have changed. It does no I/O.
//
// Values decide, as in git revert: a change is taken back where the object still has what the change left. This file
// decides on creations and deletes, fields.go on fields, and lists.go on lists whose items have no key.
package revert

import (
	"slices"

	"github.com/backflow-hub/backflow/engine/internal/hotfix"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
)

// Change is an object before and after one commit. A Value is nil where the object does not exist.
type Change struct{ Before, After objects.Content }

// Options say how an object's changes are taken back.
type Options struct {
	// Schema has the defaults of a custom resource. It may be nil.
	Schema *manifest.Schema
	// Managed is what the live object's field managers own, which shows the keys of its lists. It may be nil.
	Managed manifest.Fields
	// Overwrite also takes back what was changed again later.
	Overwrite bool
	// Sensitive keeps the keys of list items out of the names of fields.
	Sensitive bool
}

// Cause is why a change is not taken back.
type Cause string

// The causes.
const (
	// ChangedAgain is for a field that has neither its value from before the change, nor that from after it.
	ChangedAgain Cause = "changedAgain"
	// HasVariable is for a field in which Git has a Flux variable, before or after the change.
	HasVariable Cause = "variable"
	// DeletedSince is for a change to an object that no longer exists.
	DeletedSince Cause = "deletedSince"
	// EditedSince is for a creation.
	EditedSince Cause = "editedSince"
	// ExistsAgain is for a delete.
	ExistsAgain Cause = "existsAgain"
)

// Conflict is a change, or a part of one, that is not taken back.
type Conflict struct {
	// Change is the position among the changes that were given.
	Change int
	Cause  Cause
	// Fields are paths such as spec.containers[name=api].image. There are none if the cause is the whole object.
	Fields []string
}

// Object returns what becomes of an object when its changes, given newest first, are taken back. Current is the clean
// live object. It and the result's Value are nil for an object that does not exist. No argument is changed.
func Object(current objects.Content, changes []Change, options Options) (objects.Content, []Conflict) {
	r := reverter{Options: options, doc: current}
	for i, change := range changes {
		r.takeBack(i, change)
		if r.stopped != nil && r.stopped.Cause != DeletedSince {
			// The older changes were made to another object of this name, or build on what stays.
			break
		}
	}
	return r.doc, r.conflicts(changes[len(changes)-1].Before.Value)
}

// reverter holds an object while its changes are taken back.
type reverter struct {
	Options
	doc objects.Content
	// kept are the fields that stay as they are, and stopped is a conflict of the whole object.
	kept    []keptField
	stopped *Conflict
}

func (r *reverter) takeBack(position int, change Change) {
	exists := r.doc.Value != nil
	switch {
	case change.Before.Value == nil:
		r.takeBackCreation(position, change.After.Value)
	case change.After.Value == nil && !exists:
		r.doc, r.stopped = change.Before, nil
	case change.After.Value == nil:
		r.takeBackDeleteOfExisting(position, change.Before)
	case !exists:
		r.stopped = &Conflict{Change: position, Cause: DeletedSince}
	default:
		r.takeBackFields(position, change)
	}
}

func (r *reverter) takeBackCreation(position int, created manifest.Map) {
	if r.doc.Value == nil || r.Overwrite || r.equals(created) {
		r.doc, r.kept, r.stopped = objects.Content{}, nil, nil
		return
	}
	r.stopped = &Conflict{Change: position, Cause: EditedSince}
	for _, edit := range r.diff(created, r.doc.Value) {
		r.stopped.Fields = appendOnce(r.stopped.Fields, r.name(edit.Field))
	}
}

func (r *reverter) takeBackDeleteOfExisting(position int, deleted objects.Content) {
	switch {
	case r.equals(deleted.Value):
	case r.Overwrite:
		r.doc = deleted
	default:
		r.stopped = &Conflict{Change: position, Cause: ExistsAgain}
	}
}

func (r *reverter) equals(other manifest.Map) bool {
	if r.doc.Value == nil || other == nil {
		return r.doc.Value == nil && other == nil
	}
	return manifest.Difference(other, r.doc.Value, r.Schema) == ""
}

// conflicts leaves out what is as it was before the oldest change. So a second run finds nothing to say about a field
// that was changed twice.
func (r *reverter) conflicts(original manifest.Map) (conflicts []Conflict) {
	if r.equals(original) {
		return nil
	}
	for _, field := range r.kept {
		asItWas := hotfix.Edit{Field: field.path, After: field.path.In(original)}
		if original != nil && asItWas.IsIn(r.doc.Value, r.Schema) {
			continue
		}
		at := slices.IndexFunc(conflicts, func(c Conflict) bool {
			return c.Change == field.change && c.Cause == field.cause
		})
		if at < 0 {
			at = len(conflicts)
			conflicts = append(conflicts, Conflict{Change: field.change, Cause: field.cause})
		}
		conflicts[at].Fields = appendOnce(conflicts[at].Fields, r.name(field.path))
	}
	if r.stopped != nil {
		conflicts = append(conflicts, *r.stopped)
	}
	return conflicts
}

func (r *reverter) name(field hotfix.Field) string {
	if r.Sensitive {
		field = field.WithoutValues()
	}
	return field.String()
}

func appendOnce(names []string, name string) []string {
	if slices.Contains(names, name) {
		return names
	}
	return append(names, name)
}
