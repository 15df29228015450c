package references

import (
	"strconv"
	"strings"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// Path leads to a field. One that a callback gets is valid only during the call, since few are ever printed.
type Path []step

// step is a key of a map or, if the key is empty, an item of a list.
type step struct {
	key   string
	index int
	item  any
}

// pathCapacity is enough for the fields of a Pod's template, so that a walk allocates once.
const pathCapacity = 16

// String returns a text such as "spec.containers[name=api].envFrom[0]". An item that has no name has its index.
func (p Path) String() string {
	var text strings.Builder
	for _, s := range p {
		item, _ := s.item.(manifest.Map)
		switch name, _ := item["name"].(string); {
		case s.key != "":
			text.WriteString(".")
			text.WriteString(s.key)
		case name != "":
			text.WriteString("[name=" + name + "]")
		default:
			text.WriteString("[" + strconv.Itoa(s.index) + "]")
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

// HasIndex reports whether the path changes when a list is reordered.
func (p Path) HasIndex() bool {
	for _, s := range p {
		item, _ := s.item.(manifest.Map)
		if name, _ := item["name"].(string); s.key == "" && name == "" {
			return true
		}
	}
	return false
}

func newPath() Path { return make(Path, 0, pathCapacity) }

func (p Path) with(key string) Path { return append(p, step{key: key}) }

// walk calls do for each map at a dotted path below a node that p leads to. It goes through the lists on the way.
func (p Path) walk(node any, path string, do func(at Path, fields manifest.Map)) {
	switch node := node.(type) {
	case []any:
		for i, item := range node {
			append(p, step{index: i, item: item}).walk(item, path, do)
		}
	case manifest.Map:
		if path == "" {
			do(p, node)
			return
		}
		if key, rest, _ := strings.Cut(path, "."); node[key] != nil {
			p.with(key).walk(node[key], rest, do)
		}
	}
}

// walkAll calls do for each map in a node that p leads to, however deep.
func (p Path) walkAll(node any, do func(at Path, fields manifest.Map)) {
	p.walk(node, "", func(at Path, fields manifest.Map) {
		do(at, fields)
		for key, value := range fields {
			// The keys of these are the user's own.
			if key != "" && key != "labels" && key != "annotations" && key != "matchLabels" && key != "nodeSelector" {
				at.with(key).walkAll(value, do)
			}
		}
	})
}

// splitPath cuts the last key off a dotted path.
func splitPath(path string) (parent, key string) {
	if dot := strings.LastIndexByte(path, '.'); dot >= 0 {
		return path[:dot], path[dot+1:]
	}
	return "", path
}
