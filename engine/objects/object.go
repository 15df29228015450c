package objects

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/manifest"
)

// Object is one object, from a folder or from a cluster.
type Object struct {
	// Document has the object's identity, with its version, and its YAML. The rest is empty for a live object.
	folder.Document
	// Sensitive is true if the object's values must be masked. Load and MarkSensitive set it.
	Sensitive bool
	// Live is set for an object from a cluster. Raw is that object as the server sent it, if that was kept.
	Live *manifest.Object
	Raw  *unstructured.Unstructured

	files FileReader
	// loaded is the result of Content, for an object that keeps it.
	loaded *Content
	// written is the result of AsWritten, once that was needed.
	written manifest.Map
	// beforeRewrite is the result of BeforeRewrite. It follows each change of namespace.
	beforeRewrite manifest.Map
}

// FromContent returns a loaded Object that no file holds. The content must be clean.
func FromContent(content manifest.Map) *Object {
	id, _ := manifest.Identify(content)
	return &Object{Document: folder.Document{ID: id, Text: manifest.Encode(content)}, loaded: &Content{Value: content}}
}

// FromDocument is FromContent for a document as a person or a chart wrote it. It does not change the document.
func FromDocument(doc manifest.Map) (*Object, error) {
	content := runtime.DeepCopyJSON(doc)
	if err := cleanDocument(content); err != nil {
		return nil, err
	}
	return FromContent(content), nil
}

// FromLive returns the Object of a live one that is already clean. It shares its YAML.
func FromLive(live *manifest.Object) *Object {
	t := live.Type
	id := manifest.ID{Group: t.Group, Version: t.Version, Kind: t.Kind, Namespace: live.Namespace, Name: live.Name}
	return &Object{Document: folder.Document{ID: id, Text: live.YAML()}, Live: live}
}

// FromRaw cleans a live object as the hub would, and also keeps it as it is. The defaults are those of a custom
// type, and may be nil. The object remembers what the field managers of the ignore rules own.
func FromRaw(
	t *catalog.Type, raw *unstructured.Unstructured, defaults *manifest.Schema, ignore []manifest.Ignore,
) *Object {
	return fromRaw(t, raw, defaults, ignore)
}

// FromRawWithManagedFields is FromRaw for an object whose Live also keeps all of its managedFields.
func FromRawWithManagedFields(
	t *catalog.Type, raw *unstructured.Unstructured, defaults *manifest.Schema, ignore []manifest.Ignore,
) *Object {
	return fromRaw(t, raw, defaults, ignore, manifest.AllManagers)
}

func fromRaw(
	t *catalog.Type, raw *unstructured.Unstructured, defaults *manifest.Schema, ignore []manifest.Ignore,
	managers ...string,
) *Object {
	for _, rule := range ignore {
		managers = append(managers, rule.Managers...)
	}
	clean := runtime.DeepCopyJSON(raw.Object)
	live := manifest.New(t, clean, managers)
	live.Schema = defaults

	o := FromLive(live)
	o.Raw = raw
	o.loaded = &Content{Value: clean}
	return o
}

// MarkAutoscaled leaves out a live object's replicas that have no owner, for a caller that has found its autoscaler.
// See manifest.Autoscalers.
func (o *Object) MarkAutoscaled() {
	o.Live = o.Live.AsAutoscaled()
	o.Text = o.Live.YAML()
	if o.loaded != nil {
		o.Live.Uncompared(nil).Restore(o.loaded.Value, nil)
	}
}

// Place is the object's kustomization, or else its file. Overlays share their base's files, so a file would not tell
// their objects apart.
func (o *Object) Place() string { return cmp.Or(o.Kustomization, o.File) }

// SetNamespace gives the object a namespace, or none.
func (o *Object) SetNamespace(namespace string) {
	o.ID.Namespace = namespace
	for _, content := range o.keptContents() {
		(&unstructured.Unstructured{Object: content}).SetNamespace(namespace)
	}
}

// keptContents returns the content of a loaded object, and that from before a rewrite.
func (o *Object) keptContents() []manifest.Map {
	switch {
	case o.loaded == nil:
		return nil
	case o.beforeRewrite == nil:
		return []manifest.Map{o.loaded.Value}
	}
	return []manifest.Map{o.loaded.Value, o.beforeRewrite}
}

// BelongsTo reports whether the object is in a namespace, or is that Namespace.
func (o *Object) BelongsTo(namespace string) bool {
	return o.ID.Namespace == namespace || IsNamespace(o.ID) && o.ID.Name == namespace
}

// CheckUnique returns an error if two documents give one object.
func CheckUnique(all []*Object) error {
	seen := make(map[manifest.ID]*Object, len(all))
	for _, o := range all {
		if first, found := seen[Key(o.ID)]; found {
			return fmt.Errorf("%s is defined twice, at %s and %s; name the folder of one cluster, or remove one",
				o.ID, first.Position, o.Position)
		}
		seen[Key(o.ID)] = o
	}
	return nil
}

// Key returns an identity without its version, since all versions of a type serve the same objects.
func Key(id manifest.ID) manifest.ID {
	id.Version = ""
	return id
}

// KeyWithoutNamespace returns the Key of a document that names the same object, but states no namespace.
func KeyWithoutNamespace(id manifest.ID) manifest.ID {
	id.Namespace = ""
	return Key(id)
}

// KindOf returns the group and kind of an identity.
func KindOf(id manifest.ID) schema.GroupKind { return schema.GroupKind{Group: id.Group, Kind: id.Kind} }

// IsNamespace reports whether an identity is that of a Namespace.
func IsNamespace(id manifest.ID) bool { return id.Group == "" && id.Kind == "Namespace" }

// IsCRD reports whether an identity is that of a CustomResourceDefinition.
func IsCRD(id manifest.ID) bool {
	return id.Group == "apiextensions.k8s.io" && id.Kind == "CustomResourceDefinition"
}
