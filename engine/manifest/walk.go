package manifest

import "strings"

// child returns the map at a path of keys, or nil.
func child(m Map, keys ...string) Map {
	for _, key := range keys {
		m, _ = m[key].(Map)
	}
	return m
}

func text(m Map, key string) string {
	s, _ := m[key].(string)
	return s
}

func items(m Map, key string) []any {
	list, _ := m[key].([]any)
	return list
}

// visit calls fn for each map at a dotted path, going through lists on the way.
func visit(node any, path string, fn func(Map)) {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			visit(item, path, fn)
		}
	case Map:
		if key, rest, _ := strings.Cut(path, "."); path != "" {
			visit(node[key], rest, fn)
		} else if node != nil {
			fn(node)
		}
	}
}

func drop(m Map, keys ...string) {
	for _, key := range keys {
		delete(m, key)
	}
}

// dropEmpty removes those of the keys that hold null, {} or [].
func dropEmpty(m Map, keys ...string) {
	for _, key := range keys {
		if isEmpty(m[key]) {
			delete(m, key)
		}
	}
}

func isEmpty(v any) bool {
	switch v := v.(type) {
	case Map:
		return len(v) == 0
	case []any:
		return len(v) == 0
	}
	return v == nil
}

// dropItems removes items from a list, and the list with its last item.
func dropItems(m Map, key string, unwanted func(item any) bool) {
	var kept []any
	for _, item := range items(m, key) {
		if !unwanted(item) {
			kept = append(kept, item)
		}
	}
	if len(kept) == 0 {
		delete(m, key)
		return
	}
	m[key] = kept
}
