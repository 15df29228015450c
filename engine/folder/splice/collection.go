package splice

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	yaml "go.yaml.in/yaml/v3"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// member is an entry of a map, or an item of a list.
type member struct {
	start, end int
	kept       bool
	// added are the new members that follow this one, as text.
	added []string
}

func (e *editor) mapping(n *yaml.Node, have, want manifest.Map, p place) bool {
	flow := p.flow || isFlow(n)
	members, keys := make([]member, len(n.Content)/2), make([]string, len(n.Content)/2)
	written, merge := map[string]int{}, -1
	for i := range members {
		key := n.Content[2*i]
		if keys[i] = keyName(key, have); key.Tag == "!!merge" {
			merge = i
		} else if _, members[i].kept = want[keys[i]]; members[i].kept {
			written[keys[i]] = i
		}
		members[i].start = e.start(key)
		members[i].end = max(e.end(n.Content[2*i+1], e.column(members[i].start)), e.afterColon(key))
	}
	var inherited manifest.Map
	if merge >= 0 {
		inherited, members[merge].kept = e.inherited(n.Content[2*merge+1], want)
	}
	if !flow && !slices.ContainsFunc(members, func(m member) bool { return m.kept }) {
		return false
	}

	for i, m := range members {
		if key := keys[i]; m.kept && i != merge {
			e.value(n.Content[2*i+1], have[key], want[key], place{flow, e.column(m.start), e.afterColon(n.Content[2*i]), false})
		}
	}
	// A new key follows the one before it in the usual order. A first one goes in front.
	var front []string
	added := &front
	for _, pair := range manifest.Order(want) {
		if i, ok := written[pair.Key]; ok {
			added = &members[i].added
		} else if value, ok := inherited[pair.Key]; !ok || !reflect.DeepEqual(value, pair.Value) {
			if merge >= 0 && members[merge].kept {
				// kubectl lets a merge override the keys above it.
				added = &members[slices.Max(append(slices.Collect(maps.Values(written)), merge))].added
			}
			*added = append(*added, e.entry(pair, flow, len(members) > 0 && e.at(members[0].start) == '"'))
		}
	}
	e.arrange(n, front, members, flow)
	return true
}

// keyName is a key as kubectl reads it, which for "no" is "false".
func keyName(key *yaml.Node, have manifest.Map) string {
	if _, ok := have[key.Value]; !ok && key.Style == 0 {
		read, _ := manifest.Decode(key.Value + ": 0")
		for name := range read {
			return name
		}
	}
	return key.Value
}

func (e *editor) afterColon(key *yaml.Node) int {
	end := e.end(key, 0)
	if colon := e.skip(end, ""); e.at(colon) == ':' {
		return colon + 1
	}
	return end
}

// inherited returns what a merge key brings in now, unless it brings in too much.
func (e *editor) inherited(merge *yaml.Node, want manifest.Map) (manifest.Map, bool) {
	aliases := []*yaml.Node{merge}
	if merge.Kind == yaml.SequenceNode {
		aliases = merge.Content
	}
	all := manifest.Map{}
	for _, alias := range slices.Backward(aliases) {
		entries, ok := e.anchors[alias.Alias].(manifest.Map)
		if !ok {
			return nil, false
		}
		maps.Copy(all, entries)
	}
	for key := range all {
		if _, ok := want[key]; !ok {
			return nil, false
		}
	}
	return all, true
}

func (e *editor) sequence(n *yaml.Node, have, want []any, p place) bool {
	flow := p.flow || isFlow(n)
	from := manifest.Align(have, want)
	if !flow && !slices.ContainsFunc(from, func(i int) bool { return i >= 0 }) {
		return false
	}
	members := make([]member, len(n.Content))
	var dashes []int
	if !flow {
		dashes = e.dashes(n)
	}
	for i, item := range n.Content {
		if members[i].start = e.start(item); !flow {
			members[i].start = dashes[i]
		}
		members[i].end = e.end(item, e.column(members[i].start))
	}
	var front []string
	added := &front
	for j, i := range from {
		if i >= 0 {
			members[i].kept, added = true, &members[i].added
			e.value(n.Content[i], have[i], want[j], place{flow, e.column(members[i].start), members[i].start + 1, true})
			continue
		}
		// A new item is written like the first one.
		var like yaml.Node
		if len(n.Content) > 0 {
			like = *n.Content[0]
		}
		*added = append(*added, e.item(want[j], flow, &like))
	}
	e.arrange(n, front, members, flow)
	return true
}

// arrange removes the members that are not kept, and puts in the new ones.
func (e *editor) arrange(n *yaml.Node, front []string, members []member, flow bool) {
	first := slices.IndexFunc(members, func(m member) bool { return m.kept })
	if flow {
		e.arrangeFlow(n, front, members, first)
		return
	}
	indent := strings.Repeat(" ", e.column(members[0].start))
	lines := func(texts []string) (joined string) {
		for _, text := range texts {
			joined += indented("\n"+text, indent)
		}
		return joined
	}
	// The first member may share its line with a dash, or have no line before it.
	shared := !e.startsLine(members[0].start) || e.lineStart(members[0].start) == 0
	for i, m := range members {
		end := e.lineEnd(m.end)
		switch {
		case m.kept:
			e.replace(end, end, lines(m.added))
		case i < first && shared:
			next := e.nextLine(end)
			if i+1 == first || e.skip(next, "") == next+e.indentation(next) {
				next = e.skipBlank(next)
			}
			e.replace(m.start, next, "")
		default:
			e.replace(max(0, e.previousLineEnd(m.start)), end, "")
		}
	}
	if len(front) == 0 {
		return
	}
	if at := members[first].start; shared {
		e.replace(at, at, strings.TrimPrefix(lines(front), "\n"+indent)+"\n"+indent)
		return
	}
	// Comments above a member are about that member.
	at := e.previousLineEnd(members[0].start)
	for e.lineStart(at) > 0 && strings.HasPrefix(e.text[e.lineStart(at):at], indent+"#") {
		at = e.previousLineEnd(at)
	}
	e.replace(at, at, lines(front))
}

func (e *editor) skipBlank(offset int) int {
	return len(e.text) - len(strings.TrimLeft(e.text[offset:], " \t\r\n"))
}

func (e *editor) arrangeFlow(n *yaml.Node, front []string, members []member, first int) {
	if first < 0 {
		if len(members) > 0 || len(front) > 0 {
			e.replace(e.content(n)+1, e.end(n, 0)-1, strings.Join(front, ", "))
		}
		return
	}
	separator := ", "
	if e.startsLine(members[0].start) {
		separator = fmt.Sprintf(",\n%*s", e.column(members[0].start), "")
	}
	e.replace(members[0].start, members[first].start, strings.Join(append(front, ""), separator))
	for i := first; i < len(members); i++ {
		if m := members[i]; m.kept {
			e.replace(m.end, m.end, strings.Join(append([]string{""}, m.added...), separator))
		} else if i+1 < len(members) && slices.ContainsFunc(members[i+1:], func(m member) bool { return m.kept }) {
			e.replace(m.start, members[i+1].start, "")
		} else {
			e.replace(members[i-1].end, m.end, "")
		}
	}
}
