// Package references knows where objects name a class, an image or a host. It covers Kubernetes' own types, and
// well-known custom ones.
//
// Each function calls a Visitor for each name in a document, and stores what that returns if it differs. So a caller
// that only reads may share the document.
package references

import (
	"strings"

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
		parent, key := "", path
		if dot := strings.LastIndexByte(path, '.'); dot >= 0 {
			parent, key = path[:dot], path[dot+1:]
		}
		eachMapAt(node, parent, func(fields manifest.Map) { visitKey(fields, key, visit) })
	}
}

func eachMapAt(node any, path string, do func(manifest.Map)) {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			eachMapAt(item, path, do)
		}
	case manifest.Map:
		if path == "" {
			do(node)
			return
		}
		key, rest, _ := strings.Cut(path, ".")
		eachMapAt(node[key], rest, do)
	}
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

// eachMapInSpec calls do for each map in a document's spec, however deep. Custom types embed Kubernetes' own
// templates in places of their choice. A ConfigMap's data is no spec, so a key there is never taken for a field.
func eachMapInSpec(doc manifest.Map, do func(manifest.Map)) {
	switch kindOf(doc) {
	case "CustomResourceDefinition.apiextensions.k8s.io":
		// Its spec describes fields, and sets none.
	case "PodTemplate":
		eachMap(doc["template"], do)
	default:
		eachMap(doc["spec"], do)
	}
}

func eachMap(node any, do func(manifest.Map)) {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			eachMap(item, do)
		}
	case manifest.Map:
		do(node)
		for key, value := range node {
			// The keys of these are the user's own.
			if key != "labels" && key != "annotations" && key != "matchLabels" && key != "nodeSelector" {
				eachMap(value, do)
			}
		}
	}
}
