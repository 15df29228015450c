package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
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
			text := markOdd(cell.Image, cell.Odd) + ageOf(cell.Changed, now)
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
			when, author := originColumns(cell.Changed)
			printRow(table, append(containerColumns(row), cell.Cluster, markOdd(cell.Image, cell.Odd), when, author)...)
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

func markOdd(version string, isOdd bool) string {
	if isOdd {
		return version + " *"
	}
	return version
}

// ageOf returns a text such as " (3d)". It is empty if the change is not known.
func ageOf(changed *view.Origin, now time.Time) string {
	if changed == nil {
		return ""
	}
	return " (" + duration.ShortHumanDuration(max(0, now.Sub(changed.Time))) + ")"
}

func originColumns(changed *view.Origin) (when, author string) {
	if changed == nil {
		return "", ""
	}
	return changed.Time.Local().Format(timeLayout), changed.Author
}

func imagesSummary(images view.Images, query view.ImagesQuery, isMatrix bool) string {
	switch {
	case images.Total+images.TotalReleases > 0:
	case query.DifferingOnly:
		return "No container has more than one image."
	case len(query.Namespaces)+len(query.Kinds)+len(query.Text) > 0:
		return "No container fits the filters."
	default:
		return "The folder has no workload. Check --branch and --path, and that the mirror takes Deployments."
	}
	var counts []string
	if images.Total > 0 {
		counts = append(counts, fmt.Sprintf("%d container(s) on %d cluster(s), %d with more than one image.",
			images.Total, len(images.Clusters), images.Differing))
	}
	if images.TotalReleases > 0 {
		counts = append(counts, fmt.Sprintf("%d Helm release(s), %d with more than one chart version.",
			images.TotalReleases, images.DifferingReleases))
	}
	summary := strings.Join(counts, " ")
	if slices.ContainsFunc(images.Items, func(row view.ImageRow) bool { return row.Differs && row.Usual != "" }) ||
		slices.ContainsFunc(images.Releases, func(row view.ReleaseRow) bool { return row.Differs && row.Usual != "" }) {
		summary += " A * marks one that is not the majority's."
	}
	if isMatrix && len(images.Clusters) > clustersThatFit {
		summary += " For shorter lines, use --list or --cluster."
	}
	return summary
}
