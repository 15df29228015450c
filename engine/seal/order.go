package seal

import (
	"regexp"
	"slices"

	yamlv2 "go.yaml.in/yaml/v2"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// ordered orders an object for SOPS. The MAC follows the order of the encrypted
// values, so that must be the order in which Kustomize writes them.
func ordered(obj manifest.Map, encrypted *regexp.Regexp) manifest.Ordered {
	branch, _ := treeOf(obj).(manifest.Ordered)
	first := []string{"apiVersion", "kind", "metadata"}
	if hasKey(obj["metadata"], encrypted) {
		first = first[:2]
	}
	rank := func(p manifest.Pair) int { return slices.Index(append(first[:len(first):len(first)], p.Key), p.Key) }
	slices.SortStableFunc(branch, func(a, b manifest.Pair) int { return rank(a) - rank(b) })
	return branch
}

func hasKey(node any, pattern *regexp.Regexp) bool {
	m, _ := node.(manifest.Map)
	for key, value := range m {
		if pattern.MatchString(key) || hasKey(value, pattern) {
			return true
		}
	}
	return false
}

func treeOf(node any) any {
	switch node := node.(type) {
	case manifest.Map:
		branch := manifest.Ordered{}
		for _, key := range kustomizeOrder(node) {
			branch = append(branch, manifest.Pair{Key: key, Value: treeOf(node[key])})
		}
		return branch
	case []any:
		list := make([]any, len(node))
		for i, item := range node {
			list[i] = treeOf(item)
		}
		return list
	}
	return node
}

// kustomizeOrder asks the library that Kustomize writes with, which puts key2
// before key10 and has no other way to tell its order.
func kustomizeOrder(m manifest.Map) []string {
	keys := make([]string, 0, len(m))
	index := make(map[string]int, len(m))
	for key := range m {
		index[key], keys = len(keys), append(keys, key)
	}
	if len(keys) < 2 {
		return keys
	}
	var sorted yamlv2.MapSlice
	if data, err := yamlv2.Marshal(index); err != nil || yamlv2.Unmarshal(data, &sorted) != nil || len(sorted) != len(keys) {
		return slices.Sorted(slices.Values(keys))
	}
	ordered := make([]string, len(keys))
	for i, item := range sorted {
		at, _ := item.Value.(int)
		ordered[i] = keys[at]
	}
	return ordered
}
