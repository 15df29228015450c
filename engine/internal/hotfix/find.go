package hotfix

import (
	"maps"
	"slices"

	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/manifest"
)

// MayHaveFix is a quick test for Find. If it is false, Find returns nil.
func (p Policy) MayHaveFix(obj *manifest.Object) bool {
	roles := p.roles(obj)
	return p.Applier == NoApplier || roles.has(person) || roles == 0
}

// Find returns the hand edits that an object shows, or nil: the fields that a person owns, and the applier does not.
// Nobody owns a field that was removed, so such an edit is not found. Config says which fields are ignored.
func (p Policy) Find(obj *manifest.Object, config folder.Config) *Fix {
	// An applier would send this note to the cluster.
	obj = obj.WithoutWrittenAs()
	if p.Applier == NoApplier {
		return &Fix{Object: obj, Whole: true, fromSnapshot: true}
	}
	if !p.MayHaveFix(obj) {
		return nil
	}
	all := p.ownersOf(obj)
	f := finder{owners: all, object: obj}
	f.visit(nil, contentOf(obj, nil, config), all.steps())
	if len(f.edits) == 0 && p.originOf(obj) != madeByHand && obj.Err == nil {
		return nil
	}
	return &Fix{Object: obj, Edits: f.edits, Managers: f.editors.managers(), fromSnapshot: true}
}

// finder collects the values that only people own.
type finder struct {
	owners  owners
	object  *manifest.Object
	edits   []Edit
	editors owners
}

func (f *finder) visit(field Field, value any, known manifest.Fields) {
	if len(field) > 0 && !f.owners.of(field).roles().has(person) {
		return
	}
	if fields, isMap := value.(manifest.Map); isMap && len(fields) > 0 {
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			f.visit(field.child(keyStep(key)), fields[key], known[keyStep(key)])
		}
		return
	}
	list, _ := value.([]any)
	steps := namingOf(known).steps(list)
	if len(steps) == 0 {
		f.add(Edit{Field: field, After: value})
	}
	for i, step := range steps {
		item := field.child(step)
		if f.isAddedByHand(item) {
			f.add(Edit{Field: item, After: list[i], follows: steps[:i]})
		} else {
			f.visit(item, list[i], known[step])
		}
	}
}

// isAddedByHand reports whether a person owns a list item itself, and nobody else owns any of it.
func (f *finder) isAddedByHand(item Field) bool {
	return f.owners.naming(item).roles() == person && f.owners.of(item.child(".")).roles() == person
}

func (f *finder) add(edit Edit) {
	owners := f.owners.of(edit.Field)
	if edit.After == nil || owners.roles().has(applier) || pausesApplier(f.object, edit.Field) {
		return
	}
	people := owners.with(person)
	edit.evidence, edit.unix = found, people.lastWrite()
	f.edits = append(f.edits, edit)
	f.editors = append(f.editors, people...)
}
