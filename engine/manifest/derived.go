package manifest

import (
	"unique"

	"github.com/backflow-hub/backflow/engine/catalog"
)

// Derived is what comes with an object that no cluster stores, because it is derived from Helm's Secrets.
type Derived struct {
	// Secret has the metadata of the Secret that the object is derived from.
	Secret *Object
	// Record is the release's HelmReleaseRecord, and WithoutValues is the release for a target that cannot encrypt.
	// Both are set only in a HelmRelease with content.
	Record, WithoutValues *Object
	// Undecided is true if the release exists, but no revision stands for it at the moment. The object has no content
	// then, and its document must be left as it is.
	Undecided bool
}

// NewMetadata returns an Object that has a live object's metadata and no content. It does not change live.
func NewMetadata(t *catalog.Type, live Map) *Object {
	o := fromMetadata(t, live, readManagedFields(mapAt(live, "metadata")))
	o.yaml = unique.Make("")
	return o
}

// NewDerived returns the object of a derived document, which it changes. The object has no content if doc is nil. Its
// uid, resourceVersion, labels and writes are those of the Secret.
func NewDerived(t *catalog.Type, name string, doc Map, derived Derived) *Object {
	o := *derived.Secret
	o.Type, o.Name, o.Derived = t, name, &derived
	// Helm still reads a Secret that is terminating, or that a controller owns.
	o.Origin, o.Deleting = Authored, false
	if doc == nil {
		return &o
	}
	clean(t.Group, t.Kind, doc)
	encoded, err := encodeLive(doc)
	if err != nil {
		o.setUnreadable(err)
		return &o
	}
	o.yaml = unique.Make(encoded)
	return &o
}

// NewUnreadableDerived is NewDerived for a Secret from which no document can be derived. Its Err is cause.
func NewUnreadableDerived(t *catalog.Type, name string, secret *Object, cause error) *Object {
	o := NewDerived(t, name, nil, Derived{Secret: secret})
	o.setUnreadable(cause)
	return o
}

// IsUndecided reports whether the object is derived, and Derived.Undecided is true.
func (o *Object) IsUndecided() bool { return o.Derived != nil && o.Derived.Undecided }
