package fleetrestore

import (
	"slices"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"k8s.io/apimachinery/pkg/types"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/controllers/internal/shared/branches"
	"github.com/backflow-hub/backflow/controllers/internal/shared/sinks"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/internal/standby"
)

// restoreState is what the reconciler keeps of one FleetRestore between reconciles.
type restoreState struct {
	uid types.UID
	// enqueue asks for a reconcile. It does not block.
	enqueue func()
	// seen is progress.Seen.
	seen int64

	// settings, which have no keys, and settingsErr are those of the generation.
	generation  int64
	settings    settings
	settingsErr error
	delay       time.Duration
	// request is the reconcile annotation for which the branches were last fetched.
	request string

	sources  map[branches.Key]*source
	clusters map[string]*clusterState
	// redated starts from the status, and then runs ahead of it.
	redated []fleetapi.RedatedCommit
	sinks   *sinks.Notifier
	// statusTime is when the status was last written.
	statusTime time.Time
}

func newRestoreState(restore *fleetapi.FleetRestore, records map[recordKey]*record, enqueue func()) *restoreState {
	s := &restoreState{
		uid: restore.UID, enqueue: enqueue, seen: time.Now().UnixNano(),
		sources: map[branches.Key]*source{}, clusters: map[string]*clusterState{},
		redated: slices.Clone(restore.Status.RedatedCommits), sinks: sinks.NewNotifier(restore.Status.Sinks, enqueue),
	}
	for key, r := range records {
		if key.UID == restore.UID {
			s.seen = min(s.seen, r.Seen)
		}
	}
	for _, stored := range restore.Status.Standbys {
		s.clusters[stored.Cluster] = &clusterState{behindSince: stored.BehindSince.Time}
	}
	return s
}

// setSpec takes a new generation of the spec.
func (s *restoreState) setSpec(restore *fleetapi.FleetRestore) {
	if s.generation == restore.Generation {
		return
	}
	s.generation = restore.Generation
	s.settings, s.settingsErr = settingsOf(restore.Spec)
	if s.delay != restore.Spec.Delay.Duration {
		// A timeline has forgotten the commits that a longer delay needs.
		closeUnused(s.sources, nil)
	}
	s.delay = restore.Spec.Delay.Duration
}

// stop ends all work.
func (s *restoreState) stop() {
	closeUnused(s.sources, nil)
	for _, cluster := range s.clusters {
		cluster.stop()
	}
	s.sinks.Stop()
}

// delayOf returns how a branch is followed.
func (s *restoreState) delayOf(branch string) standby.Delay {
	delay := standby.Delay{Duration: s.delay}
	for _, redated := range s.redated {
		if redated.Branch == branch {
			delay.Corrections = append(delay.Corrections, standby.Correction{
				Dated:     standby.Dated{Commit: plumbing.NewHash(redated.Commit), Time: redated.Time.Time},
				Rewritten: redated.Rewritten,
			})
		}
	}
	return delay
}

// addCorrections keeps the latest that fit the status.
func (s *restoreState) addCorrections(branch string, corrections []standby.Correction) {
	for _, correction := range corrections {
		s.redated = append(s.redated, fleetapi.RedatedCommit{
			Branch: branch, Commit: correction.Commit.String(), Rewritten: correction.Rewritten,
			// The extra second rounds the time up, so that the commit is never due early.
			Time: status.Time(correction.Time.Add(time.Second)),
		})
	}
	s.redated = s.redated[max(0, len(s.redated)-standby.MaxCorrections):]
}
