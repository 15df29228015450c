package folder

import (
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// patchBetween changes a strategic-merge patch, which may be nil, that turns base
// into from, so that it gives to. Where from and to agree, the patch stays as it is.
//
// The library's patches will not do: they order lists with directives that
// Kustomize does not know.
func patchBetween(id manifest.ID, patch, base, from, to manifest.Map) manifest.Map {
	var types strategicpatch.LookupPatchMeta
	if typed, err := scheme.Scheme.New(schema.GroupVersionKind{Group: id.Group, Version: id.Version, Kind: id.Kind}); err == nil {
		types, _ = strategicpatch.NewPatchMetaFromStruct(typed)
	}
	return patchMap(types, patch, base, from, to)
}

func patchMap(types strategicpatch.LookupPatchMeta, patch, base, from, to manifest.Map) manifest.Map {
	result := manifest.Map{}
	maps.Copy(result, patch)
	for _, key := range slices.AppendSeq(slices.Collect(maps.Keys(from)), maps.Keys(to)) {
		if reflect.DeepEqual(from[key], to[key]) {
			continue
		}
		value := to[key]
		baseMap, wasMap := base[key].(manifest.Map)
		if toMap, ok := value.(manifest.Map); ok && (wasMap || patch[key] != nil) {
			patchSub, _ := patch[key].(manifest.Map)
			fromMap, _ := from[key].(manifest.Map)
			var sub strategicpatch.LookupPatchMeta
			if types != nil {
				sub, _, _ = types.LookupPatchMetadataForStruct(key)
			}
			value = patchMap(sub, patchSub, baseMap, fromMap, toMap)
		} else if len(listAt(to, key)) > 0 && types != nil {
			if sub, meta, err := types.LookupPatchMetadataForSlice(key); err == nil && meta.GetPatchMergeKey() != "" {
				value = patchList(sub, meta.GetPatchMergeKey(), listAt(patch, key), listAt(base, key), listAt(from, key), listAt(to, key))
			}
		}
		m, isMap := value.(manifest.Map)
		list, isList := value.([]any)
		merged := isMap && wasMap && len(m) == 0 || isList && len(list) == 0 && len(listAt(to, key)) > 0
		if result[key] = value; merged || reflect.DeepEqual(base[key], to[key]) {
			delete(result, key)
		}
	}
	return result
}

// patchList returns no item if the list needs no patch.
func patchList(types strategicpatch.LookupPatchMeta, key string, patch, base, from, to []any) (result []any) {
	find := func(list []any, item manifest.Map) manifest.Map {
		for _, other := range list {
			if m, _ := other.(manifest.Map); m != nil && reflect.DeepEqual(m[key], item[key]) {
				return m
			}
		}
		return nil
	}
	// Kustomize knows a port by its protocol too.
	stub := func(item manifest.Map) manifest.Map {
		m := manifest.Map{key: item[key]}
		if item["protocol"] != nil {
			m["protocol"] = item["protocol"]
		}
		return m
	}
	var remaining, deletes []any
	for _, item := range base {
		m, _ := item.(manifest.Map)
		if find(to, m) != nil {
			remaining = append(remaining, m[key])
		} else {
			gone := stub(m)
			gone["$patch"], deletes = "delete", append(deletes, gone)
		}
	}
	// Kustomize puts a patch's items first. To keep the order, the patch names every
	// item up to the last one that changes or moves.
	needed := 0
	for i, item := range to {
		m, _ := item.(manifest.Map)
		entry, old := m, find(base, m)
		if old != nil || find(patch, m) != nil && find(from, m) != nil {
			current := find(from, m)
			if entry = find(patch, m); current == nil {
				entry, current = nil, old
			}
			entry = patchMap(types, entry, old, current, m)
			maps.Copy(entry, stub(m))
		}
		result = append(result, entry)
		at := slices.IndexFunc(remaining, func(name any) bool { return reflect.DeepEqual(name, m[key]) })
		if at != 0 || len(entry) > len(stub(m)) {
			needed = i + 1
		}
		if at >= 0 {
			remaining = slices.Delete(remaining, at, at+1)
		}
	}
	return slices.Concat(result[:needed], deletes)
}
