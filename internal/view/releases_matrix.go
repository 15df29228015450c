package view

import (
	"slices"

	"github.com/backflow-hub/backflow/internal/helm"
	"github.com/backflow-hub/backflow/internal/inventory"
)

// releaseMatrix returns a row for each release that a filter selects, sorted, and says what it left out. A row is that
// of a container with no name, whose image is the chart version.
func releaseMatrix(group []*holding, filter ObjectFilter) (_ []*matrixRow, notes []string) {
	text := filter.Text
	filter.Text = ""
	matches := filter.matcher()
	byKey := map[containerKey]*matrixRow{}
	var unreadable, ambiguous []string
	for _, h := range group {
		for id, release := range h.objects {
			hasOtherChart := func(other *held) bool { return chartVersionOf(other) != chartVersionOf(release) }
			switch {
			case !helm.IsRelease(id) || !matches(id):
			case release.Release == nil:
				unreadable = append(unreadable, id.String()+" on "+h.cluster)
			case slices.ContainsFunc(release.others, hasOtherChart):
				ambiguous = append(ambiguous, id.String()+" on "+h.cluster)
			default:
				addCell(byKey, h.cluster, release, inventory.Container{Image: chartVersionOf(release)})
			}
		}
	}
	return rowsWithText(byKey, text), slices.Concat(
		listNote("Left out, because the chart cannot be read: %s.", unreadable),
		listNote("Left out, because several files give different charts: %s.", ambiguous))
}

// chartVersionOf is empty for a release that cannot be read.
func chartVersionOf(release *held) string {
	if release.Release == nil {
		return ""
	}
	return newRelease(*release.Release).ChartVersion()
}

// releaseView is view for a row of releaseMatrix.
func (r *matrixRow) releaseView(changed func(release *held, container string) *Origin) ReleaseRow {
	images := r.view(changed)
	row := ReleaseRow{Namespace: images.Namespace, Name: images.Name, Usual: images.Usual, Differs: images.Differs}
	for i, cell := range images.Cells {
		row.Cells = append(row.Cells, ReleaseCell{
			Cluster: cell.Cluster, Release: newRelease(*r.cells[i].workload.Release),
			Odd: cell.Odd, Changed: cell.Changed, Link: cell.Link,
		})
	}
	return row
}
