// Package plainyaml decodes the plain block YAML that a mirror writes, and refuses everything else.
//
// It exists for speed, since an index of a history decodes every version of every object. The YAML library takes about
// ten times as long (BenchmarkDecode), and its caller leaves all other documents to it. A fuzz test holds the two
// to the same results.
package plainyaml

import "strings"

const (
	maxDepth = 32
	// maxKeyLength is below the library's own limit.
	maxKeyLength = 512
)

// Decode returns what decoding the document to JSON, and that with whole numbers as int64, would give. It reports false
// for a document that is no map, or that has comments, anchors, escapes, folded lines, flow style or other than ASCII.
func Decode(doc string) (map[string]any, bool) {
	for i := range len(doc) {
		if c := doc[i]; c > '~' || c < ' ' && c != '\n' {
			return nil, false
		}
	}
	if !strings.HasSuffix(doc, "\n") {
		return nil, false
	}
	d := decoder{rest: strings.TrimPrefix(doc, "---\n")}
	d.advance()
	value := d.mapping(0, 0)
	if d.refused || d.indent != end || len(value) == 0 {
		return nil, false
	}
	return value, true
}

// end is the indent after the last line, and after a refusal.
const end = -1

type decoder struct {
	// line is the current one, without its indent. rest is what follows it.
	line, rest string
	indent     int
	refused    bool
}

func (d *decoder) advance() {
	if d.rest == "" {
		d.line, d.indent = "", end
		return
	}
	var line string
	line, d.rest, _ = strings.Cut(d.rest, "\n")
	d.line = strings.TrimLeft(line, " ")
	d.indent = len(line) - len(d.line)
}

func (d *decoder) refuse() { *d = decoder{indent: end, refused: true} }

// mapping ends at a line with another indent. If that fits no outer level either, Decode finds it left over.
func (d *decoder) mapping(indent, depth int) map[string]any {
	fields := map[string]any{}
	for d.indent == indent {
		key, text, ok := cutKey(d.line)
		if _, repeated := fields[key]; !ok || repeated || depth > maxDepth {
			d.refuse()
			break
		}
		// A value that is kept must not keep the whole document in memory.
		key = strings.Clone(key)
		if text != "" {
			fields[key] = d.scalar(text, indent)
			continue
		}
		d.advance()
		switch {
		case d.indent >= indent && strings.HasPrefix(d.line, "- "):
			fields[key] = d.sequence(d.indent, depth+1)
		case d.indent > indent:
			fields[key] = d.mapping(d.indent, depth+1)
		default:
			fields[key] = nil
		}
	}
	return fields
}

func (d *decoder) sequence(indent, depth int) (items []any) {
	for d.indent == indent && strings.HasPrefix(d.line, "- ") {
		text := d.line[len("- "):]
		if _, _, isMap := cutKey(text); isMap {
			d.line, d.indent = text, indent+len("- ")
			items = append(items, d.mapping(d.indent, depth+1))
		} else {
			items = append(items, d.scalar(text, indent))
		}
	}
	return items
}

// cutKey splits "key: text" or "key:".
func cutKey(line string) (key, text string, ok bool) {
	key, text, ok = strings.Cut(line, ": ")
	if !ok {
		key, ok = strings.CutSuffix(line, ":")
	}
	return key, text, ok && len(key) <= maxKeyLength && isPlainString(key) && key[0] != '-'
}

// scalar takes the rest of the current line, which is in a map or a list at an indent.
func (d *decoder) scalar(text string, indent int) any {
	if text == "|" || text == "|-" {
		return d.literal(indent, text == "|")
	}
	value, ok := scalarOf(text)
	if !ok {
		d.refuse()
	}
	d.advance()
	return value
}

// literal reads the lines of a block of text.
func (d *decoder) literal(outerIndent int, keepsLineEnd bool) string {
	d.advance()
	indent := d.indent
	if indent <= outerIndent || d.line == "" {
		d.refuse()
		return ""
	}
	var text strings.Builder
	for ; d.indent >= indent || d.indent == 0 && d.line == ""; d.advance() {
		if d.line == "" && d.indent > 0 {
			d.refuse()
			return ""
		}
		text.WriteString(strings.Repeat(" ", max(0, d.indent-indent)))
		text.WriteString(d.line)
		text.WriteByte('\n')
	}
	trimmed := strings.TrimRight(text.String(), "\n")
	if keepsLineEnd {
		return text.String()[:len(trimmed)+1]
	}
	return trimmed
}
