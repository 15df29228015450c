package seal

import (
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/backflow-hub/backflow/engine/manifest"
)

const masked = "***"

// Mask returns two versions of a sensitive object, of which either may be nil,
// fit to be shown. All that Seal would encrypt is hidden, even where the
// file has it readable, and the values that differ are marked.
func Mask(before, after manifest.Map) (manifest.Map, manifest.Map) {
	return mask(before, after, masked+" (before)"), mask(after, before, masked+" (after)")
}

func mask(obj, other manifest.Map, changed string) manifest.Map {
	if obj == nil {
		return nil
	}
	obj = runtime.DeepCopyJSON(obj)
	delete(obj, "sops")
	for _, key := range secretKeys(obj) {
		if obj[key] != nil {
			obj[key] = hide(obj[key], other[key], changed)
		}
	}
	meta, annotations := metadataOf(obj), annotationsOf(obj)
	if annotations == nil && meta["annotations"] != nil {
		// A person wrote something other than a map.
		meta["annotations"] = masked
	}
	for _, key := range secretAnnotations(obj) {
		annotations[key] = hide(annotations[key], annotationsOf(other)[key], changed)
	}
	hideCiphertext(obj)
	return obj
}

// hideCiphertext masks what is still encrypted, such as a label. It would differ in every version.
func hideCiphertext(node manifest.Map) {
	for key, value := range node {
		switch value := value.(type) {
		case manifest.Map:
			hideCiphertext(value)
		case string:
			if IsCiphertext(value) {
				node[key] = masked
			}
		}
	}
}

// HoldsCiphertext reports whether any value outside an object's metadata is one that SOPS encrypted.
func HoldsCiphertext(obj manifest.Map) bool {
	var holds func(node any) bool
	holds = func(node any) bool {
		m, _ := node.(manifest.Map)
		list, _ := node.([]any)
		text, _ := node.(string)
		return IsCiphertext(text) || slices.ContainsFunc(slices.AppendSeq(slices.Clip(list), maps.Values(m)), holds)
	}
	return slices.ContainsFunc(secretKeys(obj), func(key string) bool { return holds(obj[key]) })
}

func hide(node, other any, changed string) any {
	if m, ok := node.(manifest.Map); ok {
		others, _ := other.(manifest.Map)
		for key, value := range m {
			m[key] = hide(value, others[key], changed)
		}
		return m
	}
	// Ciphertext differs whether or not the value does.
	text, _ := node.(string)
	otherText, _ := other.(string)
	if other == nil || reflect.DeepEqual(node, other) || IsCiphertext(text) || IsCiphertext(otherText) {
		return masked
	}
	return changed
}

// Unknown returns a document that could not be decrypted as if each of its
// encrypted values were the one that another version, which may be nil, has there.
func Unknown(sealed, other manifest.Map) manifest.Map {
	sealed = runtime.DeepCopyJSON(sealed)
	delete(sealed, "sops")
	manifest.Pairs(sealed, other, func(_ string, value, known any) any {
		if text, _ := value.(string); IsCiphertext(text) && known != nil {
			return known
		}
		return value
	})
	return sealed
}
