package manifest

import (
	"encoding/json"
	"reflect"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
)

// The API server writes a built-in object as its Go type does: 0.5 is 500m, most zeros are gone, and a container has
// resources even if they are empty. Converting to the type and back would do the same. But that takes several times as
// long, loses the fields of a newer Kubernetes, and fails as a whole for one Flux variable.

// layout is how a Go type is written. It is nil for a type whose values stay as they are.
type layout struct {
	// fields and zero are set for a struct. Zero has the fields that are written even if they are not set.
	fields map[string]fieldLayout
	zero   Map
	// members is the layout of a list's items, or of a map's values.
	members *layout
	// The server rounds the quantities of a ResourceList up to thousandths.
	isQuantity, isRounded bool
}

type fieldLayout struct {
	*layout
	omitsBlank bool
}

// layouts returns the layouts of the types that goTypeOf returns, and of all types in them.
var layouts = sync.OnceValue(func() layoutsByType {
	all := layoutsByType{}
	for _, t := range scheme.Scheme.AllKnownTypes() {
		all.add(t)
	}
	all.add(reflect.TypeFor[apiextensionsv1.CustomResourceDefinition]())
	all.add(reflect.TypeFor[apiService]())
	all.add(reflect.TypeFor[customResource]())
	return all
})

type layoutsByType map[reflect.Type]*layout

func (all layoutsByType) add(t reflect.Type) *layout {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch {
	case all[t] != nil:
	case t == reflect.TypeFor[resource.Quantity]():
		all[t] = &layout{isQuantity: true}
	case t == reflect.TypeFor[corev1.ResourceList]():
		all[t] = &layout{members: &layout{isQuantity: true, isRounded: true}}
	case reflect.PointerTo(t).Implements(reflect.TypeFor[json.Marshaler]()):
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Map:
		all[t] = &layout{members: all.add(t.Elem())}
	case t.Kind() == reflect.Struct:
		// It is stored before its fields are read, because a type may hold itself.
		all[t] = &layout{fields: map[string]fieldLayout{}, zero: Map{}}
		all.addFields(all[t], t)
	}
	return all[t]
}

// addFields reads the tags itself. The cache of Kubernetes' converter takes seconds to fill with all types.
func (all layoutsByType) addFields(l *layout, t reflect.Type) {
	for field := range t.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		kind := field.Type.Kind()
		if name == "" && field.Anonymous && kind == reflect.Struct {
			all.addFields(l, field.Type)
		}
		if name == "" || name == "-" {
			continue
		}
		member := all.add(field.Type)
		mayBeOmitted := strings.Contains(options, "omitzero") ||
			strings.Contains(options, "omitempty") && kind != reflect.Struct
		l.fields[name] = fieldLayout{layout: member, omitsBlank: mayBeOmitted && kind != reflect.Pointer}
		switch {
		case mayBeOmitted:
		case kind == reflect.Struct && member != nil && member.zero != nil:
			l.zero[name] = member.zero
		case kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map:
			l.zero[name] = nil
		default:
			var zero any
			convertJSON(reflect.New(field.Type).Interface(), &zero)
			l.zero[name] = zero
		}
	}
}

// copy returns a deep copy of a value in the type's spelling. A value that does not fit the type stays as it is.
func (l *layout) copy(value any) any {
	if l == nil {
		return runtime.DeepCopyJSONValue(value)
	}
	switch value := value.(type) {
	case Map:
		if l.fields != nil {
			return l.copyStruct(value)
		}
		copied := make(Map, len(value))
		for key, member := range value {
			copied[key] = l.members.copy(member)
		}
		return copied
	case []any:
		copied := make([]any, len(value))
		for i, item := range value {
			copied[i] = l.members.copy(item)
		}
		return copied
	}
	if l.isQuantity {
		return l.writeQuantity(value)
	}
	return value
}

func (l *layout) copyStruct(fields Map) Map {
	if l == nil {
		return runtime.DeepCopyJSON(fields)
	}
	copied := make(Map, len(fields))
	for name, value := range fields {
		field, isKnown := l.fields[name]
		if isOmitted := isKnown && (value == nil || field.omitsBlank && isBlank(value)); !isOmitted {
			copied[name] = field.copy(value)
		}
	}
	for name, value := range l.zero {
		if copied[name] == nil {
			copied[name] = runtime.DeepCopyJSONValue(value)
		}
	}
	return copied
}

func (l *layout) writeQuantity(value any) any {
	quantity, ok := readQuantity(value)
	if !ok {
		return value
	}
	if l.isRounded {
		quantity.RoundUp(resource.Milli)
	}
	return quantity.String()
}
