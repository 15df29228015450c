package seal

import (
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/backflow-hub/backflow/engine/manifest"
)

const masked = "***"

// Mask returns two versions of a sensitive object, of which either may be nil,
// fit to be shown. The values are hidden, and those that differ are marked. So are
// annotations that differ, since one may hold a copy of an old value.
func Mask(before, after manifest.Map) (manifest.Map, manifest.Map) {
	return mask(before, after, masked+" (before)"), mask(after, before, masked+" (after)")
}

func mask(obj, other manifest.Map, changed string) manifest.Map {
	if obj == nil {
		return nil
	}
	// Without the values, there is no telling which annotation holds a copy of one.
	locked := IsSealed(obj) || HoldsCiphertext(obj)
	obj = runtime.DeepCopyJSON(Scrub(obj))
	delete(obj, "sops")
	for _, key := range secretKeys(obj) {
		if obj[key] != nil {
			obj[key] = hide(obj[key], other[key], changed)
		}
	}
	annotations, others := annotationsOf(obj), annotationsOf(other)
	for key, value := range annotations {
		if !reflect.DeepEqual(value, others[key]) || locked || key == corev1.LastAppliedConfigAnnotation {
			annotations[key] = hide(value, others[key], changed)
		}
	}
	return obj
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

func annotationsOf(obj manifest.Map) manifest.Map {
	meta, _ := obj["metadata"].(manifest.Map)
	annotations, _ := meta["annotations"].(manifest.Map)
	return annotations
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

// DropWithheld removes from a live object the annotations that the file of its
// document may have withheld.
func DropWithheld(live, doc manifest.Map, withheld int) {
	annotations, written := annotationsOf(live), annotationsOf(doc)
	harmless := annotationsOf(Scrub(live))
	absent := slices.DeleteFunc(slices.Collect(maps.Keys(annotations)), func(key string) bool { return written[key] != nil })
	for _, key := range absent {
		// Which ones they were is known only to the hub's key.
		if harmless[key] == nil || len(absent) <= withheld {
			delete(annotations, key)
		}
	}
}
