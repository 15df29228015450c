// Package describe puts changes to objects into words, such as "shop/api image 1.0 → 1.2".
//
// The words go where the files do not: into commit subjects, alerts and pull requests. So they name fields
// and keys, and show only values that cannot be credentials. All text is escaped and has one line.
package describe

import (
	"fmt"
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/seal"
	"github.com/backflow-hub/backflow/internal/escape"
)

const (
	// maxDecoded is the size of the largest document that is compared. Decoding takes time, and delays a push.
	maxDecoded = 256 << 10
	// minNameColumns is how far an object's name is shortened to make room for what changed.
	minNameColumns = 24
)

// Change is one object before and after a change.
type Change struct {
	ID manifest.ID
	// Before and After are YAML documents. Before is empty for a new object, and After for a deleted one.
	Before, After string
	// Sensitive keeps the object's content out of the words. Secrets and encrypted documents are always sensitive.
	Sensitive bool
}

// Words says what changed, in at most the given number of columns.
func (c Change) Words(columns int) string { return c.words(c.details(), columns) }

func (c Change) words(details []detail, columns int) string {
	name := c.name()
	for count := min(len(details), maxDetails); count > 0; count-- {
		if words := c.sentence(name, details, count); width(words) <= columns {
			return words
		}
	}
	if len(details) > 0 {
		if room := columns - width(c.sentence("", details, 1)); room >= minNameColumns {
			return c.sentence(shorten(name, room), details, 1)
		}
	}
	start := c.verb() + " " + shorten(c.kind(), columns/2) + " "
	return shorten(start+shorten(name, columns-width(start)), columns)
}

// sentence names the object and its first details, and counts the rest.
func (c Change) sentence(name string, details []detail, count int) string {
	first := details[0]
	if !first.aboutPods {
		name = c.kind() + " " + name
	}
	if len(details) == 1 && first.verb != "" {
		return first.verb + " " + name + first.afterName
	}
	return name + " " + list(details[:count]) + andMore(len(details)-count)
}

func (c Change) verb() string {
	switch {
	case c.After == "":
		return "delete"
	case c.Before == "":
		return "create"
	}
	return "update"
}

func (c Change) kind() string { return escape.Line(c.ID.Kind) }

func (c Change) name() string {
	if c.ID.Namespace == "" {
		return escape.Line(c.ID.Name)
	}
	return escape.Line(c.ID.Namespace + "/" + c.ID.Name)
}

func (c Change) mayDecode(document string) bool {
	isSecret := c.ID.Group == "" && c.ID.Kind == "Secret"
	return !c.Sensitive && !isSecret && len(document) <= maxDecoded
}

// decode returns nil for a document whose content must not or cannot be put into words.
func (c Change) decode(document string) manifest.Map {
	if !c.mayDecode(document) {
		return nil
	}
	object, err := manifest.Decode(document)
	if err != nil || object["kind"] != c.ID.Kind || seal.IsSealed(object) {
		return nil
	}
	return object
}

// details lists what an update changed, the most telling first.
func (c Change) details() []detail {
	if c.Before == "" || c.After == "" || !c.mayDecode(c.Before) || !c.mayDecode(c.After) {
		return nil
	}
	beforeText, afterText := c.Before, c.After
	// An alias may refer to an anchor in a field that would be trimmed.
	if !strings.Contains(beforeText, " &") && !strings.Contains(afterText, " &") {
		beforeText, afterText = trimCommon(beforeText, afterText)
	}
	before, after := c.decode(beforeText), c.decode(afterText)
	if before == nil || after == nil {
		return nil
	}
	var details []detail
	seen := map[detail]bool{}
	for _, d := range differences(nil, before, after) {
		if found := detailOf(c.ID, d); !seen[found] {
			seen[found] = true
			details = append(details, found)
		}
	}
	// These follow from other changes, and are worth naming only when they come alone.
	if slices.ContainsFunc(details, func(d detail) bool { return d.rank != rankIncidental }) {
		details = slices.DeleteFunc(details, func(d detail) bool { return d.rank == rankIncidental })
	}
	slices.SortStableFunc(details, func(a, b detail) int { return int(a.rank - b.rank) })
	return details
}

// list joins details. Neighbours of one sort share their words, as in "env A, B added".
func list(details []detail) string {
	var phrases []string
	for len(details) > 0 {
		first := details[0]
		keys := []string{first.key}
		for _, d := range details[1:] {
			if first.key == "" || d.noun != first.noun || d.outcome != first.outcome {
				break
			}
			keys = append(keys, d.key)
		}
		details = details[len(keys):]
		noun := first.noun
		if len(keys) > 1 && !strings.HasSuffix(noun, "env") {
			noun += "s"
		}
		phrases = append(phrases, join(noun, strings.Join(keys, ", "), first.outcome))
	}
	return escape.Line(strings.Join(phrases, ", "))
}

// join puts a space between the words that are not empty.
func join(words ...string) string {
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
}

func andMore(count int) string {
	if count == 0 {
		return ""
	}
	return fmt.Sprintf(" and %d more", count)
}
