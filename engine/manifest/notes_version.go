package manifest

import (
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/catalog"
)

// lastPrerelease returns the apiVersion of a client's last write if it is an alpha or beta version of a built-in API,
// and else "". Kubernetes removes each of those in some release.
func (m managedFields) lastPrerelease() string {
	if !slices.ContainsFunc(m, managedEntry.isPrerelease) {
		return ""
	}
	writes := slices.DeleteFunc(slices.Clone(m), func(e managedEntry) bool {
		return e.subresource != "" || IsControlPlane(e.manager) || e.manager == unknownManager || !e.ownsContent()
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
