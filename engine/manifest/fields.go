package manifest

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/json"
)

// Fields is a set of fields, in the shape of managedFields: "f:name" is a key,
// "k:{...}" and "v:..." are list items, and a leaf is all that lies below it.
// In a list, "f:*" is any item and "f:0" the first.
type Fields map[string]Fields

// Ignore picks fields of a kind that a folder does not follow.
type Ignore struct {
	// Group and Kind may be "*"; an empty Kind is any too.
	Group, Kind string
	// Paths are JSON pointers.
	Paths    []string
	Managers []string
}

// Ignored returns the object's fields that are left alone under the given rules.
func (o *Object) Ignored(rules []Ignore) Fields {
	fields := o.autoscaled
	for _, r := range rules {
		anyKind := r.Kind == "" || r.Kind == "*"
		anyGroup := r.Group == "*" || r.Group == "" && anyKind
		if !anyGroup && r.Group != o.Type.Group || !anyKind && !strings.EqualFold(r.Kind, o.Type.Kind) {
			continue
		}
		for _, pointer := range r.Paths {
			fields = fields.union(pointerFields(pointer))
		}
		for _, manager := range r.Managers {
			fields = fields.union(o.owned[manager])
		}
	}
	return fields
}

func pointerFields(pointer string) Fields {
	fields := Fields{}
	unescape := strings.NewReplacer("~1", "/", "~0", "~")
	for _, key := range slices.Backward(strings.Split(pointer, "/")[1:]) {
		fields = Fields{"f:" + unescape.Replace(key): fields}
	}
	return fields
}

func fieldsOf(m Map) Fields {
	fields := make(Fields, len(m))
	for key := range m {
		fields[key] = fieldsOf(child(m, key))
	}
	return fields
}

// Union returns the fields that are in either set. It changes neither.
func (f Fields) Union(other Fields) Fields { return f.union(other) }

func (f Fields) union(other Fields) Fields {
	if len(f) == 0 {
		return other
	}
	sum := maps.Clone(f)
	for key, sub := range other {
		if mine, ok := f[key]; ok && (len(mine) == 0 || len(sub) == 0) {
			sum[key] = Fields{}
		} else {
			sum[key] = mine.union(sub)
		}
	}
	return sum
}

// Restore gives the fields of obj the values that they have in from, and removes
// those that from, which may be nil, lacks.
func (f Fields) Restore(obj, from Map) {
	for step, sub := range f {
		key, ok := strings.CutPrefix(step, "f:")
		if !ok {
			continue
		}
		value, present := from[key]
		if len(sub) > 0 {
			had := !isEmpty(obj[key])
			value = sub.restore(obj[key], value)
			if present = !isEmpty(value); !present && !had {
				continue
			}
		}
		if present {
			obj[key] = value
		} else {
			delete(obj, key)
		}
	}
}

func (f Fields) restore(node, from any) any {
	fromMap, _ := from.(Map)
	fromList, _ := from.([]any)
	switch node := node.(type) {
	case Map:
		f.Restore(node, fromMap)
	case []any:
		return f.restoreItems(node, fromList)
	case nil:
		if fromMap != nil {
			return f.restore(Map{}, fromMap)
		}
		if fromList != nil {
			return f.restoreItems(nil, fromList)
		}
	}
	return node
}

func (f Fields) restoreItems(list, from []any) []any {
	steps := slices.Sorted(maps.Keys(f))
	// An item that was left out shifts the later ones in Git, where an index may
	// then point at one that is followed.
	followed := map[int]bool{}
	for i, item := range list {
		if !slices.ContainsFunc(steps, func(step string) bool { _, ok := selects(step, i, item); return ok }) {
			followed[Counterpart(from, item, i)] = true
		}
	}
	var result []any
	used := maps.Clone(followed)
items:
	for i, item := range list {
		for _, step := range steps {
			keys, ok := selects(step, i, item)
			if !ok {
				continue
			}
			at := i
			if _, isMap := item.(Map); isMap || strings.HasPrefix(step, "v:") {
				at = Counterpart(from, item, i)
			}
			var old any
			if at >= 0 && at < len(from) && (len(f[step]) > 0 || !followed[at]) {
				old, used[at] = from[at], true
			}
			if item = f[step].restoreItem(item, old, keys); item == nil {
				continue items
			}
		}
		result = append(result, item)
	}
	// An ignored item that only Git has is left alone too.
	for i, old := range from {
		if !used[i] && slices.ContainsFunc(steps, func(step string) bool {
			_, whole := f[step]["."]
			_, ok := selects(step, i, old)
			return ok && (whole || len(f[step]) == 0)
		}) {
			result = append(result, old)
		}
	}
	return result
}

// restoreItem keeps the keys that name a list item for as long as anything else
// is left of it.
func (f Fields) restoreItem(item, old any, keys Map) any {
	if len(f) == 0 {
		return old
	}
	rest := maps.Clone(f)
	for key := range keys {
		delete(rest, "f:"+key)
	}
	item = rest.restore(item, old)
	if _, whole := f["."]; whole && old == nil {
		m, _ := item.(Map)
		if !slices.ContainsFunc(slices.Collect(maps.Keys(m)), func(key string) bool { return keys[key] == nil }) {
			return nil
		}
	}
	return item
}

// selects reports whether a step means this list item, and by which keys.
func selects(step string, index int, item any) (Map, bool) {
	kind, arg, _ := strings.Cut(step, ":")
	if kind == "f" || kind == "i" {
		return nil, arg == "*" || arg == strconv.Itoa(index)
	}
	var want any
	if json.Unmarshal([]byte(arg), &want) != nil {
		return nil, false
	}
	if kind == "v" {
		return nil, reflect.DeepEqual(item, want)
	}
	keys, _ := want.(Map)
	m, _ := item.(Map)
	for key, value := range keys {
		// The default protocol was cleaned away.
		if !reflect.DeepEqual(m[key], value) && (m[key] != nil || key != "protocol") {
			return nil, false
		}
	}
	return keys, true
}
