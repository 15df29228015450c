package main

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/backflow-hub/backflow/internal/view"
)

// clustersThatFit is about how many columns of images a wide terminal has room for.
const clustersThatFit = 4

func printImageMatrix(stdout io.Writer, images view.Images, now time.Time) error {
	if len(images.Items) == 0 {
		return nil
	}
	table := tabwriter.NewWriter(stdout, 0, 0, 3, ' ', 0)
	printRow(table, slices.Concat([]string{"NAMESPACE", "WORKLOAD", "CONTAINER"}, images.Clusters)...)
	for _, row := range images.Items {
		cells := make([]string, len(images.Clusters))
		for _, cell := range row.Cells {
			text := markedImage(cell)
			if cell.Changed != nil {
				text += " (" + duration.ShortHumanDuration(max(0, now.Sub(cell.Changed.Time))) + ")"
			}
			cells[slices.Index(images.Clusters, cell.Cluster)] = text
		}
		printRow(table, append(containerColumns(row), cells...)...)
	}
	return table.Flush()
}

func printImageList(stdout io.Writer, images view.Images) error {
	if len(images.Items) == 0 {
		return nil
	}
	table := tabwriter.NewWriter(stdout, 0, 0, 3, ' ', 0)
	printRow(table, "NAMESPACE", "WORKLOAD", "CONTAINER", "CLUSTER", "IMAGE", "CHANGED", "AUTHOR")
	for _, row := range images.Items {
		for _, cell := range row.Cells {
			var when, author string
			if cell.Changed != nil {
				when, author = cell.Changed.Time.Local().Format(timeLayout), cell.Changed.Author
			}
			printRow(table, append(containerColumns(row), cell.Cluster, markedImage(cell), when, author)...)
		}
	}
	return table.Flush()
}

func containerColumns(row view.ImageRow) []string {
	container := row.Container
	if row.Init {
		container += " (init)"
	}
	return []string{row.Namespace, row.Kind + "/" + row.Name, container}
}

func markedImage(cell view.ImageCell) string {
	if cell.Odd {
		return cell.Image + " *"
	}
	return cell.Image
}

func imagesSummary(images view.Images, query view.ImagesQuery, isMatrix bool) string {
	switch {
	case images.Total > 0:
	case query.DifferingOnly:
		return "No container has more than one image."
	case len(query.Namespaces)+len(query.Kinds)+len(query.Text) > 0:
		return "No container fits the filters."
	default:
		return "The folder has no workload. Check --branch and --path, and that the mirror takes Deployments."
	}
	summary := fmt.Sprintf("%d container(s) on %d cluster(s), %d with more than one image.",
		images.Total, len(images.Clusters), images.Differing)
	if slices.ContainsFunc(images.Items, func(row view.ImageRow) bool { return row.Differs && row.Usual != "" }) {
		summary += " A * marks one that is not the majority's."
	}
	if isMatrix && len(images.Clusters) > clustersThatFit {
		summary += " For shorter lines, use --list or --cluster."
	}
	return summary
}
