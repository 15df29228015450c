package main

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"text/tabwriter"
	"time"

	"github.com/backflow-hub/backflow/internal/view"
)

// newReleaseTable sets the table apart from that of the containers, if there is one.
func newReleaseTable(stdout io.Writer, images view.Images) *tabwriter.Writer {
	table := tabwriter.NewWriter(stdout, 0, 0, 3, ' ', 0)
	if len(images.Items) > 0 {
		_, _ = fmt.Fprintln(table)
	}
	return table
}

func printReleaseMatrix(stdout io.Writer, images view.Images, now time.Time) error {
	if len(images.Releases) == 0 {
		return nil
	}
	table := newReleaseTable(stdout, images)
	printRow(table, slices.Concat([]string{"NAMESPACE", "HELM RELEASE"}, images.Clusters)...)
	for _, row := range images.Releases {
		cells := make([]string, len(images.Clusters))
		for _, cell := range row.Cells {
			text := markOdd(cell.ChartVersion(), cell.Odd)
			if !cell.IsDeployed() {
				text += " " + cell.Status
			}
			cells[slices.Index(images.Clusters, cell.Cluster)] = text + ageOf(cell.Changed, now)
		}
		printRow(table, append([]string{row.Namespace, row.Name}, cells...)...)
	}
	return table.Flush()
}

func printReleaseList(stdout io.Writer, images view.Images) error {
	if len(images.Releases) == 0 {
		return nil
	}
	table := newReleaseTable(stdout, images)
	printRow(table,
		"NAMESPACE", "HELM RELEASE", "CLUSTER", "CHART", "APP VERSION", "REVISION", "STATUS", "CHANGED", "AUTHOR")
	for _, row := range images.Releases {
		for _, cell := range row.Cells {
			when, author := originColumns(cell.Changed)
			printRow(table, row.Namespace, row.Name, cell.Cluster, markOdd(cell.ChartVersion(), cell.Odd),
				cell.AppVersion, strconv.Itoa(cell.Revision), cell.Status, when, author)
		}
	}
	return table.Flush()
}
