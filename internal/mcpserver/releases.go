package mcpserver

import (
	"cmp"
	"slices"

	"github.com/backflow-hub/backflow/internal/view"
)

type release struct {
	Namespace  string  `json:"namespace"`
	Name       string  `json:"name"`
	Charts     []chart `json:"charts" jsonschema:"The most common first."`
	MoreCharts int     `json:"moreCharts,omitempty"`
}

type chart struct {
	Chart        string     `json:"chart"`
	Version      string     `json:"version"`
	AppVersion   string     `json:"appVersion,omitempty"`
	Status       string     `json:"status" jsonschema:"Helm's, such as deployed or failed."`
	Odd          bool       `json:"odd,omitempty" jsonschema:"True if most clusters have one other chart version."`
	Clusters     []imageUse `json:"clusters"`
	MoreClusters int        `json:"moreClusters,omitempty"`
}

// newRelease names each chart version once for each status, so that a failed upgrade does not pass for a finished one.
func newRelease(row view.ReleaseRow) release {
	var all []chart
	positions := map[view.Release]int{}
	for _, cell := range row.Cells {
		key := cell.Release
		// Each cluster counts its own revisions.
		key.Revision = 0
		at, known := positions[key]
		if !known {
			at, positions[key] = len(all), len(all)
			all = append(all, chart{
				Chart: cell.Chart, Version: cell.Version, AppVersion: cell.AppVersion, Status: cell.Status,
				Odd: cell.Odd,
			})
		}
		all[at].Clusters = append(all[at].Clusters, newImageUse(cell.Cluster, cell.Changed))
	}
	slices.SortStableFunc(all, func(a, b chart) int { return cmp.Compare(len(b.Clusters), len(a.Clusters)) })
	for i := range all {
		all[i].Clusters, all[i].MoreClusters = first(all[i].Clusters, maxListedClusters)
	}
	r := release{Namespace: row.Namespace, Name: row.Name}
	r.Charts, r.MoreCharts = first(all, maxImages)
	return r
}
