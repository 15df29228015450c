// Package splice changes a YAML document's value, and as few of its bytes as it can.
//
// It edits the text at the parser's positions. Encoding the parsed document again
// would lose blank lines, indentation and the layout of comments.
package splice

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"strings"

	yaml "go.yaml.in/yaml/v3"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// errUnfit means that the document is written in a way that the edit did not survive.
var errUnfit = errors.New("the document cannot be edited in place")

const bom = "\ufeff"

// Apply returns the text of one document, changed so that it reads as want. The
// result is always checked by reading it again.
func Apply(text string, want manifest.Map) (result string, err error) {
	defer func() {
		// A position that is off must cost a file its style, not the hub its life.
		if recover() != nil {
			result, err = "", errUnfit
		}
	}()
	return apply(text, want)
}

func apply(text string, want manifest.Map) (string, error) {
	body, hasBOM := strings.CutPrefix(text, bom)
	have, err := manifest.Decode(body)
	if err != nil {
		return "", err
	}
	if reflect.DeepEqual(have, want) {
		return text, nil
	}
	var doc yaml.Node
	if yaml.Unmarshal([]byte(body), &doc) != nil || len(doc.Content) != 1 || doc.Content[0].Kind != yaml.MappingNode || len(want) == 0 {
		return "", errUnfit
	}
	root := doc.Content[0]
	e := &editor{source: newSource(body), anchors: map[*yaml.Node]any{}, style: styleOf(root)}
	if !e.inPlace(root, have, want, place{indent: -1}) {
		return "", errUnfit
	}
	result, ok := e.result()
	if got, err := manifest.Decode(result); !ok || err != nil || !reflect.DeepEqual(got, want) {
		return "", errUnfit
	}
	if hasBOM {
		result = bom + result
	}
	return result, nil
}

type editor struct {
	source
	style manifest.Style
	edits []edit
	// anchors holds the new value of each anchored node that is still there.
	anchors map[*yaml.Node]any
}

type edit struct {
	start, end int
	text       string
}

// place is where a value stands.
type place struct {
	flow bool
	// indent is the column of its key or dash, and after is where the colon or dash ends.
	indent, after int
	item          bool
}

func (e *editor) replace(start, end int, text string) {
	e.edits = append(e.edits, edit{start, end, text})
}

func (e *editor) result() (string, bool) {
	slices.SortStableFunc(e.edits, func(a, b edit) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	first, _, _ := strings.Cut(e.text, "\n")
	var b strings.Builder
	at := 0
	for _, edit := range e.edits {
		if edit.start < at || edit.end < edit.start || edit.end > len(e.text) {
			return "", false
		}
		if strings.HasSuffix(first, "\r") {
			edit.text = strings.ReplaceAll(edit.text, "\n", "\r\n")
		}
		b.WriteString(e.text[at:edit.start] + edit.text)
		at = edit.end
	}
	return b.String() + e.text[at:], true
}

// value makes a node read as want. Even an unchanged one is walked, since an
// alias in it may stand for an anchor that has changed.
func (e *editor) value(n *yaml.Node, have, want any, p place) {
	if n.Kind == yaml.AliasNode {
		if now, ok := e.anchors[n.Alias]; !ok || !reflect.DeepEqual(now, want) {
			e.rewrite(n, want, p)
		}
	} else if e.inPlace(n, have, want, p) {
		if n.Anchor != "" {
			e.anchors[n] = want
		}
	} else {
		e.rewrite(n, want, p)
	}
}

// inPlace reports false, with nothing changed, if the node must be written anew.
func (e *editor) inPlace(n *yaml.Node, have, want any, p place) bool {
	switch want := want.(type) {
	case manifest.Map:
		have, _ := have.(manifest.Map)
		return n.Kind == yaml.MappingNode && e.mapping(n, have, want, p)
	case []any:
		have, _ := have.([]any)
		return n.Kind == yaml.SequenceNode && len(have) == len(n.Content) && e.sequence(n, have, want, p)
	}
	return n.Kind == yaml.ScalarNode && (reflect.DeepEqual(have, want) || e.scalar(n, want, p))
}

// styleOf learns how a document indents maps and lists.
func styleOf(root *yaml.Node) manifest.Style {
	indents := map[yaml.Kind]int{}
	var learn func(*yaml.Node)
	learn = func(n *yaml.Node) {
		for i, child := range n.Content {
			_, known := indents[child.Kind]
			if n.Kind == yaml.MappingNode && i%2 == 1 && !known && len(child.Content) > 0 && !isFlow(child) && child.Anchor == "" {
				indents[child.Kind] = max(0, child.Column-n.Content[i-1].Column)
			}
			learn(child)
		}
	}
	learn(root)
	return manifest.Style{MapIndent: cmp.Or(indents[yaml.MappingNode], 2), ListIndent: indents[yaml.SequenceNode]}
}

func isFlow(n *yaml.Node) bool { return n.Style&yaml.FlowStyle != 0 }
