package folder

import (
	"reflect"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/seal"
)

// Same reports whether the step from one version of an object to a later one leaves
// the folder with nothing to write.
//
// Config.Same overlooks the fields that either version ignores. That is too many here:
// whoever edits a field takes it from its field manager, so a field that was ignored
// before is followed from that very edit on.
func (f *Folder) Same(before, after *manifest.Object) bool {
	if !f.Config.Same(before, after) {
		return false
	}
	if before == nil || before.Same(after) {
		return true
	}
	ignored := after.Ignored(f.Ignore)
	if sameValue(restored(before, ignored, nil), restored(after, ignored, nil)) {
		return true
	}
	// A field that is no longer ignored has changed or gone. That matters unless Git agrees already.
	inGit := f.readableValue(after)
	everIgnored := ignored.Union(before.Ignored(f.Ignore))
	return sameValue(restored(after, ignored, inGit), restored(after, everIgnored, inGit))
}

// readableValue returns an object as the folder has it. It is nil for an encrypted
// document too, which holds no ignored field.
func (f *Folder) readableValue(obj *manifest.Object) manifest.Map {
	value, err := manifest.Decode(f.Text(f.ID(obj.Type, obj.Namespace, obj.Name)))
	if err != nil || seal.IsSealed(value) {
		return nil
	}
	return value
}

// restored returns an object with some fields as they are in from, which may be nil.
// It returns nil for an object that cannot be read back.
func restored(obj *manifest.Object, fields manifest.Fields, from manifest.Map) manifest.Map {
	value, err := manifest.Decode(obj.YAML())
	if err != nil {
		return nil
	}
	fields.LeaveAlone(value, from)
	return value
}

func sameValue(a, b manifest.Map) bool { return a != nil && reflect.DeepEqual(a, b) }
