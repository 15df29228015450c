package pages

import (
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/web/link"
)

// notableLag is the lag from which a cluster is marked. A commit window may last a minute.
const notableLag = 2 * time.Minute

var errNoHub = pageError{view.ErrNotFound, "only a hub knows its clusters’ health, and this page runs without one"}

type fleetData struct {
	view.Fleet
	Rows         []clusterRow
	RestoreCards []restoreCard
	// These count clusters, except that the last counts pull requests.
	Unhealthy, Drifted, Lagging, OpenPullRequests int
	Time                                          time.Time
}

type clusterRow struct {
	*view.Cluster
	// Lag is empty if it is not known.
	Lag       string
	IsLagging bool
}

func (s *Site) fleet(r request) (page, error) {
	if s.options.Fleet == nil {
		return page{}, errNoHub
	}
	fleet, err := s.options.Fleet(r.Request)
	return page{template: "fleet", title: "Fleet", section: link.FleetPath, data: newFleetData(fleet, time.Now())}, err
}

func newFleetData(fleet view.Fleet, now time.Time) fleetData {
	data := fleetData{Fleet: fleet, Time: now}
	for _, cluster := range fleet.Clusters {
		row := clusterRow{Cluster: cluster}
		if cluster.LagSeconds != nil {
			lag := time.Duration(*cluster.LagSeconds) * time.Second
			row.Lag, row.IsLagging = duration.HumanDuration(lag), lag >= notableLag
		}
		data.Rows = append(data.Rows, row)
		if !cluster.Ready {
			data.Unhealthy++
		}
		if row.IsLagging {
			data.Lagging++
		}
		if cluster.Drift != nil && cluster.Drift.Total() > 0 {
			data.Drifted++
		}
	}
	for _, restore := range fleet.Restores {
		data.RestoreCards = append(data.RestoreCards, newRestoreCard(restore))
	}
	for _, request := range fleet.PullRequests {
		if request.State == api.PullRequestOpen {
			data.OpenPullRequests++
		}
	}
	return data
}
