package manifest

import (
	"maps"
	"slices"
	"strings"
)

// IsList reports whether a document is a List, or a typed one such as a ConfigMapList.
// A custom resource may have such a kind and items too, but it has a name and they have none.
func IsList(doc Map) bool {
	list, hasItems := doc["items"].([]any)
	id, named := Identify(doc)
	if !hasItems || !strings.HasSuffix(id.Kind, "List") {
		return false
	}
	return !named || slices.ContainsFunc(list, func(item any) bool {
		obj, _ := item.(Map)
		return text(child(obj, "metadata"), "name") != ""
	})
}

// Items returns the objects in a list, at any depth, or else the document itself.
// The API server leaves out the kind and version of a typed list's items, so they get the list's.
func Items(doc Map) (found []Map) {
	if doc == nil {
		return nil
	}
	if !IsList(doc) {
		return []Map{doc}
	}
	kind := strings.TrimSuffix(text(doc, "kind"), "List")
	for _, item := range items(doc, "items") {
		obj, _ := item.(Map)
		if obj != nil && kind != "" && obj["kind"] == nil && obj["apiVersion"] == nil {
			obj = maps.Clone(obj)
			obj["apiVersion"], obj["kind"] = doc["apiVersion"], kind
		}
		found = append(found, Items(obj)...)
	}
	return found
}
