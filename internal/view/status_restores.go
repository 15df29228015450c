package view

import (
	"cmp"
	"time"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
)

// FleetRestore is how far the clusters of one FleetRestore are.
type FleetRestore struct {
	Name string `json:"name"`
	// Mode is Apply or Rehearse.
	Mode string `json:"mode"`
	// Branch and Path are as the spec has them, with their variables.
	Branch string `json:"branch"`
	Path   string `json:"path"`
	// DelaySeconds is how far the clusters are meant to be behind the folder.
	DelaySeconds int64 `json:"delaySeconds,omitempty"`
	Suspended    bool  `json:"suspended,omitempty"`
	// Problem is nil if the FleetRestore is ready.
	Problem  *Problem   `json:"problem,omitempty"`
	Clusters ReadyCount `json:"clusters"`
	// Standbys are those that the status lists, in its order: first those that fail, and then those that lag most.
	Standbys []Standby `json:"standbys"`
}

// Unlisted counts the clusters that the status has no room for.
func (r FleetRestore) Unlisted() int { return max(0, int(r.Clusters.Total)-len(r.Standbys)) }

// Standby is how one cluster of a FleetRestore stands.
type Standby struct {
	Cluster string `json:"cluster"`
	Ready   bool   `json:"ready"`
	// Reason is Succeeded, or else why the cluster is not ready.
	Reason string `json:"reason"`
	// Commit is the last one that was applied whole, or that passed its rehearsal.
	Commit string `json:"commit,omitempty"`
	// LagSeconds is how long the cluster has lacked a commit that is due.
	LagSeconds int64 `json:"lagSeconds"`
	// Failure is the first thing that fails on the cluster.
	Failure string `json:"failure,omitempty"`
}

// Lag is LagSeconds as a duration.
func (s Standby) Lag() time.Duration { return time.Duration(s.LagSeconds) * time.Second }

// listRestores sorts them by name.
func listRestores(all []fleetapi.FleetRestore, now time.Time) (restores []FleetRestore) {
	for _, object := range sortedByName(all) {
		spec, status := object.Spec, object.Status
		restore := FleetRestore{
			Name: object.Name, Mode: string(cmp.Or(spec.Mode, fleetapi.RestoreApply)),
			Branch: spec.Source.Branch, Path: spec.Source.Path,
			DelaySeconds: int64(spec.Delay.Seconds()), Suspended: spec.Suspend,
			Clusters: ReadyCount{Ready: status.Clusters.Ready, Total: status.Clusters.Desired},
			Standbys: []Standby{},
		}
		if problems := readinessProblems("FleetRestore", &object); len(problems) > 0 {
			restore.Problem = &problems[0]
		}
		for _, standby := range status.Standbys {
			restore.Standbys = append(restore.Standbys, newStandby(standby, now))
		}
		restores = append(restores, restore)
	}
	return restores
}

// newStandby counts the lag up to now, because the status is not written each second.
func newStandby(status fleetapi.StandbyStatus, now time.Time) Standby {
	lag := status.Lag.Duration
	if !status.BehindSince.IsZero() {
		lag = max(lag, now.Sub(status.BehindSince.Time))
	}
	return Standby{
		Cluster: status.Cluster, Ready: status.Ready, Reason: status.Reason, Commit: status.Commit,
		LagSeconds: int64(lag.Seconds()), Failure: status.Failure,
	}
}
