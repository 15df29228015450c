// Package describe puts changes to objects into words, such as "shop/api image 1.0 → 1.2".
//
// A description can reach people who may not read the files, as a commit subject does. So it names fields and keys,
// and shows only values that cannot be credentials. All text is escaped and has one line.
//
// A [Change] is compared into differences (difference.go), each difference is worded as a detail (detail.go), and the
// most important details that fit become the description. A [Commit] describes several changes at once.
// A Helm release has words of its own (release.go), and so has a commit that Helm made (operation.go).
package describe

import (
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/seal"
	"github.com/backflow-hub/backflow/internal/escape"
	"github.com/backflow-hub/backflow/internal/helm"
)

const (
	// maxDecodedSize is the size of the largest document that is compared. Decoding takes time, and delays a push.
	maxDecodedSize = 256 << 10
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

// Describe says what changed, in at most the given number of columns.
func (c Change) Describe(columns int) string { return c.describe(c.details(), columns) }

// describe fits a change into the columns. It first leaves out details, then shortens the object's name, and finally
// says only that the object was created, updated or deleted.
func (c Change) describe(details []detail, columns int) string {
	name := c.name()
	for shown := min(len(details), maxDetails); shown > 0; shown-- {
		sentence := c.sentence(name, details, shown)
		if width(sentence) <= columns {
			return sentence
		}
	}
	if len(details) > 0 {
		nameColumns := columns - width(c.sentence("", details, 1))
		if nameColumns >= minNameColumns {
			return c.sentence(shorten(name, nameColumns), details, 1)
		}
	}
	start := c.verb() + " " + shorten(c.kind(), columns/2) + " "
	return shorten(start+shorten(name, columns-width(start)), columns)
}

// sentence names the object and its first details, and counts the rest.
func (c Change) sentence(name string, details []detail, shown int) string {
	first := details[0]
	if !first.aboutPods {
		name = c.kind() + " " + name
	}
	if len(details) == 1 && first.verb != "" {
		return first.verb + " " + name + first.afterName
	}
	return name + " " + joinDetails(details[:shown]) + andMore(len(details)-shown)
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
	return !c.Sensitive && !isSecret(c.ID) && len(document) <= maxDecodedSize
}

func isSecret(id manifest.ID) bool { return id.Group == "" && id.Kind == "Secret" }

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

// details lists what an update changed, the most important first.
func (c Change) details() []detail {
	if helm.IsRelease(c.ID) {
		return releaseDetails(decodeRelease(c.Before), decodeRelease(c.After), true)
	}
	isUpdate := c.Before != "" && c.After != ""
	if !isUpdate || !c.mayDecode(c.Before) || !c.mayDecode(c.After) {
		return nil
	}
	beforeText, afterText := c.Before, c.After
	// An alias may refer to an anchor in a field that would be trimmed.
	mayHaveAnchor := strings.Contains(beforeText, " &") || strings.Contains(afterText, " &")
	if !mayHaveAnchor {
		beforeText, afterText = trimCommon(beforeText, afterText)
	}
	before, after := c.decode(beforeText), c.decode(afterText)
	if before == nil || after == nil {
		return nil
	}
	return detailsBetween(c.ID, before, after)
}

func detailsBetween(id manifest.ID, before, after manifest.Map) []detail {
	var details []detail
	seen := map[detail]bool{}
	for _, diff := range differences(nil, before, after) {
		found := detailOf(id, diff)
		if !seen[found] {
			seen[found] = true
			details = append(details, found)
		}
	}
	// Side effects of other changes are worth naming only when they come alone.
	if slices.ContainsFunc(details, func(d detail) bool { return d.rank != rankSideEffect }) {
		details = slices.DeleteFunc(details, func(d detail) bool { return d.rank == rankSideEffect })
	}
	slices.SortStableFunc(details, func(a, b detail) int { return int(a.rank - b.rank) })
	return details
}
