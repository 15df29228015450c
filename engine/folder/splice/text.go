package splice

import (
	"strconv"
	"strings"
	"unicode"

	yaml "go.yaml.in/yaml/v3"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// indented adds an indent to each line but the first, unless it is empty.
func indented(text, indent string) string {
	lines := strings.Split(text, "\n")
	for i := 1; i < len(lines); i++ {
		if lines[i] != "" {
			lines[i] = indent + lines[i]
		}
	}
	return strings.Join(lines, "\n")
}

// entry writes a map's entry. With quoted, a flow one is JSON.
func (e *editor) entry(pair manifest.Pair, flow, quoted bool) string {
	if flow {
		return flowValue(pair.Key, quoted) + ": " + flowValue(pair.Value, quoted)
	}
	return strings.TrimSuffix(e.style.Encode(manifest.Ordered{pair}), "\n")
}

// item writes a list's item like another.
func (e *editor) item(value any, flow bool, like *yaml.Node) string {
	quoted := like.Style&yaml.DoubleQuotedStyle != 0 || len(like.Content) > 0 && like.Content[0].Style&yaml.DoubleQuotedStyle != 0
	text, isText := value.(string)
	switch {
	case flow:
		return flowValue(value, quoted)
	case isFlow(like) || isText && quoted && !strings.Contains(text, "\n"):
		return "- " + flowValue(value, quoted)
	}
	return strings.TrimSuffix(e.style.Encode([]any{value}), "\n")
}

func flowValue(value any, quoted bool) string {
	var members []string
	switch value := value.(type) {
	case manifest.Map:
		for _, pair := range manifest.Order(value) {
			members = append(members, flowValue(pair.Key, quoted)+": "+flowValue(pair.Value, quoted))
		}
		return "{" + strings.Join(members, ", ") + "}"
	case []any:
		for _, item := range value {
			members = append(members, flowValue(item, quoted))
		}
		return "[" + strings.Join(members, ", ") + "]"
	case string:
		if quoted || strings.ContainsAny(value, ",[]{}?") {
			return strconv.Quote(value)
		}
	}
	return manifest.Inline(value)
}

// scalar replaces a scalar in its own style, and keeps its anchor.
func (e *editor) scalar(n *yaml.Node, want any, p place) bool {
	start, end := e.content(n), e.end(n, p.indent)
	text, isText := want.(string)
	multiline := strings.Contains(text, "\n")
	switch {
	case n.Style&yaml.TaggedStyle != 0 || start == end:
		return false
	case n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		return e.blockScalar(start, want, p)
	case isText && n.Style&yaml.DoubleQuotedStyle != 0 && (!multiline || p.flow || strings.Contains(n.Value, "\n") && e.lineEnd(start) >= end):
		e.replace(start, end, strconv.Quote(text))
	case isText && n.Style&yaml.SingleQuotedStyle != 0 && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }):
		e.replace(start, end, "'"+strings.ReplaceAll(text, "'", "''")+"'")
	case p.flow:
		e.replace(start, end, flowValue(want, false))
	case multiline:
		return false
	default:
		e.replace(start, end, manifest.Inline(want))
	}
	return true
}

// blockScalar keeps the block's indentation, so that unchanged lines keep their bytes.
func (e *editor) blockScalar(start int, want any, p place) bool {
	text, _ := want.(string)
	depth, end := e.block(start, p.indent)
	header, body, _ := strings.Cut(strings.TrimPrefix(e.entry(manifest.Pair{Key: "k", Value: text}, false, false), "k: "), "\n")
	if header[0] != '|' {
		if text == "" || manifest.Inline(text) != text {
			return false
		}
		header, body = "|-", "  "+text
	}
	if strings.Contains(header, "2") || depth < p.indent+2 {
		depth = p.indent + 2
	}
	e.replace(start, start+len(e.blockHeader(start)), header)
	e.replace(e.lineEnd(start), end, indented("\n"+body, strings.Repeat(" ", depth-2)))
	return true
}

// rewrite writes a whole value anew, and keeps the comment at the end of its first line.
func (e *editor) rewrite(n *yaml.Node, want any, p place) {
	start, end := e.start(n), max(e.end(n, p.indent), p.after)
	if p.flow {
		if start == end && e.at(start-1) != ' ' {
			e.replace(start, end, " "+flowValue(want, false))
		} else {
			e.replace(start, end, flowValue(want, false))
		}
		return
	}
	text := strings.TrimPrefix(e.entry(manifest.Pair{Key: "k", Value: want}, false, false), "k:")
	if p.item {
		text = strings.TrimPrefix(e.item(want, false, &yaml.Node{}), "-")
	}
	text = indented(text, strings.Repeat(" ", p.indent))
	first, _, _ := strings.Cut(text, "\n")
	switch line := e.lineEnd(p.after); {
	case strings.HasSuffix(first, `"\`):
		// No comment can stand inside a quoted text.
		e.replace(p.after, end, text)
	case end <= line:
		e.replace(p.after, end, first)
		e.replace(line, line, text[len(first):])
	case start > line:
		e.replace(p.after, p.after, first)
		e.replace(line, e.lineEnd(end), text[len(first):])
	default:
		e.replace(p.after, e.lineEnd(end), text)
	}
}
