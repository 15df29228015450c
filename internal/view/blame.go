package view

import (
	"slices"
	"strings"
)

// blame finds the change that last set each line of a version. It is given the object's changes, newest first.
type blame struct {
	shown   yamlLines
	origins []*Origin
	// open has the positions of the lines that no change has explained yet.
	open []int
	// encrypted is true once a line is left without an origin, because its value may only have been encrypted again.
	encrypted bool
}

// newBlame looks only for the first lines of a version.
func newBlame(shown yamlLines, count int) *blame {
	b := &blame{shown: shown, origins: make([]*Origin, count), open: make([]int, count)}
	for i := range b.open {
		b.open[i] = i
	}
	return b
}

// add gives a change the open lines that its later version has, and its earlier one lacks. It compares with the shown
// version anew each time, because the changes on two sides of a merge do not follow from one another.
func (b *blame) add(origin *Origin, before, after yamlLines) {
	inAfter, inBefore := matchLines(b.shown.keys, after.keys), matchLines(after.keys, before.keys)
	b.open = slices.DeleteFunc(b.open, func(line int) bool {
		if inAfter[line] < 0 || inBefore[inAfter[line]] >= 0 {
			return false
		}
		if wasEncryptedAgain(b.shown.keys[line], before) {
			b.encrypted = true
		} else {
			b.origins[line] = origin
		}
		return true
	})
}

// wasEncryptedAgain reports whether a line has an encrypted value, for a field that was there before. The ciphertext
// then differs whether or not the value does.
func wasEncryptedAgain(key string, before yamlLines) bool {
	field, _, isEncrypted := strings.Cut(key, encryptedMark)
	return isEncrypted && slices.ContainsFunc(before.keys, func(k string) bool { return strings.HasPrefix(k, field) })
}

func (b *blame) lines() []Line {
	lines := make([]Line, len(b.origins))
	for i, origin := range b.origins {
		lines[i] = Line{Text: b.shown.texts[i], SetBy: origin}
	}
	return lines
}

func originOf(change Change) *Origin {
	return &Origin{
		Commit: change.Commit, Time: change.Time, Author: change.Author, Tool: change.Tool, Link: change.Links.Change,
	}
}
