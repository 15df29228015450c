package changealert

import (
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/controllers/internal/shared/job"
	"github.com/backflow-hub/backflow/controllers/internal/shared/sinks"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/controllers/sink"
)

// sinkState is what the reconciler keeps of one sink. Each has its own backlog and job, so a slow one delays no other.
type sinkState struct {
	status  fleetapi.ChangeSinkStatus
	backoff sinks.Backoff
	// isUnusable is true if the Secret is missing or wrong.
	isUnusable bool
	// read is how far each branch has been read for the sink. What it has not taken of that is in sending, which is
	// the message of delivery, or in waiting.
	read             positions
	sending, waiting backlog
	// delivery is nil unless one is running, or has a result that was not collected.
	delivery *job.Job[deliveryResult]
}

type deliveryResult struct {
	retryAfter time.Duration
	err        error
}

// told returns the positions up to which the sink has taken every change.
func (s *sinkState) told() positions {
	told := maps.Clone(s.read)
	maps.Copy(told, s.waiting.from)
	maps.Copy(told, s.sending.from)
	return told
}

// setConfig takes the content of a Secret that is usable.
func (s *sinkState) setConfig(config sink.Config, now time.Time) {
	s.backoff.SetConfig(config, &s.status.RetryTime)
	// An error with no retry time was about the Secret. A failed delivery stops mattering if nothing is left to send.
	isObsolete := s.delivery == nil && s.waiting.isEmpty() && now.After(s.status.RetryTime.Time)
	if s.status.RetryTime.IsZero() || isObsolete {
		s.status.Error, s.status.RetryTime = "", metav1.Time{}
	}
}

// dueTime returns when the next message is to be sent. Stored are the sinks in the status as the API server has it.
func (s *sinkState) dueTime(stored []fleetapi.ChangeSinkStatus, interval time.Duration) (_ time.Time, needed bool) {
	// Otherwise a restart would repeat the last message and this one.
	lastIsStored := s.status.Messages == 0 || slices.ContainsFunc(stored, func(other fleetapi.ChangeSinkStatus) bool {
		return other.Name == s.status.Name && other.Messages == s.status.Messages
	})
	if s.delivery != nil || s.waiting.isEmpty() || !lastIsStored {
		return time.Time{}, false
	}
	burstEnd := sinks.BurstEnd(s.waiting.first, s.waiting.last)
	return slices.MaxFunc([]time.Time{burstEnd, s.status.SentTime.Add(interval), s.status.RetryTime.Time},
		time.Time.Compare), true
}

// finishDelivery keeps the changes of a message that failed, so that the next one has them and all that came since.
func (s *sinkState) finishDelivery(result deliveryResult, now time.Time) {
	sent := s.sending
	s.delivery, s.sending = nil, backlog{}
	if result.err == nil {
		s.backoff.Succeed()
		s.status.Messages++
		s.status.SentTime, s.status.Error, s.status.RetryTime = status.Time(now), "", metav1.Time{}
		return
	}
	sent.add(s.waiting)
	s.waiting = sent
	s.status.Error = result.err.Error()
	s.status.RetryTime = s.backoff.Fail(now, result.retryAfter)
}
