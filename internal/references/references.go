// Package references knows where objects name a class, an image, a host or another object. It covers Kubernetes' own
// types, and well-known custom ones.
//
// A function that takes a Visitor calls it for each name in a document, and stores what that returns if it differs. So
// a caller that only reads may share the document.
package references

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// Visitor is given a name, and returns the one that takes its place.
type Visitor func(name string) string

// kindOf returns a text such as "Ingress.networking.k8s.io".
func kindOf(doc manifest.Map) string {
	id, _ := manifest.Identify(doc)
	return schema.GroupKind{Group: id.Group, Kind: id.Kind}.String()
}

// visitPaths visits the strings at some dotted paths. It goes through the lists on the way, and at the end.
func visitPaths(node any, visit Visitor, paths ...string) {
	for _, path := range paths {
		parent, key := splitPath(path)
		eachMapAt(node, parent, func(fields manifest.Map) { visitKey(fields, key, visit) })
	}
}

func eachMapAt(node any, path string, do func(manifest.Map)) {
	Path(nil).walk(node, path, func(_ Path, fields manifest.Map) { do(fields) })
}

// visitKey visits the string, or the list of strings, under a key.
func visitKey(fields manifest.Map, key string, visit Visitor) {
	if replacement, differs := visitValue(fields[key], visit); differs {
		fields[key] = replacement
	}
	items, _ := fields[key].([]any)
	for i, item := range items {
		if replacement, differs := visitValue(item, visit); differs {
			items[i] = replacement
		}
	}
}

func visitValue(value any, visit Visitor) (replacement string, differs bool) {
	name, _ := value.(string)
	if name == "" {
		return "", false
	}
	replacement = visit(name)
	return replacement, replacement != name
}

func visitAnnotations(holder manifest.Map, visit Visitor, keys ...string) {
	eachMapAt(holder, "metadata.annotations", func(annotations manifest.Map) {
		for _, key := range keys {
			visitKey(annotations, key, visit)
		}
	})
}

func eachMapInSpec(doc manifest.Map, do func(manifest.Map)) {
	walkSpec(doc, func(_ Path, fields manifest.Map) { do(fields) })
}

// walkSpec calls do for each map in a document's spec, however deep. Custom types embed Kubernetes' own templates in
// places of their choice. A ConfigMap's data is no spec, so a key there is never taken for a field.
func walkSpec(doc manifest.Map, do func(Path, manifest.Map)) {
	switch kindOf(doc) {
	case "CustomResourceDefinition.apiextensions.k8s.io":
		// Its spec describes fields, and sets none.
	case "PodTemplate":
		newPath().with("template").walkAll(doc["template"], do)
	default:
		newPath().with("spec").walkAll(doc["spec"], do)
	}
}
