package objects

import (
	"errors"
	"fmt"
	"maps"
	"reflect"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
)

// RewriteObjects gives each object the content that a function makes of its own. The function must not change its
// argument. It returns that to leave the object as it is, or nil to take the object out of the folder. A live object
// whose document was taken out or renamed is not extra, since Git has it. The folder must be from Load.
func (f *Folder) RewriteObjects(rewrite func(o *Object, content manifest.Map) (manifest.Map, error)) error {
	var kept []*Object
	var gone []manifest.ID
	for _, o := range f.Objects {
		if !o.IsLoaded() {
			return fmt.Errorf("the folder %s must be loaded before it can be rewritten", f.Path)
		}
		id := o.ID
		content, err := rewrite(o, o.loaded.Value)
		if err == nil && content != nil {
			err = o.setContent(content)
			kept = append(kept, o)
		}
		if err != nil {
			return fmt.Errorf("%s: %s: %w", o.Position, id, err)
		}
		if content == nil || o.ID != id {
			gone = append(gone, id)
		}
	}
	f.Objects = kept
	if len(gone) > 0 {
		f.exclude(gone)
		// An object's kind may have changed.
		f.MarkSensitive(catalog.Sensitive())
	}
	return nil
}

// BeforeRewrite returns the content that the object had before a rewrite, or nil if none has changed it.
func (o *Object) BeforeRewrite() manifest.Map { return o.beforeRewrite }

func (o *Object) setContent(content manifest.Map) error {
	if reflect.DeepEqual(content, o.loaded.Value) {
		return nil
	}
	id, complete := manifest.Identify(content)
	if !complete {
		return errors.New("it is left without a name, a kind or an apiVersion")
	}
	if err := cleanDocument(content); err != nil {
		return err
	}
	if reflect.DeepEqual(content, o.loaded.Value) {
		return nil
	}
	if o.beforeRewrite == nil {
		o.beforeRewrite = o.loaded.Value
	}
	o.ID, o.loaded.Value = id, content
	return nil
}

// exclude makes Excludes report some more objects.
func (f *Folder) exclude(ids []manifest.ID) {
	excluded := keysOf(ids)
	if f.excluded != nil {
		maps.Copy(excluded, f.excluded())
	}
	f.excluded = func() map[manifest.ID]bool { return excluded }
}
