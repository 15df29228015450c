package policy

import (
	"errors"
	"maps"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/engine/seal"
)

// errUndecodable replaces the parser's error, which may quote a value.
var errUndecodable = errors.New("its document cannot be decoded")

// sensitiveTypes are sensitive in any folder.
var sensitiveTypes = catalog.Sensitive()

// Object is an object as a check sees it. It is safe for concurrent use.
type Object struct {
	// ID has the version that the document states.
	ID manifest.ID
	// Sensitive is true if the object's values are masked. Its labels and the keys of its maps are still there.
	Sensitive bool

	written manifest.Map
	// schemas returns the schema of each version that a CustomResourceDefinition defines.
	schemas func() map[string]*manifest.Schema
}

// Read decodes an object of a folder.
func Read(o *objects.Object) (*Object, error) {
	doc, err := manifest.Decode(o.Text)
	if err != nil {
		return nil, errUndecodable
	}
	// Kustomize can copy an encrypted value into a document that is not sealed. The text is the quicker to search.
	hasCiphertext := strings.Contains(o.Text, "ENC[") && seal.HoldsCiphertext(doc)
	return NewObject(o.ID, doc, o.Sensitive || hasCiphertext), nil
}

// NewObject keeps the document, and may change it. The namespace of the identity replaces that of the document. A
// sealed document and one of a well-known sensitive type are sensitive, whatever the caller says.
func NewObject(id manifest.ID, doc manifest.Map, sensitive bool) *Object {
	stated, _ := manifest.Identify(doc)
	id.Version = stated.Version
	if metadata := mapAt(doc, "metadata"); metadata != nil && stated.Namespace != id.Namespace {
		metadata["namespace"] = id.Namespace
		if id.Namespace == "" {
			delete(metadata, "namespace")
		}
	}
	sensitive = sensitive || seal.IsSealed(doc) || sensitiveTypes.HasKind(objects.KindOf(id))
	if sensitive {
		doc, _ = seal.Mask(doc, nil)
		foldStringData(id, doc)
	}
	o := &Object{ID: id, Sensitive: sensitive, written: doc}
	if objects.IsCRD(id) {
		o.schemas = sync.OnceValue(o.readSchemas)
	}
	return o
}

// foldStringData moves the masked entries of a Secret's stringData to its data, where the API server keeps them.
func foldStringData(id manifest.ID, doc manifest.Map) {
	entries := mapAt(doc, "stringData")
	if id.Group == "" && id.Kind == "Secret" && entries != nil {
		maps.Copy(entries, mapAt(doc, "data"))
		doc["data"] = entries
		delete(doc, "stringData")
	}
}

// Written returns the document as its file states it, with its notes and without defaults. It must not be changed.
func (o *Object) Written() manifest.Map { return o.written }

// Defines returns the kind that a CustomResourceDefinition defines. It is empty for any other object.
func (o *Object) Defines() schema.GroupKind {
	if !objects.IsCRD(o.ID) {
		return schema.GroupKind{}
	}
	spec := mapAt(o.written, "spec")
	return schema.GroupKind{Group: stringAt(spec, "group"), Kind: stringAt(mapAt(spec, "names"), "kind")}
}

func (o *Object) readSchemas() map[string]*manifest.Schema {
	schemas := map[string]*manifest.Schema{}
	for _, version := range mapsAt(mapAt(o.written, "spec"), "versions") {
		schemas[stringAt(version, "name")] = manifest.NewSchema(mapAt(version, "schema", "openAPIV3Schema"))
	}
	return schemas
}
