package view

import "github.com/backflow-hub/backflow/internal/helm"

// Release is what may be shown of a Helm release. That is never its values.
type Release struct {
	Chart      string `json:"chart"`
	Version    string `json:"version"`
	AppVersion string `json:"appVersion,omitempty"`
	Revision   int    `json:"revision"`
	// Status is Helm's: deployed or failed.
	Status string `json:"status"`
}

func newRelease(spec helm.Spec) Release {
	return Release{
		Chart: spec.Chart, Version: spec.Version, AppVersion: spec.AppVersion, Revision: spec.Revision,
		Status: string(spec.Status),
	}
}

// ChartVersion names the chart and its version as helm list does, such as api-1.3.0.
func (r Release) ChartVersion() string { return r.Chart + "-" + r.Version }

// IsDeployed is false for a release whose last operation failed.
func (r Release) IsDeployed() bool { return r.Status == string(helm.Deployed) }

// ReleaseRow is one Helm release, on each cluster that has it.
type ReleaseRow struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Usual is the ChartVersion of more than half of the cells. It is empty if none is.
	Usual string `json:"usual,omitempty"`
	// Differs is true if the cells have more than one ChartVersion.
	Differs bool `json:"differs"`
	// Cells are in the order of Images.Clusters, without the clusters that lack the release.
	Cells []ReleaseCell `json:"cells"`
}

// ReleaseCell is one release on one cluster.
type ReleaseCell struct {
	Cluster string `json:"cluster"`
	Release
	// Odd is true if the row has a usual chart version, and this is another.
	Odd bool `json:"odd"`
	// Changed is the change that set the chart version. It is nil if that is not known.
	Changed *Origin `json:"changed,omitempty"`
	// Link is the path of the release's history.
	Link string `json:"link"`
}
