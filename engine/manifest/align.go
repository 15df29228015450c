package manifest

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
)

// mergeKey is the field that names a list item, or empty.
func mergeKey(item any) string {
	m, _ := item.(Map)
	for _, key := range []string{"mountPath", "name", "containerPort", "port", "ip"} {
		if scalar(m[key]) != nil {
			return key
		}
	}
	return ""
}

func sameItem(a, b any) bool {
	key := mergeKey(a)
	if key == "" {
		return reflect.DeepEqual(a, b)
	}
	mapA, _ := a.(Map)
	mapB, _ := b.(Map)
	return mapA[key] == mapB[key]
}

// Counterpart finds in list the item that stands for item, which is at index in
// a list of its own. It goes by merge key, else by value or position, and
// returns -1 if there is none.
func Counterpart(list []any, item any, index int) int {
	_, isMap := item.(Map)
	if unnamed := isMap && mergeKey(item) == ""; index < len(list) && (unnamed || sameItem(item, list[index])) {
		return index
	} else if unnamed {
		return -1
	}
	return slices.IndexFunc(list, func(other any) bool { return sameItem(item, other) })
}

// Align returns, for each item of to, the item of from that became it, or -1.
// The pairs are in order. Items match by merge key or value; between two matches,
// the rest are taken for edits of each other.
func Align(from, to []any) []int {
	result := slices.Repeat([]int{-1}, len(to))
	head, tail := 0, 0
	for head < min(len(from), len(to)) && sameItem(from[head], to[head]) {
		result[head] = head
		head++
	}
	for head+tail < min(len(from), len(to)) && sameItem(from[len(from)-1-tail], to[len(to)-1-tail]) {
		result[len(to)-1-tail] = len(from) - 1 - tail
		tail++
	}
	for j, i := range commonItems(from[head:len(from)-tail], to[head:len(to)-tail]) {
		result[head+j] = head + i
	}
	for i, j := 0, 0; j < len(to); {
		nextI, nextJ := len(from), len(to)
		if gap := slices.IndexFunc(result[j:], func(i int) bool { return i >= 0 }); gap >= 0 {
			nextI, nextJ = result[j+gap], j+gap
		}
		// A named item is taken for renamed only if the counts leave no other reading.
		for n := range min(nextI-i, nextJ-j) {
			if nextI-i == nextJ-j || mergeKey(from[i+n]) == "" {
				result[j+n] = i + n
			}
		}
		i, j = nextI+1, nextJ+1
	}
	return result
}

// commonItems is the longest common subsequence, as indexes of from by indexes of to.
func commonItems(from, to []any) map[int]int {
	pairs := map[int]int{}
	if len(from)*len(to) > 1<<20 {
		return pairs
	}
	width := len(to) + 1
	longest := make([]int32, (len(from)+1)*width)
	for i := len(from) - 1; i >= 0; i-- {
		for j := len(to) - 1; j >= 0; j-- {
			if longest[i*width+j] = max(longest[(i+1)*width+j], longest[i*width+j+1]); sameItem(from[i], to[j]) {
				longest[i*width+j] = longest[(i+1)*width+j+1] + 1
			}
		}
	}
	for i, j := 0, 0; i < len(from) && j < len(to); {
		switch {
		case sameItem(from[i], to[j]):
			pairs[j] = i
			i, j = i+1, j+1
		case longest[(i+1)*width+j] >= longest[i*width+j+1]:
			i++
		default:
			j++
		}
	}
	return pairs
}

// Pairs replaces each scalar in a by what fn returns for it, its path, and the
// value at the same place in b. A map's entry goes where fn returns nil.
func Pairs(a, b Map, fn func(path string, a, b any) any) { pairs("", a, b, fn) }

func pairs(path string, a, b any, fn func(string, any, any) any) any {
	switch a := a.(type) {
	case Map:
		if other, ok := b.(Map); ok {
			for _, key := range slices.Sorted(maps.Keys(a)) {
				if value := pairs(path+"."+key, a[key], other[key], fn); value != nil {
					a[key] = value
				} else if a[key] != nil {
					delete(a, key)
				}
			}
		}
	case []any:
		other, _ := b.([]any)
		for j, i := range Align(a, other) {
			if i >= 0 {
				a[i] = pairs(fmt.Sprintf("%s[%d]", path, i), a[i], other[j], fn)
			}
		}
	default:
		return fn(path[1:], a, b)
	}
	return a
}
