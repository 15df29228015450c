package view

import (
	"hash/fnv"
	"io"
	"iter"

	"github.com/backflow-hub/backflow/internal/index"
	"github.com/backflow-hub/backflow/internal/policy/report"
)

// maxCausedFindings is the most findings to list with one change.
const maxCausedFindings = 20

// blamed returns the failures whose origin is known. An excepted finding marks no change.
func (s *Source) blamed() iter.Seq[seenEntry] {
	return func(yield func(seenEntry) bool) {
		for i := range s.Reports {
			for entry := range s.entriesOf(&s.Reports[i]) {
				if entry.Origin != nil && entry.State() == report.Failed && !yield(entry) {
					return
				}
			}
		}
	}
}

// causedBy returns, for each of some changes, the failures that it brought in and that still hold.
func (a Access) causedBy(rows []index.Change) [][]seenEntry {
	// positions has those in rows, by source and then by commit.
	positions := map[int]map[string][]int{}
	for i, row := range rows {
		if positions[row.Area] == nil {
			positions[row.Area] = map[string][]int{}
		}
		commit := row.Commit.String()
		positions[row.Area][commit] = append(positions[row.Area][commit], i)
	}
	caused := make([][]seenEntry, len(rows))
	for area, byCommit := range positions {
		for entry := range a.Sources[area].blamed() {
			for _, i := range byCommit[entry.Origin.Commit] {
				row, changed := rows[i], entry.changed()
				entry.statesNoNamespace = row.ID.Namespace == "" && changed.Namespace != ""
				if entry.statesNoNamespace {
					changed.Namespace = ""
				}
				if hasIdentity(row, changed) && entry.report.Dir == entry.source.reportDirOf(row.Place) {
					caused[i] = append(caused[i], entry)
				}
			}
		}
	}
	return caused
}

// reportDirOf returns the innermost folder with a report that holds a file. With a hub, it is empty as every Dir is.
func (s *Source) reportDirOf(place string) (dir string) {
	for _, r := range s.Reports {
		if r.Dir != "" && isWithin(place, r.Dir) && (dir == "" || isWithin(r.Dir, dir)) {
			dir = r.Dir
		}
	}
	return dir
}

// addFindings gives a change the failures that it brought in.
func (a Access) addFindings(detail *ChangeDetail, row index.Change) {
	caused := a.causedBy([]index.Change{row})[0]
	detail.Findings = len(caused)
	for _, entry := range caused[:min(len(caused), maxCausedFindings)] {
		detail.Caused = append(detail.Caused, entry.view())
	}
}

// MarksKey changes when a finding appears that marks a change, or one clears. It is zero if there is none.
func (a Access) MarksKey() (key uint64) {
	hash := fnv.New64a()
	for i := range a.Sources {
		for entry := range a.Sources[i].blamed() {
			hash.Reset()
			_, _ = io.WriteString(hash, entry.Origin.Commit+entry.changed().String())
			key += hash.Sum64()
		}
	}
	return key
}
