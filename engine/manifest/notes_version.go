package manifest

import (
	"slices"
	"strings"
	"unique"

	"github.com/backflow-hub/backflow/engine/catalog"
)

// WithoutWrittenAs returns the object without its WrittenAsNote, and o itself if it has none or is nil. That note can
// come and go while the object stays the same, and earlier releases did not write it.
func (o *Object) WithoutWrittenAs() *Object {
	if o == nil || !strings.Contains(o.YAML(), "\n    "+WrittenAsNote+": ") {
		return o
	}
	doc, err := Decode(o.YAML())
	if err != nil {
		return o
	}
	if note := TakeNote(doc); note.key != WrittenAsNote || note.value == "" {
		return o
	}
	plain := *o
	plain.yaml = unique.Make(Encode(doc))
	return &plain
}

// lastPrerelease returns the apiVersion of a client's last write if it is an alpha or beta version of a built-in API,
// and else "". Kubernetes removes each of those in some release.
func (m managedFields) lastPrerelease() string {
	if !slices.ContainsFunc(m, managedEntry.isPrerelease) {
		return ""
	}
	writes := slices.DeleteFunc(slices.Clone(m), func(e managedEntry) bool {
		// A restore gives its fields back to the client a moment later, and the note would come back with them.
		isClient := !IsControlPlane(e.manager) && e.manager != unknownManager && e.manager != RestoreManager
		return e.subresource != "" || !isClient || !e.ownsContent()
	})
	var last int64
	for _, write := range writes {
		last = max(last, unixTime(write.time))
	}
	writes = slices.DeleteFunc(writes, func(e managedEntry) bool { return unixTime(e.time) < last })
	for _, write := range writes {
		// Times are whole seconds. A client that used two versions in one second has moved to the stable one.
		hasMoved := func(e managedEntry) bool { return e.manager == write.manager && !e.isPrerelease() }
		if write.isPrerelease() && !slices.ContainsFunc(writes, hasMoved) {
			return write.apiVersion
		}
	}
	return ""
}

func (e managedEntry) isPrerelease() bool {
	group, version, _ := strings.Cut(e.apiVersion, "/")
	if !strings.Contains(version, "alpha") && !strings.Contains(version, "beta") {
		return false
	}
	return !IsCustom(&catalog.Type{Group: group})
}
