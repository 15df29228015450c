package manifest

import "k8s.io/apimachinery/pkg/runtime"

// Schema is what a custom resource's OpenAPI schema says about defaults.
type Schema struct {
	value      any
	nullable   bool
	properties map[string]*Schema
	// members is for the items of a list, or the values of a free map.
	members *Schema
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
