package admissionpolicy

import (
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// path leads into a document by the keys of maps.
type path []string

// anyKey is a step that is known only when the expression runs, or is the index of a list.
const anyKey = "*"

// masked stands for each value of a sensitive object. A list is masked as a whole.
const masked = "***"

// needsMasked reports whether a use of the value at a path would see a masked one.
func needsMasked(value any, p path, u use) bool {
	fields, isMap := value.(manifest.Map)
	switch {
	case !isMap:
		return value == masked && (len(p) > 0 || u != usesPresence)
	case len(p) == 0 && u != usesValue:
		return false
	case len(p) > 0 && p[0] != anyKey:
		return needsMasked(fields[p[0]], p[1:], u)
	}
	for _, field := range fields {
		if needsMasked(field, p[min(1, len(p)):], u) {
			return true
		}
	}
	return false
}

// blamedField returns the one of an expression's paths that leads furthest into the document, and of those the longest
// and then the last. Paths that only tell which object it is come last.
func blamedField(paths []path, doc manifest.Map) string {
	var best path
	bestRank := 0
	for _, p := range paths {
		if i := slices.Index(p, anyKey); i >= 0 {
			p = p[:i]
		}
		rank := 2 + depthIn(doc, p)
		if slices.Contains([]string{"", "apiVersion", "kind", "metadata.name", "metadata.namespace"}, p.String()) {
			rank = min(1, len(p))
		}
		if rank > bestRank || rank == bestRank && len(p) >= len(best) {
			best, bestRank = p, rank
		}
	}
	return best.String()
}

func depthIn(doc manifest.Map, p path) int {
	for depth, key := range p {
		if doc[key] == nil {
			return depth
		}
		doc, _ = doc[key].(manifest.Map)
	}
	return len(p)
}

// String gives spec.replicas, or metadata.labels[example.com/team].
func (p path) String() string {
	var text strings.Builder
	for i, key := range p {
		switch {
		case strings.ContainsAny(key, "./"):
			text.WriteString("[" + key + "]")
		case i > 0:
			text.WriteString("." + key)
		default:
			text.WriteString(key)
		}
	}
	return text.String()
}
