package describe

import (
	"maps"
	"reflect"
	"slices"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// difference is a field whose value is not the same in two versions of an object. A nil value is an absent field.
type difference struct {
	path          []field
	before, after any
}

// field is one key on the way to a value.
type field struct {
	key string
	// For a list, item is the name of the item that the path goes through, and items is the list's length.
	item  string
	items int
}

// differences compares two values. Maps are compared by key, and lists by their items' names or else by position.
func differences(path []field, before, after any) []difference {
	beforeMap, beforeIsMap := before.(manifest.Map)
	afterMap, afterIsMap := after.(manifest.Map)
	if (beforeIsMap || before == nil) && (afterIsMap || after == nil) {
		return mapDifferences(path, beforeMap, afterMap)
	}
	if reflect.DeepEqual(before, after) {
		return nil
	}
	beforeList, beforeIsList := before.([]any)
	afterList, afterIsList := after.([]any)
	if (beforeIsList || before == nil) && (afterIsList || after == nil) {
		if found := listDifferences(path, beforeList, afterList); len(found) > 0 {
			return found
		}
	}
	return []difference{{slices.Clone(path), before, after}}
}

func mapDifferences(path []field, before, after manifest.Map) (found []difference) {
	for _, key := range keysOf(before, after) {
		inner, old, next := append(path, field{key: key}), before[key], after[key]
		if (old == nil) != (next == nil) && !holdsDetails(key) {
			found = append(found, difference{slices.Clone(inner), old, next})
		} else {
			found = append(found, differences(inner, old, next)...)
		}
	}
	return found
}

// holdsDetails reports whether a field's entries are named one by one, even where the whole field comes or goes.
func holdsDetails(key string) bool {
	switch key {
	case "metadata", "labels", "annotations", "spec", "data", "binaryData",
		"env", "initContainers", "resources", "limits", "requests":
		return true
	}
	return false
}

// listDifferences returns nothing if the items cannot be paired, or if only their order differs.
func listDifferences(path []field, before, after []any) (found []difference) {
	through := func(item string) []field {
		inner := slices.Clone(path)
		inner[len(inner)-1].item, inner[len(inner)-1].items = item, max(len(before), len(after))
		return inner
	}
	beforeByName, afterByName := byName(before), byName(after)
	if len(beforeByName) == len(before) && len(afterByName) == len(after) {
		for _, name := range keysOf(beforeByName, afterByName) {
			old, next := beforeByName[name], afterByName[name]
			if old == nil || next == nil {
				found = append(found, difference{through(name), old, next})
			} else {
				found = append(found, differences(through(name), old, next)...)
			}
		}
	} else if len(before) == len(after) {
		for i := range before {
			// An item that has another name now is another item.
			if nameOf(before[i]) != nameOf(after[i]) {
				return nil
			}
			found = append(found, differences(through(nameOf(after[i])), before[i], after[i])...)
		}
	}
	return found
}

func byName(list []any) manifest.Map {
	items := manifest.Map{}
	for _, item := range list {
		if name := nameOf(item); name != "" {
			items[name] = item
		}
	}
	return items
}

func nameOf(item any) string {
	fields, _ := item.(manifest.Map)
	name, _ := fields["name"].(string)
	return name
}

func keysOf(a, b manifest.Map) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}
