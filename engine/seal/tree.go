package seal

import (
	"regexp"
	"slices"

	"github.com/getsops/sops/v3"
	yamlv2 "go.yaml.in/yaml/v2"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// branchOf orders an object for SOPS. The MAC follows the order of the encrypted
// values, so that must be the order in which Kustomize writes them.
func branchOf(obj manifest.Map, encrypted *regexp.Regexp) sops.TreeBranch {
	branch, _ := treeOf(obj).(sops.TreeBranch)
	first := []string{"apiVersion", "kind", "metadata"}
	if hasKey(obj["metadata"], encrypted) {
		first = first[:2]
	}
	rank := func(item sops.TreeItem) int {
		if at := slices.IndexFunc(first, func(key string) bool { return item.Key == key }); at >= 0 {
			return at
		}
		return len(first)
	}
	slices.SortStableFunc(branch, func(a, b sops.TreeItem) int { return rank(a) - rank(b) })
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
		branch := sops.TreeBranch{}
		for _, key := range kustomizeOrder(node) {
			branch = append(branch, sops.TreeItem{Key: key, Value: treeOf(node[key])})
		}
		return branch
	case []any:
		return mapItems(node, treeOf)
	case int64:
		return int(node)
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

func orderedOf(branch sops.TreeBranch) manifest.Ordered {
	ordered := make(manifest.Ordered, len(branch))
	for i, item := range branch {
		ordered[i].Key, _ = item.Key.(string)
		ordered[i].Value = valueOf(item.Value)
	}
	return ordered
}

func valueOf(node any) any {
	switch node := node.(type) {
	case sops.TreeBranch:
		return orderedOf(node)
	case []any:
		return mapItems(node, valueOf)
	}
	return node
}

func mapItems(list []any, fn func(any) any) []any {
	out := make([]any, len(list))
	for i, item := range list {
		out[i] = fn(item)
	}
	return out
}
