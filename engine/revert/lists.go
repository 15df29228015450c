package revert

import (
	"reflect"
	"slices"

	"github.com/backflow-hub/backflow/engine/internal/hotfix"
	"github.com/backflow-hub/backflow/engine/manifest"
)

// mergeItems makes an edit of a whole list, such as a Role's rules, in a document whose list has changed since. It
// knows each item by its whole value. It reports false unless the later changes are surely to other items.
//
// A list of scalars is never merged, because a container's arguments mean something only together.
func mergeItems(edit hotfix.Edit, doc manifest.Map) (merged any, ok bool) {
	from, _ := edit.Before.([]any)
	to, _ := edit.After.([]any)
	current, _ := edit.Field.In(doc).([]any)
	removed, added := itemsNotIn(from, to), itemsNotIn(to, from)
	if len(removed)+len(added) == 0 || slices.ContainsFunc(slices.Concat(from, to, current), isScalar) {
		return nil, false
	}
	newer := itemsNotIn(current, slices.Concat(from, to))
	for _, gone := range itemsNotIn(removed, current) {
		isEdited := slices.ContainsFunc(newer, func(item any) bool { return mayBeEditOf(item, gone) })
		// What is added may be this item's earlier form, which must not return after a later edit or delete.
		if isEdited && len(added) == 0 || len(itemsNotIn(added, current)) > 0 {
			return nil, false
		}
	}
	items := itemsNotIn(current, removed)
	for i, item := range to {
		if containsItem(added, item) && !containsItem(items, item) {
			items = slices.Insert(items, min(i, len(items)), item)
		}
	}
	if len(items) == 0 {
		return nil, true
	}
	return items, true
}

func isScalar(item any) bool {
	_, isMap := item.(manifest.Map)
	return !isMap
}

func containsItem(list []any, item any) bool {
	return slices.ContainsFunc(list, func(other any) bool { return reflect.DeepEqual(item, other) })
}

func itemsNotIn(list, other []any) []any {
	return slices.DeleteFunc(slices.Clone(list), func(item any) bool { return containsItem(other, item) })
}

// mayBeEditOf reports whether an item has at least half of another's entries.
func mayBeEditOf(item, other any) bool {
	entries, _ := item.(manifest.Map)
	otherEntries, _ := other.(manifest.Map)
	shared := 0
	for key, value := range otherEntries {
		if reflect.DeepEqual(entries[key], value) {
			shared++
		}
	}
	return shared >= len(otherEntries)/2
}

// wasReplacedAgain is for an edit that puts a list item back. It reports whether the item which took its place in the
// same change has been edited or has itself given way. That is how a new port number or mount path shows, and the list
// would end with both items. A new name makes another item.
func wasReplacedAgain(edit hotfix.Edit, edits []hotfix.Edit, doc manifest.Map) bool {
	key := manifest.MergeKey(edit.After)
	if edit.Before != nil || key == "" || key == "name" {
		return false
	}
	list := edit.Field[:len(edit.Field)-1]
	return slices.ContainsFunc(edits, func(other hotfix.Edit) bool {
		isRemoval := other.After == nil && len(other.Field) == len(edit.Field) && other.Field.Within(list)
		isUntouched := reflect.DeepEqual(other.Field.In(doc), other.Before)
		return isRemoval && manifest.MergeKey(other.Before) == key && !isUntouched
	})
}
