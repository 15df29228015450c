package policy

import "github.com/backflow-hub/backflow/engine/manifest"

// mapAt returns the map at a path of keys, or nil.
func mapAt(m manifest.Map, keys ...string) manifest.Map {
	for _, key := range keys {
		m, _ = m[key].(manifest.Map)
	}
	return m
}

// mapsAt returns the maps in the list under a key.
func mapsAt(m manifest.Map, key string) (maps []manifest.Map) {
	items, _ := m[key].([]any)
	for _, item := range items {
		if fields, isMap := item.(manifest.Map); isMap {
			maps = append(maps, fields)
		}
	}
	return maps
}

// stringAt returns the string under a key, or "".
func stringAt(m manifest.Map, key string) string {
	text, _ := m[key].(string)
	return text
}
