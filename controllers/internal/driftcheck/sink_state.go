package driftcheck

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/controllers/internal/shared/job"
	"github.com/backflow-hub/backflow/controllers/internal/shared/sinks"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/controllers/sink"
)

// sinkState is what the reconciler keeps of one sink. Each has its own job, so a slow sink delays no other.
type sinkState struct {
	status fleetapi.SinkStatus
	// config is what the sink's Secret held when it was last read.
	config sink.Config
	// delivery is nil unless one is running, or has a result that was not collected.
	delivery *job.Job[deliveryResult]
	// failures counts the deliveries in a row that failed.
	failures int
}

type deliveryResult struct {
	// hash is that of the drift that was sent.
	hash       string
	retryAfter time.Duration
	err        error
}

// setConfig ends the backoff if the Secret has changed, since someone has probably corrected it.
func (s *sinkState) setConfig(config sink.Config) {
	wasRead := s.config != sink.Config{}
	if wasRead && config != s.config {
		s.failures = 0
		s.status.RetryTime = metav1.Time{}
	}
	s.config = config
}

func (s *sinkState) finishDelivery(result deliveryResult, now time.Time) {
	s.delivery = nil
	if result.err == nil {
		s.failures = 0
		s.status.SentHash = result.hash
		s.status.SentTime = status.Time(now)
		s.clearError()
		return
	}
	s.failures++
	s.status.Error = result.err.Error()
	s.status.RetryTime = sinks.RetryTime(now, s.failures, result.retryAfter)
}

func (s *sinkState) clearError() {
	s.status.Error = ""
	s.status.RetryTime = metav1.Time{}
}

// deliveryPlan is what a usable sink needs next.
type deliveryPlan struct {
	// needed is true if the sink must be sent a message about the drift with this hash, at notBefore or later.
	needed    bool
	hash      string
	notBefore time.Time
	// clearError is true if the error in the sink's status does not apply any more.
	clearError bool
}

// planDelivery compares what a sink was last sent with the last outcome.
func planDelivery(sent fleetapi.SinkStatus, last outcome, interval time.Duration, now time.Time) deliveryPlan {
	// An unknown outcome neither raises an alert nor clears one.
	known := last.inSync.Status != metav1.ConditionUnknown
	next := deliveryPlan{hash: sent.SentHash}
	if known {
		next.hash = last.result.Hash
	}
	changed := next.hash != sent.SentHash
	// Alertmanager ends an alert that is not sent again.
	isFiringAlert := sent.Type == sink.Alertmanager && next.hash != ""
	next.needed = changed || isFiringAlert

	backingOff := !sent.RetryTime.IsZero()
	switch {
	case backingOff:
		next.notBefore = sent.RetryTime.Time
	case isFiringAlert && !changed:
		next.notBefore = sent.SentTime.Add(min(interval, sink.AlertRefresh))
	}

	// An error with no retry time was about the Secret, which is usable now. A failed delivery stops mattering once
	// its message is obsolete and its backoff has ended.
	obsolete := known && !next.needed && now.After(sent.RetryTime.Time)
	next.clearError = !backingOff || obsolete
	return next
}
