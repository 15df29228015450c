package splice

import (
	"strings"
	"unicode/utf8"

	yaml "go.yaml.in/yaml/v3"
)

// source finds nodes in a text. The parser tells only where each one starts.
type source struct {
	text  string
	lines []int
}

func newSource(text string) source {
	s := source{text, []int{0}}
	for line := range strings.Lines(text) {
		s.lines = append(s.lines, s.lines[len(s.lines)-1]+len(line))
	}
	return s
}

// at is the byte at an offset, or 0 outside the text.
func (s source) at(offset int) byte {
	if offset < 0 || offset >= len(s.text) {
		return 0
	}
	return s.text[offset]
}

// start includes the node's anchor and tag.
func (s source) start(n *yaml.Node) int {
	offset := s.lines[min(n.Line, len(s.lines))-1]
	for range n.Column - 1 {
		_, size := utf8.DecodeRuneInString(s.text[offset:])
		offset += size
	}
	return offset
}

// content is where a scalar or a flow collection starts, past its anchor and tag.
func (s source) content(n *yaml.Node) int {
	offset := s.start(n)
	for s.at(offset) == '&' || s.at(offset) == '!' {
		for !strings.ContainsRune(" \t\r\n,]}\x00", rune(s.at(offset))) {
			offset++
		}
		if n.Kind == yaml.ScalarNode && n.Value == "" && n.Style&^yaml.TaggedStyle == 0 {
			break
		}
		offset = s.skip(offset, "")
	}
	return offset
}

// skip passes over space, comments and the given bytes.
func (s source) skip(offset int, also string) int {
	for offset < len(s.text) {
		if c := s.text[offset]; c == '#' {
			offset = s.lineEnd(offset)
		} else if strings.IndexByte(" \t\r\n"+also, c) >= 0 {
			offset++
		} else {
			break
		}
	}
	return offset
}

func (s source) lineStart(offset int) int { return strings.LastIndexByte(s.text[:offset], '\n') + 1 }

// lineEnd is before the line's break.
func (s source) lineEnd(offset int) int {
	if length := strings.IndexAny(s.text[offset:], "\r\n"); length >= 0 {
		return offset + length
	}
	return len(s.text)
}

// previousLineEnd is -1 on the first line.
func (s source) previousLineEnd(offset int) int {
	end := s.lineStart(offset) - 1
	if s.at(end-1) == '\r' {
		end--
	}
	return end
}

func (s source) nextLine(offset int) int {
	if length := strings.IndexByte(s.text[offset:], '\n'); length >= 0 {
		return offset + length + 1
	}
	return len(s.text)
}

func (s source) column(offset int) int { return offset - s.lineStart(offset) }

// indentation is the number of spaces from an offset on.
func (s source) indentation(offset int) int {
	return len(s.text[offset:]) - len(strings.TrimLeft(s.text[offset:], " "))
}

func (s source) startsLine(offset int) bool {
	return s.indentation(s.lineStart(offset)) >= s.column(offset)
}

// dashes returns the offset of each item's dash in a block list.
func (s source) dashes(n *yaml.Node) []int {
	offsets := make([]int, len(n.Content))
	at := s.content(n)
	for i, item := range n.Content {
		offsets[i] = s.skip(at, "")
		at = max(min(offsets[i]+1, len(s.text)), s.end(item, s.column(offsets[i])))
	}
	return offsets
}

// end is just past a node's last byte. Indent is the column of its key or dash.
func (s source) end(n *yaml.Node, indent int) int {
	switch {
	case n.Kind == yaml.AliasNode:
		return min(s.start(n)+1+len(n.Value), len(s.text))
	case n.Kind == yaml.ScalarNode:
		return s.scalarEnd(n, indent)
	case len(n.Content) == 0:
		return min(s.skip(min(s.content(n)+1, len(s.text)), "")+1, len(s.text))
	}
	last := n.Content[len(n.Content)-1]
	if isFlow(n) {
		return min(s.skip(s.end(last, indent), ",")+1, len(s.text))
	}
	if n.Kind == yaml.SequenceNode {
		return s.end(last, s.column(s.content(n)))
	}
	return s.end(last, s.column(s.start(n.Content[0])))
}

func (s source) scalarEnd(n *yaml.Node, indent int) int {
	offset := s.content(n)
	switch {
	case n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		_, end := s.block(offset, indent)
		return end
	case n.Style&(yaml.DoubleQuotedStyle|yaml.SingleQuotedStyle) != 0:
		quote := s.at(offset)
		for offset++; offset < len(s.text); offset++ {
			if c := s.text[offset]; quote == '"' && c == '\\' || quote == '\'' && c == quote && s.at(offset+1) == quote {
				offset++
			} else if c == quote {
				return offset + 1
			}
		}
		return len(s.text)
	}
	// A plain scalar is its value, but for the space between words.
	for word := range strings.FieldsSeq(n.Value) {
		if at := strings.Index(s.text[offset:], word); at >= 0 {
			offset += at + len(word)
		}
	}
	return offset
}

// blockHeader is the indicators that start at an offset, such as "|2-".
func (s source) blockHeader(offset int) string {
	return s.text[offset : len(s.text)-len(strings.TrimLeft(s.text[offset:], "|>+-123456789"))]
}

// block returns how far a block scalar's lines are indented, and where the last one ends.
func (s source) block(offset, indent int) (depth, end int) {
	header := s.blockHeader(offset)
	if at := strings.IndexAny(header, "123456789"); at >= 0 {
		depth = indent + int(header[at]-'0')
	}
	end = s.lineEnd(offset)
	for line := s.nextLine(offset); line < len(s.text); line = s.nextLine(line) {
		spaces := s.indentation(line)
		blank := line+spaces == s.lineEnd(line)
		if depth == 0 && !blank {
			depth = max(spaces, indent+1)
		}
		if !blank && spaces < depth {
			break
		}
		if !blank || depth > 0 && spaces > depth || strings.Contains(header, "+") {
			end = s.lineEnd(line)
		}
	}
	return depth, end
}
