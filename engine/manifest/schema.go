package manifest

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"

	"github.com/backflow-hub/backflow/engine/catalog"
)

// Schema is what a custom resource's OpenAPI schema says about defaults.
type Schema struct {
	value      any
	nullable   bool
	properties map[string]*Schema
	// members is for the items of a list, or the values of a free map.
	members *Schema
}

// IsCustom reports whether only its cluster can tell a type's defaults.
func IsCustom(t *catalog.Type) bool {
	return !scheme.Scheme.IsGroupRegistered(t.Group) && t.Group != "apiextensions.k8s.io" && t.Group != "apiregistration.k8s.io"
}

// FetchSchema reads a custom type's defaults from OpenAPI, which every credential may read.
func FetchSchema(ctx context.Context, c rest.Interface, t *catalog.Type) (_ *Schema, found bool) {
	if !IsCustom(t) {
		return nil, true
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	var document struct {
		Components struct {
			Schemas map[string]Map `json:"schemas"`
		} `json:"components"`
	}
	data, err := c.Get().AbsPath("/openapi/v3/apis", t.Group, t.Version).DoRaw(ctx)
	if err != nil || json.Unmarshal(data, &document) != nil {
		return nil, false
	}
	for _, s := range document.Components.Schemas {
		for _, kind := range items(s, "x-kubernetes-group-version-kind") {
			if gvk, _ := kind.(Map); gvk["group"] == t.Group && gvk["version"] == t.Version && gvk["kind"] == t.Kind {
				return NewSchema(s), true
			}
		}
	}
	return nil, false
}

// NewSchema reads an OpenAPI schema. It returns nil for one with no default in it.
func NewSchema(openAPI Map) *Schema {
	if openAPI == nil {
		return nil
	}
	s := &Schema{value: openAPI["default"], nullable: openAPI["nullable"] == true, properties: map[string]*Schema{}}
	for key := range child(openAPI, "properties") {
		if property := NewSchema(child(openAPI, "properties", key)); property != nil {
			s.properties[key] = property
		}
	}
	if s.members = NewSchema(child(openAPI, "items")); s.members == nil {
		s.members = NewSchema(child(openAPI, "additionalProperties"))
	}
	if s.value == nil && len(s.properties) == 0 && s.members == nil {
		return nil
	}
	return s
}

// fill adds the defaults as the API server does.
func (s *Schema) fill(node any) {
	if s == nil {
		return
	}
	switch node := node.(type) {
	case Map:
		for key, property := range s.properties {
			if value, stated := node[key]; property.value != nil && value == nil && (!stated || !property.nullable) {
				node[key] = runtime.DeepCopyJSONValue(property.value)
			}
			property.fill(node[key])
		}
		for _, value := range node {
			s.members.fill(value)
		}
	case []any:
		for _, item := range node {
			s.members.fill(item)
		}
	}
}
