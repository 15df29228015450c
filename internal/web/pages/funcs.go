package pages

import (
	"html/template"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/backflow-hub/backflow/internal/phrase"
)

const shortHashLength = 7

func templateFuncs() template.FuncMap {
	return template.FuncMap{
		"number":  number,
		"count":   count,
		"short":   shortHash,
		"message": asSentence,
		"abridge": phrase.Abridge,
		"rfc3339": rfc3339,
		"utc":     func(t time.Time) string { return t.UTC().Format(time.DateTime) + " UTC" },

		"layOutDiff": layOutDiff,
		"splitDiff":  splitDiff,
		"author":     shortAuthor,
		"pathParts":  func(path string) []string { return strings.SplitAfter(path, "/") },
		"words":      wordsOf,
		"narrow":     narrowTo,
		"findingsOf": findingsOf,
		"timelineOf": timelineOf,
	}
}

// number puts commas between thousands.
func number(n int) string {
	if n < 0 {
		return "-" + number(-n)
	}
	digits := strconv.Itoa(n)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// count returns "1 change" or "1,204 changes".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return number(n) + " " + noun + "s"
}

func shortHash(commit string) string { return commit[:min(len(commit), shortHashLength)] }

func rfc3339(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// asSentence gives the text of an error a capital and a full stop.
func asSentence(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if first == utf8.RuneError {
		return text
	}
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(text[size:], ".") + "."
}
