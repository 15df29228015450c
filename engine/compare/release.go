package compare

import (
	"maps"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// withRevisionOf returns a Helm release with the revision numbers of another. Each cluster counts its own revisions, so
// those are no difference between two folders. Neither document is changed.
func withRevisionOf(other, release manifest.Map) manifest.Map {
	spec, hasSpec := release["spec"].(manifest.Map)
	if !hasSpec {
		return release
	}
	otherSpec, _ := other["spec"].(manifest.Map)
	release, spec = maps.Clone(release), maps.Clone(spec)
	release["spec"] = spec
	for _, field := range []string{"revision", "rollbackTo"} {
		delete(spec, field)
		if number, isSet := otherSpec[field]; isSet {
			spec[field] = number
		}
	}
	return release
}
