package describe

import (
	"fmt"
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/internal/escape"
)

const (
	// SubjectColumns is the most that a subject takes.
	SubjectColumns = 72
	// minClusterColumns is how far a cluster's name is shortened to make room for the summary.
	minClusterColumns = 24
	// maxCompared is the most changes whose content is compared. More are only counted.
	maxCompared = 5
)

// Commit is what one commit did to the objects of a cluster.
type Commit struct {
	Cluster string
	Changes []Change
	// Snapshot is true where the changes were found by listing the cluster, and not seen as they happened.
	Snapshot bool
	// FirstSnapshot is the number of objects, if the commit is a first snapshot. Changes is then not read.
	FirstSnapshot int
}

// Subject returns a subject of at most 72 columns, and the summary that follows the cluster's name in it.
func (c Commit) Subject() (subject, summary string) {
	const separator = ": "
	cluster, columns := escape.Line(c.Cluster), SubjectColumns-len(separator)
	summary = c.summary(columns - min(width(cluster), minClusterColumns))
	return shorten(cluster, columns-width(summary)) + separator + summary, summary
}

func (c Commit) summary(columns int) string {
	const snapshot = "snapshot, "
	switch {
	case c.FirstSnapshot > 0:
		return "first " + snapshot + count(c.FirstSnapshot, "object")
	case c.Snapshot:
		return snapshot + Changes(c.Changes, columns-len(snapshot))
	}
	return Changes(c.Changes, columns)
}

// Changes says what happened to any number of objects, in at most the given number of columns.
func Changes(changes []Change, columns int) string {
	var candidates []string
	switch {
	case len(changes) == 0:
		candidates = []string{"no object changed"}
	case len(changes) == 1:
		return changes[0].Words(columns)
	case len(changes) <= maxCompared:
		candidates = append(inDetail(changes), counted(changes)...)
	default:
		candidates = counted(changes)
	}
	for _, words := range candidates {
		if width(words) <= columns {
			return words
		}
	}
	return shorten(candidates[len(candidates)-1], columns)
}

// inDetail lists the ways to word a few changes by their content, the best first.
func inDetail(changes []Change) (candidates []string) {
	details := make([][]detail, len(changes))
	var words, names []string
	for i, c := range changes {
		details[i] = c.details()
		words, names = append(words, c.words(details[i], 2*SubjectColumns)), append(names, c.name())
	}
	first := changes[0]
	alike := true
	for i, c := range changes {
		alike = alike && c.ID.Kind == first.ID.Kind && c.verb() == first.verb() && slices.Equal(details[i], details[0])
	}
	switch {
	case alike && len(details[0]) == 0:
		return []string{join(first.verb(), plural(first.kind()), strings.Join(names, ", "))}
	case alike:
		objects := count(len(changes), first.kind())
		return []string{
			join(objects, place(changes)) + ": " + list(details[0]),
			objects + ": " + list(details[0]),
		}
	}
	candidates = []string{strings.Join(words, "; ")}
	// A new image is usually the point of a commit. But a delete must not hide behind it.
	if !slices.ContainsFunc(changes, func(c Change) bool { return c.After == "" }) {
		for i, c := range changes {
			if len(details[i]) > 0 && details[i][0].rank == rankImage {
				image := c.sentence(c.name(), details[i][:1], 1)
				candidates = append(candidates, image+" and "+count(len(changes)-1, "more object"))
			}
		}
	}
	return candidates
}

// counted lists the ways to word changes by their numbers, the longest first.
func counted(changes []Change) (candidates []string) {
	kind, byVerb := changes[0].kind(), map[string]int{}
	for _, c := range changes {
		byVerb[c.verb()]++
		if c.ID.Kind != changes[0].ID.Kind {
			kind = "object"
		}
	}
	var tally []string
	for _, verb := range []string{"create", "update", "delete"} {
		if byVerb[verb] > 0 {
			tally = append(tally, fmt.Sprintf("%d %sd", byVerb[verb], verb))
		}
	}
	ofKind, ofAnyKind := count(len(changes), kind), count(len(changes), "object")
	for _, objects := range []string{join(ofKind, place(changes)), ofKind, ofAnyKind} {
		if len(tally) == 1 {
			candidates = append(candidates, changes[0].verb()+" "+objects)
		} else {
			candidates = append(candidates, objects+": "+strings.Join(tally, ", "))
		}
	}
	return append(candidates, "change "+ofAnyKind)
}

// place gives "in shop" or "in 3 namespaces". It is empty if an object is cluster-scoped.
func place(changes []Change) string {
	namespaces := map[string]bool{}
	for _, c := range changes {
		namespaces[c.ID.Namespace] = true
	}
	switch {
	case namespaces[""]:
		return ""
	case len(namespaces) == 1:
		return "in " + escape.Line(changes[0].ID.Namespace)
	}
	return "in " + count(len(namespaces), "namespace")
}

func count(number int, noun string) string {
	if number != 1 {
		noun = plural(noun)
	}
	return fmt.Sprintf("%d %s", number, noun)
}

// plural keeps a kind's capitals, which its resource name lacks.
func plural(noun string) string {
	endsIn := func(endings ...string) bool {
		return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(noun, ending) })
	}
	switch {
	case endsIn("ss", "us", "x", "ch", "sh"):
		return noun + "es"
	case endsIn("s"):
		return noun
	case endsIn("y") && !endsIn("ay", "ey", "oy"):
		return strings.TrimSuffix(noun, "y") + "ies"
	}
	return noun + "s"
}
