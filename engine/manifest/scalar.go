package manifest

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/backflow-hub/backflow/engine/manifest/internal/plainyaml"
	"github.com/backflow-hub/backflow/internal/escape"
)

// writeLeaf writes a scalar or an empty collection, and ends the line. Further lines of a text go at indent.
func (e *encoder) writeLeaf(value any, indent int) {
	text, _ := value.(string)
	if e.canWriteBlock(text) {
		e.writeBlock(text, indent)
		return
	}
	isMultiLine := strings.Contains(strings.TrimRight(text, "\n"), "\n")
	if isMultiLine {
		e.writeQuotedLines(text, indent)
	} else {
		e.WriteString(Inline(value))
	}
	e.WriteByte('\n')
}

// Inline returns a scalar or an empty collection on one line.
func Inline(v any) string {
	switch v := v.(type) {
	case nil:
		return "null"
	case string:
		return inlineString(v)
	case float64:
		// YAML 1.1 wants a dot in every float.
		mantissa, exponent, hasExponent := strings.Cut(strconv.FormatFloat(v, 'g', -1, 64), "e")
		if !strings.Contains(mantissa, ".") {
			mantissa += ".0"
		}
		if hasExponent {
			return mantissa + "e" + exponent
		}
		return mantissa
	case Map, Ordered:
		return "{}"
	case []any:
		return "[]"
	}
	return fmt.Sprint(v)
}

func inlineString(s string) string {
	if isPlain(s) {
		return s
	}
	// Go's escapes are a subset of YAML's.
	return strconv.Quote(s)
}

// isPlain reports whether every YAML reader reads s as this string when it has no quotes. If unsure, it says no.
func isPlain(s string) bool {
	if s == "" || strings.ContainsFunc(s, isUnprintable) {
		return false
	}
	looksLikeKey := strings.Contains(s, ": ") || strings.HasSuffix(s, ":")
	if looksLikeKey || strings.Contains(s, " #") || strings.HasSuffix(s, " ") {
		return false
	}
	first := s[0]
	switch {
	case first >= '0' && first <= '9':
		// Numbers, dates and sexagesimals are made of these characters. Quantities such as 100m and 1Gi are not.
		return strings.Trim(s, "0123456789abcdefABCDEFxXoOtTzZ_.,:+- ") != ""
	case first == '-':
		flag := strings.TrimPrefix(s[1:], "-")
		return flag != "" && plainyaml.IsLetter(flag[0])
	case plainyaml.IsLetter(first):
		return !plainyaml.IsKeyword(s)
	}
	return first == '/' || first == '$' || strings.HasPrefix(s, "./") || strings.HasPrefix(s, "../")
}

func isUnprintable(r rune) bool { return !unicode.IsPrint(r) }

// canWriteBlock reports whether text has line breaks, and a literal block can hold it.
func (e *encoder) canWriteBlock(text string) bool {
	if !strings.Contains(text, "\n") || strings.TrimSpace(text) == "" || strings.ContainsFunc(text, needsEscape) {
		return false
	}
	return !e.forDisplay || escape.Text(text) == text
}

// needsEscape reports whether a character cannot be in a literal block. YAML readers turn other line breaks into \n,
// and refuse control characters.
func needsEscape(r rune) bool {
	switch r {
	case '\n', '\t':
		return false
	case '\u2028', '\u2029', '\ufeff', '\ufffe', '\uffff':
		return true
	}
	return unicode.IsControl(r)
}

// writeBlock writes text as a literal block.
func (e *encoder) writeBlock(s string, indent int) {
	e.WriteByte('|')
	// A reader takes the block's indentation from its first line, unless the header states it.
	if s[0] == ' ' || s[0] == '\t' || s[0] == '\n' {
		e.WriteByte('2')
	}
	body, endsInNewline := strings.CutSuffix(s, "\n")
	if !endsInNewline {
		e.WriteByte('-')
	} else if strings.HasSuffix(body, "\n") {
		e.WriteByte('+')
	}
	e.WriteByte('\n')
	for line := range strings.SplitSeq(body, "\n") {
		if line != "" {
			e.writeIndent(indent)
			e.WriteString(line)
		}
		e.WriteByte('\n')
	}
}

// writeQuotedLines writes text that needs escapes, such as CRLF, in quotes. Each of its lines stays on its own line.
func (e *encoder) writeQuotedLines(s string, indent int) {
	e.WriteByte('"')
	for line := range strings.Lines(s) {
		e.WriteString("\\\n")
		e.writeIndent(indent)
		if line[0] == ' ' {
			e.WriteByte('\\')
		}
		quoted := strconv.Quote(line)
		e.WriteString(quoted[1 : len(quoted)-1])
	}
	e.WriteByte('"')
}
