package folder

import (
	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/folder/render"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/seal"
)

// Config says how objects are written.
type Config struct {
	Layout Layout
	Ignore []manifest.Ignore
	// Namespace is the default namespace, that of documents which state none. It is empty unless
	// only one namespace is mirrored.
	Namespace string
	// Sensitive types are written by Sealer, or not at all. Folder.IsSensitive adds to them.
	Sensitive catalog.Names
	Sealer    *seal.Sealer
	// BuildTurns, if set, limits the Kustomize builds of all folders that share it.
	BuildTurns *render.Turns
	// RequiredRecipients are what Folder.LackingRecipients looks for, as seal.RecipientName spells them.
	RequiredRecipients []string
}

// ID returns the identity by which an object's document is found.
func (c Config) ID(t *catalog.Type, namespace, name string) manifest.ID {
	id := manifest.ID{Group: t.Group, Kind: t.Kind, Namespace: namespace, Name: name}
	if c.Layout.PerVersion(*t) {
		id.Version = t.Version
	}
	return id
}

func (c Config) idOf(obj *manifest.Object) manifest.ID {
	return c.ID(obj.Type, obj.Namespace, obj.Name)
}

// View returns an object without its ignored fields, and without those of another version of it,
// which may be nil.
func (c Config) View(obj, other *manifest.Object) (manifest.Map, error) {
	view, err := manifest.Decode(obj.YAML())
	if err != nil {
		return nil, err
	}
	ignored := obj.Ignored(c.Ignore)
	if other != nil {
		// Both go in one pass. In a second, a list's index would mean the item that has moved up.
		ignored = ignored.Union(other.Ignored(c.Ignore))
	}
	ignored.RestoreObject(view, nil)
	return view, nil
}
