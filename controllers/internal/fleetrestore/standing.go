package fleetrestore

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/fluxcd/pkg/apis/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/seal"
	"github.com/backflow-hub/backflow/internal/phrase"
	"github.com/backflow-hub/backflow/internal/standby"
)

// quietTime is how long a cluster that was ready may be behind before the status says so. Otherwise each commit would
// change Ready twice.
const quietTime = 3 * time.Second

// standing is how one cluster stands.
type standing struct {
	name    string
	finding status.Finding
	commit  string
	// behindSince is zero unless the cluster lacks a commit that is due.
	behindSince time.Time
	// failures are all that the last run found, if the finding is about them.
	failures []error
	// wasTried is true if a run for this generation has ended.
	wasTried bool
	// largePrune may be nil.
	largePrune *standby.LargePrune
}

func (s standing) isReady() bool { return s.finding.Status == metav1.ConditionTrue }

// hasFailure is false for a cluster that is ready, or only waits.
func (s standing) hasFailure() bool {
	return s.finding.Status == metav1.ConditionFalse && s.finding.Severity != status.SeverityNone &&
		s.finding.Reason != fleetapi.RolloutStoppedReason
}

// judge returns the first thing that keeps a cluster from being ready. StoppedBy is the cluster whose failure keeps it
// from its next run, or "". Outage is why its branch cannot be fetched, or nil.
func judge(c *clusterState, stoppedBy string, outage *status.Finding, now time.Time) (status.Finding, []error) {
	if problem := cmp.Or(c.problem, c.connectErr); problem != nil {
		return *problem, nil
	}
	if c.last != nil && len(c.last.Failures) > 0 {
		return describeFailures(*c.last), c.last.Failures
	}
	return judgeProgress(c, stoppedBy, outage, now), nil
}

func judgeProgress(c *clusterState, stoppedBy string, outage *status.Finding, now time.Time) status.Finding {
	switch {
	case stoppedBy != "":
		return status.Retrying(fleetapi.RolloutStoppedReason,
			"it is left as it is while the cluster %s fails", stoppedBy)
	case c.last == nil:
		return status.Pending(meta.ProgressingReason, "it has not been compared yet")
	case c.last.LargePrune != nil:
		return describeLargePrune(c.last.LargePrune)
	case c.last.PruneErr != nil:
		return status.Stalled(fleetapi.PruneRefusedReason, "%v", c.last.PruneErr)
	case len(c.conflicts) > 0:
		return status.Stalled(fleetapi.ObjectConflictReason,
			"%d object(s) are left to others, such as the %s to %s; take it out of one of the two folders",
			len(c.conflicts), c.conflicts[0].ID, c.conflicts[0].Owner)
	case outage != nil:
		return *outage
	case !c.behindSince.IsZero() && now.Sub(c.behindSince) >= quietTime:
		return status.Pending(meta.ProgressingReason, "a newer commit is on its way")
	}
	return status.True(meta.SucceededReason, "")
}

func describeLargePrune(prune *standby.LargePrune) status.Finding {
	amount := fmt.Sprintf("%d of %d objects", len(prune.Objects), prune.Total)
	if prune.Earlier > 0 {
		amount += fmt.Sprintf(" after the %d that were just pruned", prune.Earlier)
	}
	return status.Stalled(fleetapi.PruneNeedsApprovalReason, "to prune %s, set the annotation %s=%s; they are %s",
		amount, fleetapi.ApprovePruneAnnotation, prune.Code, phrase.Abridge(namesOf(prune.Objects), status.SampleSize))
}

func describeFailures(last outcome) status.Finding {
	first, more := last.Failures[0], phrase.AndMore(len(last.Failures)-1)
	switch {
	case last.isUnreachable():
		return status.Retrying(api.ConnectionFailedReason, "%v", first)
	case last.rehearsed:
		return status.Stalled(fleetapi.RehearsalFailedReason, "%v%s", first, more)
	case errors.Is(first, seal.ErrNoKey):
		return status.Stalled(fleetapi.DecryptionFailedReason,
			"%v; put its age key in the Secret of spec.decryption", first)
	}
	return status.Stalled(fleetapi.RestoreFailedReason, "%v%s", first, more)
}

func namesOf(ids []manifest.ID) (names []string) {
	for _, id := range ids {
		names = append(names, id.String())
	}
	return names
}

// sortStandings puts first those that fail, then those that lag most.
func sortStandings(all []standing, now time.Time) {
	rank := func(s standing) int {
		switch {
		case s.hasFailure():
			return 3 + int(s.finding.Severity)
		case !s.behindSince.IsZero():
			return 2
		case !s.isReady():
			return 1
		}
		return 0
	}
	slices.SortFunc(all, func(a, b standing) int {
		byLag := cmp.Compare(b.lag(now), a.lag(now))
		return cmp.Or(cmp.Compare(rank(b), rank(a)), byLag, cmp.Compare(a.name, b.name))
	})
}

func (s standing) lag(now time.Time) time.Duration {
	if s.behindSince.IsZero() {
		return 0
	}
	return now.Sub(s.behindSince)
}

// roundLag rounds down so far that a cluster which stays behind seldom changes the status.
func roundLag(lag time.Duration) time.Duration {
	for _, unit := range []time.Duration{time.Hour, time.Minute} {
		if lag >= unit {
			return lag.Truncate(unit)
		}
	}
	return lag.Truncate(quietTime)
}

// listStandbys takes sorted standings.
func listStandbys(all []standing, now time.Time) (listed []fleetapi.StandbyStatus) {
	for _, s := range all[:min(len(all), fleetapi.MaxStandbys)] {
		entry := fleetapi.StandbyStatus{Cluster: s.name, Ready: s.isReady(), Reason: s.finding.Reason, Commit: s.commit}
		if !s.isReady() && !s.behindSince.IsZero() {
			entry.BehindSince, entry.Lag.Duration = status.Time(s.behindSince), roundLag(s.lag(now))
		}
		if s.hasFailure() {
			entry.Failure = status.Text(s.finding.Message)
		}
		listed = append(listed, entry)
	}
	return listed
}
