package pages

import (
	"cmp"

	"github.com/backflow-hub/backflow/internal/view"
)

// releaseMatrix is a page of Helm releases as a table shows it.
type releaseMatrix struct {
	Columns []string
	// OddFirst is true if the clusters with odd chart versions were moved to the front.
	OddFirst bool
	Rows     []releaseRow
}

type releaseRow struct {
	view.ReleaseRow
	// Chart is that of all the row's cells, if they have one.
	Chart string
	// UsualVersion is short for the usual chart version, and UsualCount counts its cells.
	UsualVersion string
	UsualCount   int
	// Versions counts the row's chart versions.
	Versions int
	// ByColumn has a cell for each column. One with no release has no cluster.
	ByColumn []releaseCell
}

type releaseCell struct {
	view.ReleaseCell
	// Label is the version, after the chart's name if the row has several charts.
	Label string
}

func newReleaseMatrix(images view.Images) (m releaseMatrix) {
	hasOdd := map[string]bool{}
	for _, row := range images.Releases {
		for _, cell := range row.Cells {
			hasOdd[cell.Cluster] = hasOdd[cell.Cluster] || cell.Odd
		}
	}
	m.Columns, m.OddFirst = chooseColumns(images.Clusters, hasOdd)
	positions := positionsOf(m.Columns)
	for _, row := range images.Releases {
		m.Rows = append(m.Rows, newReleaseRow(row, positions))
	}
	return m
}

func newReleaseRow(row view.ReleaseRow, columns map[string]int) releaseRow {
	shown := releaseRow{ReleaseRow: row, ByColumn: make([]releaseCell, len(columns))}
	charts, versions := map[string]bool{}, map[string]bool{}
	for _, cell := range row.Cells {
		charts[cell.Chart], versions[cell.ChartVersion()] = true, true
	}
	shown.Versions = len(versions)
	for _, cell := range row.Cells {
		label := cell.ChartVersion()
		if len(charts) == 1 {
			shown.Chart, label = cell.Chart, cmp.Or(cell.Version, label)
		}
		shown.ByColumn[columns[cell.Cluster]] = releaseCell{ReleaseCell: cell, Label: label}
		if cell.ChartVersion() == row.Usual {
			shown.UsualVersion = label
			shown.UsualCount++
		}
	}
	return shown
}
