package index

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/backflow-hub/backflow/engine/history"
)

// The terms of a text are its trigrams, and its words that are shorter than that. They only narrow a search: a text
// with all the terms of a word may still lack the word.
const (
	trigram = 3
	// maxQueryTerms bounds the work for a long word.
	maxQueryTerms = 12
)

// lineOf is the text of a change that is searched through terms. The summary starts with the object's name.
func lineOf(namespace, summary, tool string) string {
	if !isOneTool(tool) {
		tool = ""
	}
	return strings.ToLower(namespace + "/" + summary + " " + tool)
}

// mirrorLine matches the lines of a mirror's message that only repeat what its changes show.
var mirrorLine = regexp.MustCompile(`^((create|update|delete) \S+/\S+/\S+|(cluster|field-manager|mirror-source): .*)$`)

// searchedPart returns a message in lower case. That of a mirror loses the names of its objects, so that a search for
// one object does not find all the others in its commit.
func searchedPart(message string, byMirror bool, changes []history.Locator) string {
	message = strings.ToLower(message)
	if !byMirror {
		return message
	}
	names := map[string]bool{}
	for _, l := range changes {
		names[strings.ToLower(l.ID.Name)] = true
		names[strings.ToLower(l.ID.Namespace+"/"+l.ID.Name)] = true
	}
	var kept []string
	for line := range strings.Lines(message) {
		if mirrorLine.MatchString(strings.TrimSpace(line)) {
			continue
		}
		for word := range strings.FieldsSeq(strings.TrimPrefix(line, "git-target: ")) {
			if !names[strings.TrimRight(word, ",;:")] {
				kept = append(kept, word)
			}
		}
	}
	return strings.Join(kept, " ")
}

// termsOf takes a text in lower case, and returns its terms with spaces between them.
func termsOf(text string) string {
	var terms []string
	for word := range strings.FieldsSeq(text) {
		terms = appendShortWords(appendTrigrams(terms, word), word)
	}
	slices.Sort(terms)
	return strings.Join(slices.Compact(terms), " ")
}

// matchOf returns the FTS5 query for the texts that may have a word.
func matchOf(word string) string {
	// Each term costs time, and those that overlap narrow the search little.
	var terms []string
	trigrams := appendTrigrams(nil, word)
	for i, term := range trigrams {
		if i%trigram == 0 || i == len(trigrams)-1 {
			terms = append(terms, term)
		}
	}
	if len(terms) == 0 {
		terms = appendShortWords(nil, word)
	}
	// The ends of names and tags tell them apart best.
	if len(terms) > maxQueryTerms {
		terms = slices.Delete(terms, maxQueryTerms/2, len(terms)-maxQueryTerms/2)
	}
	return `"` + strings.Join(terms, `" "`) + `"`
}

// asToken replaces the ASCII punctuation in a word, where the tokenizer would split it, with other characters.
func asToken(word string) string {
	return strings.Map(func(r rune) rune {
		if r <= unicode.MaxASCII && isPunctuation(r) {
			return r + 0x100
		}
		return r
	}, word)
}

func appendTrigrams(terms []string, word string) []string {
	word = asToken(word)
	var starts [trigram]int
	count := 0
	for offset := range word + " " {
		if count >= trigram {
			terms = append(terms, word[starts[count%trigram]:offset])
		}
		starts[count%trigram] = offset
		count++
	}
	return terms
}

// appendShortWords adds the short runs of letters and digits in a word. A short word with none is added whole.
func appendShortWords(terms []string, word string) []string {
	hasParts := false
	for part := range strings.FieldsFuncSeq(word, isPunctuation) {
		if hasParts = true; isShort(part) {
			terms = append(terms, part)
		}
	}
	if !hasParts && isShort(word) {
		terms = append(terms, asToken(word))
	}
	return terms
}

func isShort(word string) bool { return utf8.RuneCountInString(word) < trigram }

func isPunctuation(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// hasWord takes both in lower case. A short word must not be part of a longer one, since it has no trigram.
func hasWord(text, word string) bool {
	if !strings.Contains(text, word) {
		return false
	}
	if !isShort(word) {
		return true
	}
	var parts []string
	for field := range strings.FieldsSeq(text) {
		parts = appendShortWords(parts, field)
	}
	return !slices.ContainsFunc(appendShortWords(nil, word), func(part string) bool {
		return !slices.Contains(parts, part)
	})
}
