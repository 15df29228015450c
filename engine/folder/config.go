package folder

import (
	"reflect"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/seal"
)

// Config says how objects are written.
type Config struct {
	Layout Layout
	Ignore []manifest.Ignore
	// Namespace is that of documents which state none. It is empty unless only one is mirrored.
	Namespace string
	// Sensitive types are written by Sealer, or not at all. Folder.IsSensitive adds to them.
	Sensitive catalog.Names
	Sealer    *seal.Sealer
}

// ID is the identity by which an object's document is found.
func (c Config) ID(t *catalog.Type, namespace, name string) manifest.ID {
	id := manifest.ID{Group: t.Group, Kind: t.Kind, Namespace: namespace, Name: name}
	if c.Layout.PerVersion(*t) {
		id.Version = t.Version
	}
	return id
}

// View returns an object without its ignored fields, and without those of
// another version of it, which may be nil.
func (c Config) View(obj, other *manifest.Object) (manifest.Map, error) {
	view, err := manifest.Decode(obj.YAML())
	if err != nil {
		return nil, err
	}
	ignored := obj.Ignored(c.Ignore)
	if other != nil {
		// One pass, since a second would take a list's index for the item that has moved up.
		ignored = ignored.Union(other.Ignored(c.Ignore))
	}
	ignored.LeaveAlone(view, nil)
	return view, nil
}

// Same reports whether two versions of an object differ at most in fields that either ignores.
func (c Config) Same(a, b *manifest.Object) bool {
	if a == nil || b == nil || a.Same(b) {
		return (a == nil) == (b == nil)
	}
	if len(a.Ignored(c.Ignore)) == 0 && len(b.Ignored(c.Ignore)) == 0 {
		return false
	}
	viewA, errA := c.View(a, b)
	viewB, errB := c.View(b, a)
	return errA == nil && errB == nil && reflect.DeepEqual(viewA, viewB)
}
