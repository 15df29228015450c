package sinks

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/controllers/internal/shared/job"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/controllers/sink"
)

// sinkState is what a Notifier keeps of one sink. Each has its own job, so a slow sink delays no other.
type sinkState struct {
	status  fleetapi.SinkStatus
	backoff Backoff
	// delivery is nil unless one is running, or has a result that was not collected.
	delivery *job.Job[deliveryResult]
}

type deliveryResult struct {
	// hash is that of the findings that was sent.
	hash       string
	retryAfter time.Duration
	err        error
}

func (s *sinkState) finishDelivery(result deliveryResult, now time.Time) {
	s.delivery = nil
	if result.err == nil {
		s.backoff.Succeed()
		s.status.SentHash = result.hash
		s.status.SentTime = status.Time(now)
		s.clearError()
		return
	}
	s.status.Error = result.err.Error()
	s.status.RetryTime = s.backoff.Fail(now, result.retryAfter)
}

func (s *sinkState) clearError() {
	s.status.Error = ""
	s.status.RetryTime = metav1.Time{}
}

// deliveryPlan is what a usable sink needs next.
type deliveryPlan struct {
	// needed is true if the sink must be sent a message about the findings with this hash, at notBefore or later.
	needed    bool
	hash      string
	notBefore time.Time
	// clearError is true if the error in the sink's status does not apply any more.
	clearError bool
}

// planDelivery compares what a sink was last sent with the news.
func planDelivery(sent fleetapi.SinkStatus, news News, now time.Time) deliveryPlan {
	// An unknown outcome neither raises an alert nor clears one.
	next := deliveryPlan{hash: sent.SentHash}
	if news.Known {
		next.hash = news.Hash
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
		next.notBefore = sent.SentTime.Add(min(news.Interval, sink.AlertRefresh))
	}

	// An error with no retry time was about the Secret, which is usable now. A failed delivery stops mattering once
	// its message is obsolete and its backoff has ended.
	obsolete := news.Known && !next.needed && now.After(sent.RetryTime.Time)
	next.clearError = !backingOff || obsolete
	return next
}
