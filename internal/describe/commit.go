package describe

import (
	"fmt"
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/internal/escape"
)

const (
	// SubjectColumns is the greatest width of a subject.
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
	// Operation is zero unless the commit is what one run of Helm did.
	Operation Operation
}

// Subject returns a subject of at most 72 columns, and the summary that comes after the cluster's name in it.
func (c Commit) Subject() (subject, summary string) {
	const separator = ": "
	cluster := escape.Line(c.Cluster)
	columns := SubjectColumns - len(separator)
	summary = c.summary(columns - min(width(cluster), minClusterColumns))
	return shorten(cluster, columns-width(summary)) + separator + summary, summary
}

func (c Commit) summary(columns int) string {
	const snapshot = "snapshot, "
	switch {
	case c.FirstSnapshot > 0:
		return "first " + snapshot + quantity(c.FirstSnapshot, "object")
	case c.Operation.Verb != "":
		return c.Operation.summary(c.Changes, columns)
	case c.Snapshot:
		return snapshot + Changes(c.Changes, columns-len(snapshot))
	}
	return Changes(c.Changes, columns)
}

// Changes says what happened to any number of objects, in at most the given number of columns.
func Changes(changes []Change, columns int) string {
	changes = withoutRecords(changes)
	var candidates []string
	switch {
	case len(changes) == 0:
		candidates = []string{"no object changed"}
	case len(changes) == 1:
		return changes[0].Describe(columns)
	case len(changes) <= maxCompared:
		candidates = append(summariesByContent(changes), summariesByCount(changes)...)
	default:
		candidates = summariesByCount(changes)
	}
	for _, candidate := range candidates {
		if width(candidate) <= columns {
			return candidate
		}
	}
	return shorten(candidates[len(candidates)-1], columns)
}

// summariesByContent lists the ways to describe a few changes by what changed in them, the best first.
func summariesByContent(changes []Change) []string {
	details := make([][]detail, len(changes))
	for i, change := range changes {
		details[i] = change.details()
	}
	if allAlike(changes, details) {
		return summariesOfAlike(changes, details[0])
	}
	descriptions := make([]string, len(changes))
	for i, change := range changes {
		// The generous width keeps each description whole. If they do not fit together, a later candidate is taken.
		descriptions[i] = change.describe(details[i], 2*SubjectColumns)
	}
	candidates := []string{strings.Join(descriptions, "; ")}

	// A new image is usually the point of a commit, but "and 1 more object" must not hide a delete.
	if slices.ContainsFunc(changes, func(change Change) bool { return change.After == "" }) {
		return candidates
	}
	for i, change := range changes {
		if len(details[i]) > 0 && details[i][0].rank == rankImage {
			image := change.sentence(change.name(), details[i][:1], 1)
			candidates = append(candidates, image+" and "+quantity(len(changes)-1, "more object"))
		}
	}
	return candidates
}

// allAlike reports whether the same thing happened to objects of one kind.
func allAlike(changes []Change, details [][]detail) bool {
	first := changes[0]
	for i, change := range changes {
		if change.ID.Kind != first.ID.Kind || change.verb() != first.verb() || !slices.Equal(details[i], details[0]) {
			return false
		}
	}
	return true
}

// summariesOfAlike says once what happened to all the objects. If there are no details, it names the objects.
func summariesOfAlike(changes []Change, details []detail) []string {
	first := changes[0]
	if len(details) == 0 {
		names := make([]string, len(changes))
		for i, change := range changes {
			names[i] = change.name()
		}
		return []string{joinWords(first.verb(), plural(first.kind()), strings.Join(names, ", "))}
	}
	objects := quantity(len(changes), first.kind())
	changed := joinDetails(details)
	return []string{joinWords(objects, location(changes)) + ": " + changed, objects + ": " + changed}
}

// summariesByCount lists the ways to describe changes by counting them, the longest first.
func summariesByCount(changes []Change) (candidates []string) {
	kind := changes[0].kind()
	byVerb := map[string]int{}
	for _, change := range changes {
		byVerb[change.verb()]++
		if change.ID.Kind != changes[0].ID.Kind {
			kind = "object"
		}
	}
	var verbCounts []string
	for _, verb := range []string{"create", "update", "delete"} {
		if byVerb[verb] > 0 {
			verbCounts = append(verbCounts, fmt.Sprintf("%d %sd", byVerb[verb], verb))
		}
	}
	ofKind, ofAnyKind := quantity(len(changes), kind), quantity(len(changes), "object")
	for _, objects := range []string{joinWords(ofKind, location(changes)), ofKind, ofAnyKind} {
		if len(verbCounts) == 1 {
			candidates = append(candidates, changes[0].verb()+" "+objects)
		} else {
			candidates = append(candidates, objects+": "+strings.Join(verbCounts, ", "))
		}
	}
	return append(candidates, "change "+ofAnyKind)
}

// location returns "in shop" or "in 3 namespaces". It is empty if an object is cluster-scoped.
func location(changes []Change) string {
	namespaces := map[string]bool{}
	for _, change := range changes {
		namespaces[change.ID.Namespace] = true
	}
	switch {
	case namespaces[""]:
		return ""
	case len(namespaces) == 1:
		return "in " + escape.Line(changes[0].ID.Namespace)
	}
	return "in " + quantity(len(namespaces), "namespace")
}
