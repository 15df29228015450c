package manifest

import (
	"cmp"
	"slices"
	"strings"
)

// Pair is one entry of a map.
type Pair struct {
	Key   string
	Value any
}

// Ordered is a map that Encode writes in the order given.
type Ordered []Pair

// Encode writes a Map or an Ordered as block YAML that reads the same under
// YAML 1.1 and 1.2.
//
// The YAML libraries will not do: they fold text with trailing spaces into one
// line, misquote by one version's rules, and take most of a snapshot's CPU time.
func Encode(doc any) string { return Style{MapIndent: 2}.Encode(doc) }

// EncodeForDisplay is Encode, but it quotes and escapes text with direction characters. The value is the same.
func EncodeForDisplay(doc Map) string {
	e := encoder{Style: Style{MapIndent: 2}, forDisplay: true}
	e.pairs(pairsOf(doc, ""), 0, false)
	return e.String()
}

// Style is how far a map and a list are indented below their key.
type Style struct{ MapIndent, ListIndent int }

// Encode is the package's Encode in another style. It also takes a list.
func (s Style) Encode(doc any) string {
	e := encoder{Style: s}
	e.Grow(1024)
	if list, ok := doc.([]any); ok {
		e.list(list, 0, false)
	} else {
		e.pairs(pairsOf(doc, ""), 0, false)
	}
	return e.String()
}

// encodeLive refuses what could not be read back. Indents can make a small object's text enormous.
func encodeLive(live Map) (string, error) {
	e := encoder{Style: Style{MapIndent: 2}, limit: maxSize}
	e.Grow(1024)
	e.pairs(pairsOf(live, ""), 0, false)
	switch {
	// Two levels indent by at least two, so few objects need the walk.
	case e.deepest > maxDepth/2 && tooDeep(live, 0):
		return "", errTooDeep
	case e.Len() > maxSize:
		return "", errTooLarge
	}
	return e.String(), nil
}

// Order returns a map's entries in the order that Encode writes them.
func Order(m Map) Ordered { return pairsOf(m, "") }

type encoder struct {
	Style
	strings.Builder
	// Past a limit, if there is one, the text is no longer indented, and of no use.
	limit int
	// deepest is the largest indent so far.
	deepest int
	// forDisplay keeps direction characters out of literal blocks, which have no escapes.
	forDisplay bool
}

func (e *encoder) indent(n int) {
	if e.limit > 0 && e.Len() > e.limit {
		return
	}
	for range n {
		e.WriteByte(' ')
	}
}

// pairs writes a map. With inline, its first line has been started by a dash.
func (e *encoder) pairs(pairs Ordered, indent int, inline bool) {
	e.deepest = max(e.deepest, indent)
	for i, p := range pairs {
		if i > 0 || !inline {
			e.indent(indent)
		}
		key := inlineString(p.Key)
		// YAML limits an implicit key to 1,024 characters.
		if len(key) > 1000 {
			e.WriteString("? " + key + "\n")
			e.indent(indent)
		} else {
			e.WriteString(key)
		}
		e.WriteByte(':')
		if sub := pairsOf(p.Value, p.Key); len(sub) > 0 {
			e.WriteByte('\n')
			e.pairs(sub, indent+e.MapIndent, false)
		} else if list, _ := p.Value.([]any); len(list) > 0 {
			e.WriteByte('\n')
			e.list(list, indent+e.ListIndent, false)
		} else {
			e.WriteByte(' ')
			e.leaf(p.Value, indent+2)
		}
	}
}

func (e *encoder) list(list []any, indent int, inline bool) {
	e.deepest = max(e.deepest, indent)
	for i, item := range list {
		if i > 0 || !inline {
			e.indent(indent)
		}
		e.WriteString("- ")
		if sub := pairsOf(item, ""); len(sub) > 0 {
			e.pairs(sub, indent+2, true)
		} else if nested, _ := item.([]any); len(nested) > 0 {
			e.list(nested, indent+2, true)
		} else {
			e.leaf(item, indent+2)
		}
	}
}

// pairsOf orders the entries of a map that stands under the given key. It
// returns nil for anything else.
func pairsOf(v any, under string) Ordered {
	m, ok := v.(Map)
	if !ok {
		ordered, _ := v.(Ordered)
		return ordered
	}
	pairs := make(Ordered, 0, len(m))
	for key, value := range m {
		pairs = append(pairs, Pair{key, value})
	}
	switch under {
	case "labels", "annotations", "matchLabels", "nodeSelector", "data", "stringData", "binaryData", "parameters":
		slices.SortFunc(pairs, func(a, b Pair) int { return strings.Compare(a.Key, b.Key) })
	default:
		slices.SortFunc(pairs, func(a, b Pair) int {
			return cmp.Or(keyRank[a.Key]-keyRank[b.Key], strings.Compare(a.Key, b.Key))
		})
	}
	return pairs
}

// keyRank puts some keys first and some last, as people do. The rest rank 0.
var keyRank = func() map[string]int {
	first := strings.Fields(`apiVersion apiGroup kind name generateName namespace metadata labels annotations
		type group names scope schedule serviceName replicas selector podSelector
		image imagePullPolicy command args port containerPort targetPort key operator host path
		apiGroups serviceAccountName initContainers containers requests`)
	last := strings.Fields(`template jobTemplate volumes volumeClaimTemplates schema patches`)
	rank := map[string]int{}
	for i, key := range first {
		rank[key] = i - len(first)
	}
	for i, key := range last {
		rank[key] = i + 1
	}
	return rank
}()
