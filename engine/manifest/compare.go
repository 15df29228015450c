package manifest

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
)

// Difference names the first field in which two documents would give different
// objects, or is empty. The schema, of a custom resource, may be nil.
func Difference(a, b Map, s *Schema) string {
	a, b = normalize(a, b, s)
	return firstDifference("", a, b)
}

// Update returns a document changed as little as it takes to give the live
// object. It keeps the document's spellings and the defaults that it states.
func Update(doc, live Map, s *Schema) Map {
	from, to := normalize(doc, live, s)
	if reflect.DeepEqual(from, to) {
		return doc
	}
	for _, strict := range []bool{false, true} {
		updated, _ := rebaser{strict}.node(doc, from, to, live).(Map)
		if Difference(updated, live, s) == "" {
			return updated
		}
	}
	return live
}

// Rebase makes to doc the changes that lead from one version of it to another.
func Rebase(doc, from, to Map) Map {
	result, _ := rebaser{}.node(doc, from, to, to).(Map)
	return result
}

// normalize returns two documents as the server would hold them, and cleaned.
func normalize(a, b Map, s *Schema) (Map, Map) {
	id, _ := Identify(b)
	a, b = runtime.DeepCopyJSON(a), runtime.DeepCopyJSON(b)
	for _, doc := range []Map{a, b} {
		s.fill(doc)
		clean(id.Group, id.Kind, doc)
		fillWritten(id.Group, id.Kind, doc)
	}
	typedA, okA := throughType(id, a)
	typedB, okB := throughType(id, b)
	if okA && okB {
		return typedA, typedB
	}
	return a, b
}

// throughType passes a built-in kind through its Go type, which spells quantities
// one way and drops empty values. It fails rather than drop a field that it does not know.
func throughType(id ID, doc Map) (Map, bool) {
	typed, err := scheme.Scheme.New(schema.GroupVersionKind{Group: id.Group, Version: id.Version, Kind: id.Kind})
	if err != nil || runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(doc, typed, true) != nil {
		return nil, false
	}
	result, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	clean(id.Group, id.Kind, result)
	return result, err == nil
}

func firstDifference(path string, a, b any) string {
	mapA, okA := a.(Map)
	mapB, okB := b.(Map)
	listA, _ := a.([]any)
	listB, _ := b.([]any)
	switch {
	case reflect.DeepEqual(a, b):
		return ""
	case okA && (okB || b == nil) || okB && a == nil:
		for _, key := range slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(mapA)), maps.Keys(mapB)))) {
			if found := firstDifference(path+"."+key, mapA[key], mapB[key]); found != "" {
				return found
			}
		}
	case len(listA) == len(listB):
		for i := range listA {
			if found := firstDifference(fmt.Sprintf("%s[%d]", path, i), listA[i], listB[i]); found != "" {
				return found
			}
		}
	}
	if path == "" {
		return "."
	}
	return path[1:]
}

// rebaser applies the difference between from and to. New values are taken from
// spelled, which is to as it should be written.
type rebaser struct {
	// strict drops, from each map that changes, the values that neither version
	// has: a default stated there may be one no more.
	strict bool
}

func (r rebaser) node(doc, from, to, spelled any) any {
	if reflect.DeepEqual(from, to) {
		return doc
	}
	docMap, isMap := doc.(Map)
	fromMap, _ := from.(Map)
	if toMap, ok := to.(Map); ok && (isMap || doc == nil && fromMap != nil) {
		spelledMap, _ := spelled.(Map)
		return r.entries(docMap, fromMap, toMap, spelledMap)
	}
	docList, _ := doc.([]any)
	fromList, _ := from.([]any)
	toList, _ := to.([]any)
	if spelledList, _ := spelled.([]any); len(docList) > 0 && len(toList) > 0 && len(toList) == len(spelledList) {
		return r.items(docList, fromList, toList, spelledList)
	}
	return spelled
}

func (r rebaser) entries(doc, from, to, spelled Map) Map {
	result := Map{}
	for key, value := range doc {
		_, was := from[key]
		_, is := to[key]
		if is || !was && (!r.strict || scalar(value) == nil) {
			result[key] = value
		}
	}
	for key, value := range to {
		if old, was := from[key]; was && reflect.DeepEqual(old, value) {
			continue
		}
		if written, ok := spelled[key]; ok {
			result[key] = r.node(doc[key], from[key], value, written)
		} else {
			delete(result, key)
		}
		if _, stated := doc[key]; !stated && isEmpty(result[key]) && !isEmpty(spelled[key]) {
			delete(result, key)
		}
	}
	return result
}

func (r rebaser) items(doc, from, to, spelled []any) []any {
	// inDoc is where each item of from is in doc, if it is there. A patch may have reordered them.
	inDoc, result := Align(doc, from), []any{}
	for i, item := range from {
		if inDoc[i] < 0 && mergeKey(item) != "" {
			inDoc[i] = Counterpart(doc, item, i)
		}
	}
	for j, i := range Align(from, to) {
		if i >= 0 && inDoc[i] >= 0 {
			result = append(result, r.node(doc[inDoc[i]], from[i], to[j], spelled[j]))
		} else if i < 0 || !reflect.DeepEqual(from[i], to[j]) {
			result = append(result, spelled[j])
		}
	}
	return result
}
