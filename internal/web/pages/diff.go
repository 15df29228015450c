package pages

import (
	"fmt"
	"html/template"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/backflow-hub/backflow/internal/view"
)

// diffLayout is a diff as a table shows it.
type diffLayout struct {
	Hunks          []*hunk
	Added, Removed int
}

// hunk is a run of changed lines, with those around them.
type hunk struct {
	// Path has the keys that the first changed line is under.
	Path  string
	Lines []diffLine
}

// lineKind is also the line's class.
type lineKind string

const (
	keptLine    lineKind = "kept"
	addedLine   lineKind = "added"
	removedLine lineKind = "removed"
)

type diffLine struct {
	Kind lineKind
	// Old and New are the line's numbers. One is zero if that side lacks the line.
	Old, New int
	HTML     template.HTML

	text    string
	changed span
}

// layOutDiff shows the view's own unified diff, so that the page and the API cannot disagree.
func layOutDiff(diff view.TextDiff) diffLayout {
	before, after := newDocument(strings.Split(diff.Before, "\n")), newDocument(strings.Split(diff.After, "\n"))
	result := diffLayout{Hunks: parseHunks(diff.Unified)}
	shown := 0
	for _, h := range result.Hunks {
		markChangedWords(h.Lines)
		hasPath := false
		for i := range h.Lines {
			line := &h.Lines[i]
			side, lineNumber := after, line.New
			switch line.Kind {
			case addedLine:
				result.Added++
			case removedLine:
				result.Removed++
				side, lineNumber = before, line.Old
			}
			if line.Kind != keptLine && !hasPath {
				h.Path, hasPath = strings.Join(side.pathTo(lineNumber), " › "), true
			}
			shown++
			line.HTML = highlight(line.text, shown <= maxHighlightedLines && side.isYAML(lineNumber), line.changed)
		}
	}
	return result
}

func parseHunks(unified string) []*hunk {
	var hunks []*hunk
	var oldNumber, newNumber int
	for text := range strings.Lines(unified) {
		if strings.HasPrefix(text, "@@ ") {
			oldRange, newRange, _ := strings.Cut(text, " +")
			_, _ = fmt.Sscanf(oldRange, "@@ -%d", &oldNumber)
			_, _ = fmt.Sscanf(newRange, "%d", &newNumber)
			hunks = append(hunks, &hunk{})
			continue
		}
		if len(hunks) == 0 {
			continue // The names of the two sides come first.
		}
		line := diffLine{text: strings.TrimSuffix(text[1:], "\n")}
		switch text[0] {
		case ' ':
			line.Kind, line.Old, line.New = keptLine, oldNumber, newNumber
			oldNumber++
			newNumber++
		case '-':
			line.Kind, line.Old = removedLine, oldNumber
			oldNumber++
		case '+':
			line.Kind, line.New = addedLine, newNumber
			newNumber++
		default:
			continue // "\ No newline at end of file"
		}
		last := hunks[len(hunks)-1]
		last.Lines = append(last.Lines, line)
	}
	return hunks
}

// markChangedWords pairs the lines wherever some are replaced by as many.
func markChangedWords(lines []diffLine) {
	runOf := func(kind lineKind, start int) int {
		end := start
		for end < len(lines) && lines[end].Kind == kind {
			end++
		}
		return end - start
	}
	for at := 0; at < len(lines); {
		removed := runOf(removedLine, at)
		added := runOf(addedLine, at+removed)
		for i := at; removed == added && i < at+removed; i++ {
			old, replacement := &lines[i], &lines[i+removed]
			old.changed, replacement.changed = changedSpans(old.text, replacement.text)
		}
		at += max(removed+added, 1)
	}
}

// changedSpans returns the whole words between what two lines start and end with. They are empty if the lines share
// too little to be one line that was edited.
func changedSpans(a, b string) (inA, inB span) {
	start := 0
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	for splitsWord(a, start) || splitsWord(b, start) {
		start--
	}
	rest := 0
	for rest < min(len(a), len(b))-start && a[len(a)-1-rest] == b[len(b)-1-rest] {
		rest++
	}
	for splitsWord(a, len(a)-rest) || splitsWord(b, len(b)-rest) {
		rest--
	}
	if strings.Trim(a[:start]+a[len(a)-rest:], " -") == "" {
		return span{}, span{}
	}
	return span{start, len(a) - rest}, span{start, len(b) - rest}
}

func splitsWord(line string, at int) bool {
	return 0 < at && at < len(line) && isWordByte(line[at-1]) && isWordByte(line[at])
}

// isWordByte is true of every byte of a longer character, so that a span never splits one. A version is one word.
func isWordByte(b byte) bool {
	return b >= utf8.RuneSelf || b == '.' || unicode.IsLetter(rune(b)) || unicode.IsDigit(rune(b))
}
