package openreport

import (
	"cmp"
	"encoding/json"
	"slices"

	openreports "github.com/openreports/reports-api/apis/openreports.io/v1alpha1"

	"github.com/backflow-hub/backflow/internal/policy/report"
)

const (
	// MaxResults is the most results of a Report.
	MaxResults = 1000
	// maxEntries leaves room for the two results that are about the whole Report.
	maxEntries = MaxResults - 2
	// maxResultBytes keeps a whole Report below 1 MiB. By default, etcd takes 1.5 MiB.
	maxResultBytes = 850 << 10
	// maxOmittedGroups keeps the counts of what is left out below the 256 KiB that annotations may have.
	maxOmittedGroups = 30
)

// bound returns the results that fit into a Report, and counts the other entries.
func bound(
	entries []report.Entry, encode func(report.Entry) openreports.ReportResult,
) (results []openreports.ReportResult, omitted []report.Count) {
	room, counts := maxResultBytes, map[report.Group]int{}
	for _, entry := range byPriority(entries) {
		if len(results) < maxEntries && room > 0 {
			result := encode(*entry)
			encoded, _ := json.Marshal(result)
			if len(encoded) <= room {
				results, room = append(results, result), room-len(encoded)
				continue
			}
			// One huge result must not push out all that follow it.
			if len(encoded) < maxResultBytes/100 {
				room = 0
			}
		}
		counts[entry.Group()]++
	}
	return results, boundCounts(counts)
}

// byPriority puts the newest entry of each group first, then the second of each, and so on. So a rule that every object
// breaks does not hide another. Excepted entries come last.
func byPriority(entries []report.Entry) []*report.Entry {
	sorted := make([]*report.Entry, len(entries))
	for i := range entries {
		sorted[i] = &entries[i]
	}
	slices.SortFunc(sorted, newestFirst)
	ranks, counts := make(map[*report.Entry]int, len(sorted)), map[report.Group]int{}
	for _, entry := range sorted {
		group := entry.Group()
		ranks[entry] = counts[group]
		if group.State == report.Excepted {
			ranks[entry] += len(entries)
		}
		counts[group]++
	}
	slices.SortStableFunc(sorted, func(a, b *report.Entry) int { return cmp.Compare(ranks[a], ranks[b]) })
	return sorted
}

func newestFirst(a, b *report.Entry) int {
	if order := cmp.Compare(secondOf(b), secondOf(a)); order != 0 {
		return order
	}
	return cmp.Or(
		cmp.Compare(a.Object.Namespace, b.Object.Namespace), cmp.Compare(a.Object.Name, b.Object.Name),
		cmp.Compare(a.Object.Kind, b.Object.Kind), cmp.Compare(a.Object.Group, b.Object.Group),
		cmp.Compare(a.File, b.File),
		cmp.Compare(a.Check, b.Check), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Subject, b.Subject),
	)
}

func secondOf(entry *report.Entry) int64 {
	if entry.Origin == nil {
		return 0
	}
	return entry.Origin.Time.Unix()
}

// boundCounts lists the largest groups. The others are counted by their check and state only.
func boundCounts(counts map[report.Group]int) []report.Count {
	all := sortedCounts(counts)
	if len(all) <= maxOmittedGroups {
		return all
	}
	merged := map[report.Group]int{}
	for i, count := range all {
		if i >= maxOmittedGroups {
			count.Rule = ""
		}
		merged[count.Group] += count.Count
	}
	return sortedCounts(merged)
}

func sortedCounts(counts map[report.Group]int) (sorted []report.Count) {
	for group, count := range counts {
		sorted = append(sorted, report.Count{Group: group, Count: count})
	}
	slices.SortFunc(sorted, func(a, b report.Count) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count),
			cmp.Compare(a.Check, b.Check), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.State, b.State))
	})
	return sorted
}
