package escape

import (
	"fmt"
	"regexp"
	"strings"
)

// plainWord has only characters that no shell gives a meaning. zsh expands a word that starts with =.
var plainWord = regexp.MustCompile(`^[A-Za-z0-9_@%+:,./-][A-Za-z0-9_@%+:,./=-]*$`)

// Shell returns a command line that a shell splits into exactly these words. It quotes only those that need it.
//
// The line has no control or direction character, so it looks like what it does. A word with one is written as $'...',
// which bash, zsh and ksh read.
func Shell(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = shellWord(word)
	}
	return strings.Join(quoted, " ")
}

func shellWord(word string) string {
	switch {
	case plainWord.MatchString(word):
		return word
	case Line(word) == word:
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	// A quote is written as a number too, so that it cannot end the word in a shell that lacks $'...'.
	needed := func(r rune) bool { return r == '\'' || r == '\\' || Needed(r) }
	return "$'" + replace(word, needed, octalEscape) + "'"
}

func octalEscape(character string) string {
	var out strings.Builder
	for _, b := range []byte(character) {
		fmt.Fprintf(&out, `\%03o`, b)
	}
	return out.String()
}
