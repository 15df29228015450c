package revert

import (
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/internal/hotfix"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
)

// keptField is a field whose change is not taken back.
type keptField struct {
	path   hotfix.Field
	change int
	cause  Cause
}

// takeBackFields makes each of the edits that lead from the object after a change to the object before it.
func (r *reverter) takeBackFields(position int, change Change) {
	edits := r.diff(change.After.Value, change.Before.Value)
	start := r.doc.Value
	for _, edit := range edits {
		var cause Cause
		switch {
		case holdsVariable(change.Before, edit.Field) || holdsVariable(change.After, edit.Field):
			cause = HasVariable
		case edit.IsIn(r.doc.Value, r.Schema):
		case r.isKept(edit.Field, position):
			// Whoever changed the field last has the last word, even if they chose a value that it had before.
			cause = ChangedAgain
		case !r.Overwrite && wasReplacedAgain(edit, edits, start), !r.make(edit):
			cause = ChangedAgain
		}
		if cause != "" {
			r.kept = append(r.kept, keptField{path: edit.Field, change: position, cause: cause})
		}
	}
}

// make reports whether it could make an edit.
func (r *reverter) make(edit hotfix.Edit) bool {
	isUntouched := edit.Reversed().IsIn(r.doc.Value, r.Schema)
	if !isUntouched {
		if merged, ok := mergeItems(edit, r.doc.Value); ok {
			edit.After = merged
		} else if !r.Overwrite {
			return false
		}
	}
	edited := edit.AppliedTo(r.doc.Value)
	// The list item or the probe that the field was in may be gone.
	if lacksUnit(r.doc.Value, edit.Field) || !edit.IsIn(edited, r.Schema) {
		return false
	}
	r.doc.Value = edited
	return true
}

// isKept reports whether a newer change has a conflict in a field, above it or below it.
func (r *reverter) isKept(field hotfix.Field, position int) bool {
	return slices.ContainsFunc(r.kept, func(kept keptField) bool {
		return kept.change != position && (field.Within(kept.path) || kept.path.Within(field))
	})
}

// diff returns the edits between two versions. Another spelling of a value, or a stated default, is none.
func (r *reverter) diff(from, to manifest.Map) (edits []hotfix.Edit) {
	to = manifest.Update(from, to, r.Schema)
	for _, edit := range hotfix.Diff(from, to, withoutPortKeys(r.Managed)) {
		edit = widenToUnit(edit, from, to)
		if len(edits) == 0 || !slices.Equal(edits[len(edits)-1].Field, edit.Field) {
			edits = append(edits, edit)
		}
	}
	return edits
}

// withoutPortKeys lets a port be known by its name, if it has one. The API server goes by its number, so that a new
// number would be another item.
func withoutPortKeys(managed manifest.Fields) manifest.Fields {
	others := manifest.Fields{}
	for step, below := range managed {
		if step != "f:ports" {
			others[step] = withoutPortKeys(below)
		}
	}
	return others
}

// isUnit reports whether a step leads to a map that is invalid with only a part of its fields, such as a probe that
// has a period and no handler.
func isUnit(step string) bool {
	switch step {
	case "f:valueFrom", "f:postStart", "f:preStop", "f:httpGet", "f:tcpSocket", "f:exec", "f:grpc":
		return true
	}
	return strings.HasPrefix(step, "f:") && (strings.HasSuffix(step, "Probe") || strings.HasSuffix(step, "Ref"))
}

// widenToUnit makes one edit of a unit that only one of two versions has.
func widenToUnit(edit hotfix.Edit, from, to manifest.Map) hotfix.Edit {
	for i, step := range edit.Field {
		unit := edit.Field[:i+1]
		if isUnit(step) && (unit.In(from) == nil || unit.In(to) == nil) {
			return hotfix.Edit{Field: unit, Before: unit.In(from), After: unit.In(to)}
		}
	}
	return edit
}

// lacksUnit reports whether a document lacks a unit above a field.
func lacksUnit(doc manifest.Map, field hotfix.Field) bool {
	for i, step := range field[:len(field)-1] {
		if isUnit(step) && field[:i+1].In(doc) == nil {
			return true
		}
	}
	return false
}

// holdsVariable reports whether a version has a Flux variable in a field.
func holdsVariable(version objects.Content, field hotfix.Field) bool {
	if len(version.Template.Names) == 0 {
		return false
	}
	without := hotfix.Edit{Field: field}.AppliedTo(version.Value)
	return len(version.Template.Variables(without)) < len(version.Template.Variables(version.Value))
}
