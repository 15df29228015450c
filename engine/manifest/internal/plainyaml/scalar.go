package plainyaml

import (
	"strconv"
	"strings"
)

// scalarOf reads a value that is on one line.
func scalarOf(text string) (_ any, ok bool) {
	switch text {
	case "":
		return nil, false
	case "true", "false":
		return text == "true", true
	case "null":
		return nil, true
	case "{}":
		return map[string]any{}, true
	case "[]":
		return []any{}, true
	}
	if quote := text[0]; quote == '"' || quote == '\'' {
		inside, isClosed := strings.CutSuffix(text[1:], text[:1])
		hasEscape := strings.IndexByte(inside, quote) >= 0 || quote == '"' && strings.Contains(inside, `\`)
		return strings.Clone(inside), isClosed && !hasEscape
	}
	// A leading zero makes a number octal.
	if isDigit(text[0]) && (text[0] != '0' || text == "0") {
		if number, err := strconv.ParseInt(text, 10, 64); err == nil {
			return number, true
		}
	}
	return strings.Clone(text), isPlainString(text)
}

// isPlainString reports whether a text with no quotes surely stands for itself in YAML 1.1.
func isPlainString(text string) bool {
	if text == "" || strings.HasSuffix(text, ":") || strings.HasSuffix(text, " ") ||
		strings.Contains(text, ": ") || strings.Contains(text, " #") {
		return false
	}
	switch first := text[0]; {
	case IsLetter(first):
		return !IsKeyword(text)
	case isDigit(first), first == '-' && len(text) > 1 && (text[1] == '-' || IsLetter(text[1])):
		// Numbers in any base, and dates, have only these characters.
		return strings.Trim(text, "0123456789abcdefABCDEFxXoO_+-.,:tTzZ ") != ""
	default:
		return first == '/' || first == '_' || first == '^'
	}
}

// IsKeyword reports whether some version of YAML reads a text as a boolean or as null.
func IsKeyword(text string) bool {
	if len(text) > len("false") {
		return false
	}
	switch strings.ToLower(text) {
	case "y", "yes", "n", "no", "on", "off", "true", "false", "null":
		return true
	}
	return false
}

// IsLetter reports whether c is an ASCII letter.
func IsLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
