package render

import (
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// size is how large a value is with its aliases expanded. The counts are
// floats, since a field that is copied into itself soon overflows an integer.
type size struct {
	nodes, bytes float64
	// keyPairs is the sum of each map's and list's length squared. Kustomize searches them from the start.
	keyPairs float64
	// listItems bounds the places that a wildcard in a field path can stand for.
	listItems float64
	// references are the fields that seem to name another object, and variables the uses of $(VAR).
	references, variables float64
}

func (s size) plus(other size) size {
	return size{s.nodes + other.nodes, s.bytes + other.bytes, s.keyPairs + other.keyPairs,
		s.listItems + other.listItems, s.references + other.references, s.variables + other.variables}
}

func (s size) times(n float64) size {
	return size{s.nodes * n, s.bytes * n, s.keyPairs * n, s.listItems * n, s.references * n, s.variables * n}
}

// cost is that of reading or writing the value once.
func (s size) cost() Work {
	return Work(s.nodes)*nodeCost + Work(s.bytes)*byteCost + Work(s.keyPairs)*keyPairCost
}

func larger(a, b size) size {
	if b.cost() > a.cost() {
		return b
	}
	return a
}

func sizeOf(value any) size {
	s := size{nodes: 1}
	switch value := value.(type) {
	case manifest.Map:
		s.keyPairs = float64(len(value) * len(value))
		for key, field := range value {
			s = s.plus(sizeOf(key)).plus(sizeOf(field))
			s.references += float64(countReferences(key, field))
		}
	case []any:
		s.keyPairs, s.listItems = float64(len(value)*len(value)), float64(len(value))
		for _, item := range value {
			s = s.plus(sizeOf(item))
		}
	case string:
		s.bytes, s.variables = float64(len(value)), float64(strings.Count(value, "$("))
	}
	return s
}

// countReferences goes by the way that Kubernetes names such fields. Kustomize looks for each among all objects.
func countReferences(key string, field any) int {
	switch field := field.(type) {
	case string:
		if strings.HasSuffix(key, "Name") {
			return 1
		}
	case manifest.Map:
		_, named := field["name"].(string)
		if named && (strings.HasSuffix(key, "Ref") || slices.Contains([]string{"configMap", "secret", "service"}, key)) {
			return 1
		}
	case []any:
		if slices.Contains([]string{"subjects", "imagePullSecrets", "resourceNames"}, key) {
			return len(field)
		}
	}
	return 0
}
