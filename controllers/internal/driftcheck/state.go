package driftcheck

import (
	"time"

	"github.com/fluxcd/pkg/apis/meta"
	"k8s.io/apimachinery/pkg/types"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/controllers/internal/shared/job"
	"github.com/backflow-hub/backflow/controllers/internal/shared/sinks"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/engine"
)

// checkState is what the reconciler keeps of one DriftCheck between reconciles.
type checkState struct {
	uid types.UID
	// enqueue asks for a reconcile of the check. It does not block.
	enqueue func()

	trigger trigger
	outcome outcome
	// handledRequest is the reconcile annotation that outcome answers.
	handledRequest string
	// comparison is nil unless one is running, or has a result that was not collected.
	comparison     *job.Job[outcome]
	nextComparison time.Time
	// failures counts the comparisons in a row that did not finish.
	failures int

	sinks *sinks.Notifier
}

// trigger holds the values whose change starts a new comparison at once.
type trigger struct {
	generation int64
	request    string
	mirror     *engine.Mirror
}

func newCheckState(check *fleetapi.DriftCheck, enqueue func()) *checkState {
	return &checkState{
		uid:            check.UID,
		enqueue:        enqueue,
		handledRequest: check.Status.LastHandledReconcileAt,
		sinks:          sinks.NewNotifier(check.Status.Sinks, enqueue),
	}
}

// setTrigger makes a new comparison due if the trigger has changed. The status keeps the last result meanwhile,
// unless the spec has changed.
func (s *checkState) setTrigger(current trigger) {
	if current == s.trigger {
		return
	}
	if current.generation != s.trigger.generation || s.outcome.result == nil {
		s.outcome = outcome{inSync: status.Pending(meta.ProgressingReason, "the check is running")}
	}
	s.trigger = current
	s.comparison.Cancel()
	s.comparison = nil
	s.nextComparison = time.Time{}
	s.failures = 0
}

func (s *checkState) setOutcome(current outcome) {
	s.outcome = current
	s.handledRequest = s.trigger.request
}

// finishComparison records an outcome, and schedules the next comparison. One that failed is repeated sooner.
func (s *checkState) finishComparison(finished outcome, interval time.Duration, now time.Time) {
	if finished.result == nil {
		s.failures++
		interval = min(interval, job.Backoff(s.failures))
	} else {
		s.failures = 0
	}
	s.setOutcome(finished)
	s.comparison = nil
	s.nextComparison = now.Add(interval)
}
