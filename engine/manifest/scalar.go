package manifest

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/backflow-hub/backflow/internal/escape"
)

// leaf writes a scalar or an empty collection, and ends the line. Further lines
// of a text go at indent.
func (e *encoder) leaf(v any, indent int) {
	s, _ := v.(string)
	asBlock := fitsBlock(s) && (!e.forDisplay || escape.Text(s) == s)
	switch {
	case !strings.Contains(strings.TrimRight(s, "\n"), "\n") && !asBlock:
		e.WriteString(Inline(v))
	case asBlock:
		e.block(s, indent)
		return
	default:
		e.quotedLines(s, indent)
	}
	e.WriteByte('\n')
}

// Inline writes a scalar or an empty collection on one line.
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

// isPlain reports whether every YAML reader takes s, unquoted, for this string.
// It errs on the side of quoting.
func isPlain(s string) bool {
	if s == "" || strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsPrint(r) }) ||
		strings.Contains(s, ": ") || strings.Contains(s, " #") || s[len(s)-1] == ':' || s[len(s)-1] == ' ' {
		return false
	}
	switch c := s[0]; {
	case c >= '0' && c <= '9':
		// Numbers, dates and sexagesimals are made of these; 100m and 1Gi are not.
		return strings.Trim(s, "0123456789abcdefABCDEFxXoOtTzZ_.,:+- ") != ""
	case c == '-':
		flag := strings.TrimPrefix(s[1:], "-")
		return flag != "" && isLetter(flag[0])
	case isLetter(c):
		if len(s) > len("false") {
			return true
		}
		switch strings.ToLower(s) {
		case "y", "n", "yes", "no", "on", "off", "true", "false", "null":
			return false
		}
		return true
	}
	return s[0] == '/' || s[0] == '$' || strings.HasPrefix(s, "./") || strings.HasPrefix(s, "../")
}

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }

// fitsBlock reports whether s has line breaks, and a literal block can hold it.
func fitsBlock(s string) bool {
	return strings.Contains(s, "\n") && strings.TrimSpace(s) != "" && !strings.ContainsFunc(s, func(r rune) bool {
		// Readers turn the other line breaks into \n, and refuse control characters.
		return unicode.IsControl(r) && r != '\n' && r != '\t' ||
			r == '\u2028' || r == '\u2029' || r == '\ufeff' || r == '\ufffe' || r == '\uffff'
	})
}

func (e *encoder) block(s string, indent int) {
	e.WriteByte('|')
	if s[0] == ' ' || s[0] == '\t' || s[0] == '\n' {
		e.WriteByte('2')
	}
	body, final := strings.CutSuffix(s, "\n")
	if !final {
		e.WriteByte('-')
	} else if strings.HasSuffix(body, "\n") {
		e.WriteByte('+')
	}
	e.WriteByte('\n')
	for line := range strings.SplitSeq(body, "\n") {
		if line != "" {
			e.indent(indent)
			e.WriteString(line)
		}
		e.WriteByte('\n')
	}
}

// quotedLines writes text that needs escapes, such as CRLF, still line by line.
func (e *encoder) quotedLines(s string, indent int) {
	e.WriteByte('"')
	for line := range strings.Lines(s) {
		e.WriteString("\\\n")
		e.indent(indent)
		if line[0] == ' ' {
			e.WriteByte('\\')
		}
		quoted := strconv.Quote(line)
		e.WriteString(quoted[1 : len(quoted)-1])
	}
	e.WriteByte('"')
}
