package manifest

import (
	"encoding/base64"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/kubernetes/scheme"
)

// The API server reads a built-in object into a Go type, and so forgets how it was spelled: 0.5 and 500m are one
// quantity, and most fields are the same whether they are zero, null or missing. This file follows the same types.
// It does not convert to them, because one field of a newer Kubernetes would make the whole conversion fail.

// customResource is what the API server knows about an object of any other kind.
type customResource struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
}

// apiService has the fields of an APIService that may be zero. The real type would need a module of its own.
type apiService struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		Service               *apiextensionsv1.ServiceReference `json:"service,omitempty"`
		Group                 string                            `json:"group,omitempty"`
		InsecureSkipTLSVerify bool                              `json:"insecureSkipTLSVerify,omitempty"`
		CABundle              []byte                            `json:"caBundle,omitempty"`
	} `json:"spec"`
}

// goTypeOf returns the Go type of a kind, and whether the kind is built in.
func goTypeOf(id ID) (_ reflect.Type, builtIn bool) {
	switch id.Group + "/" + id.Kind {
	case "apiextensions.k8s.io/CustomResourceDefinition":
		return reflect.TypeFor[apiextensionsv1.CustomResourceDefinition](), true
	case "apiregistration.k8s.io/APIService":
		return reflect.TypeFor[apiService](), true
	}
	typed, err := scheme.Scheme.New(schema.GroupVersionKind{Group: id.Group, Version: id.Version, Kind: id.Kind})
	if err != nil {
		return reflect.TypeFor[customResource](), false
	}
	return reflect.TypeOf(typed).Elem(), true
}

// speller gives one spelling to all the values that the API server reads as the same. The result is only for comparing.
// It holds the fields of each struct type that it has met, by their names in JSON.
type speller map[reflect.Type]map[string]reflect.Type

// respell returns a value of a Go type in its one spelling. It changes maps and lists in place. A value that does not
// fit the type stays as it is, and so does a field that the type lacks.
func (s speller) respell(value any, t reflect.Type) any {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch value := value.(type) {
	case Map:
		s.respellMap(value, t)
		return value
	case []any:
		if t.Kind() == reflect.Slice {
			for i := range value {
				value[i] = s.respell(value[i], t.Elem())
			}
		}
		return value
	}
	return respellScalar(value, t)
}

func (s speller) respellMap(m Map, t reflect.Type) {
	switch t {
	case reflect.TypeFor[corev1.ResourceList]():
		for name, value := range m {
			if quantity, ok := readQuantity(value); ok {
				quantity.RoundUp(resource.Milli)
				m[name] = spellQuantity(quantity)
			}
		}
		return
	case reflect.TypeFor[apiextensionsv1.JSONSchemaPropsOrArray](),
		reflect.TypeFor[apiextensionsv1.JSONSchemaPropsOrBool]():
		t = reflect.TypeFor[apiextensionsv1.JSONSchemaProps]()
	}
	switch t.Kind() {
	case reflect.Map:
		for key, value := range m {
			m[key] = s.respell(value, t.Elem())
		}
	case reflect.Struct:
		s.respellFields(m, s.fieldsOf(t))
	}
}

func (s speller) respellFields(m Map, fields map[string]reflect.Type) {
	for name, value := range m {
		field, known := fields[name]
		if !known {
			continue
		}
		if value != nil {
			value = s.respell(value, field)
		}
		// Only a pointer can tell a zero from a missing value.
		if value == nil || field.Kind() != reflect.Pointer && isZero(value, field) {
			delete(m, name)
		} else {
			m[name] = value
		}
	}
}

func (s speller) fieldsOf(t reflect.Type) map[string]reflect.Type {
	if fields, met := s[t]; met {
		return fields
	}
	fields := make(map[string]reflect.Type, t.NumField())
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case name == "" && field.Anonymous && field.Type.Kind() == reflect.Struct:
			maps.Copy(fields, s.fieldsOf(field.Type))
		case name != "" && name != "-":
			fields[name] = field.Type
		}
	}
	s[t] = fields
	return fields
}

// isZero reports whether a respelled value is the zero of its type.
func isZero(value any, t reflect.Type) bool {
	if t == reflect.TypeFor[resource.Quantity]() {
		return value == "0"
	}
	return isBlank(value)
}

// isBlank reports whether a value is null, empty, 0 or false.
func isBlank(value any) bool {
	return isEmpty(value) || value == "" || value == int64(0) || value == false
}

func respellScalar(value any, t reflect.Type) any {
	switch t {
	case reflect.TypeFor[resource.Quantity]():
		if quantity, ok := readQuantity(value); ok {
			return spellQuantity(quantity)
		}
	case reflect.TypeFor[[]byte]():
		// Base64 may have line breaks.
		text, isText := value.(string)
		data, err := base64.StdEncoding.DecodeString(text)
		if err == nil && (isText || value == nil) {
			return base64.StdEncoding.EncodeToString(data)
		}
	case reflect.TypeFor[metav1.Time](), reflect.TypeFor[metav1.MicroTime]():
		return convertThrough(value, t)
	}
	if value == nil {
		// A null in a list or a map is the zero of its type.
		switch t.Kind() {
		case reflect.String:
			return ""
		case reflect.Int32, reflect.Int64:
			return int64(0)
		case reflect.Struct:
			return Map{}
		}
	}
	return value
}

// convertThrough returns a value as a Go type writes it, or as it is if the type cannot read it.
func convertThrough(value any, t reflect.Type) any {
	typed := reflect.New(t).Interface()
	if !convertJSON(value, typed) {
		return value
	}
	var written any
	convertJSON(typed, &written)
	return written
}

// convertJSON writes from as JSON, and reports whether that could be read into the pointer to.
func convertJSON(from, to any) bool {
	data, err := json.Marshal(from)
	return err == nil && json.Unmarshal(data, to) == nil
}

// Parsing a quantity takes time and memory in proportion to its digits, and 1e-999999999 has a billion.
const maxQuantityLength = 100

var hugeExponent = regexp.MustCompile(`[eE][-+]?\d{4}`)

// readQuantity accepts a string or a number. Null is zero.
func readQuantity(value any) (quantity resource.Quantity, ok bool) {
	if text, _ := value.(string); len(text) > maxQuantityLength || hugeExponent.MatchString(text) {
		return quantity, false
	}
	ok = convertJSON(value, &quantity)
	return quantity, ok
}

// spellQuantity goes by the amount alone. Quantity.String would tell 1Ki from 1024.
func spellQuantity(quantity resource.Quantity) string {
	if quantity.IsZero() {
		return "0"
	}
	digits, exponent := quantity.AsCanonicalBytes(nil)
	return fmt.Sprintf("%se%d", digits, exponent)
}

// dropUnmatchedNulls removes each null from doc whose key other lacks. A null in a map such as the labels has two
// meanings: the server stores an empty value, but kubectl apply leaves the key out.
func dropUnmatchedNulls(doc, other any) {
	switch doc := doc.(type) {
	case Map:
		otherMap, _ := other.(Map)
		for key, value := range doc {
			otherValue, inOther := otherMap[key]
			if value == nil && !inOther {
				delete(doc, key)
			}
			dropUnmatchedNulls(value, otherValue)
		}
	case []any:
		otherList, _ := other.([]any)
		for i := range min(len(doc), len(otherList)) {
			dropUnmatchedNulls(doc[i], otherList[i])
		}
	}
}
