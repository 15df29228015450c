package notify

import (
	"context"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/controllers/internal/shared/job"
	"github.com/backflow-hub/backflow/controllers/internal/shared/sinks"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/controllers/sink"
)

// maxStartWait is how long a message waits for targets that are still getting their first verdicts.
const maxStartWait = time.Minute

// sinkState is what a Notifier keeps of one sink. Each has its own job, so a slow sink delays no other.
type sinkState struct {
	status  fleetapi.ChangeSinkStatus
	backoff sinks.Backoff
	// firstNews and lastNews are when entries became due. They are zero while none is.
	firstNews, lastNews time.Time
	// changes is that of the ledger at lastNews.
	changes int
	// lastTaken is when the sink last took a request of this process.
	lastTaken time.Time

	// delivery is nil unless one is running, or has a result that was not collected. It has the message sending.
	delivery *job.Job[deliveryResult]
	sending  *batch
}

type deliveryResult struct {
	retryAfter time.Duration
	err        error
}

func (s *sinkState) id() sinkID { return sinkID(s.status.Type + "/" + s.status.Name) }

// noteNews takes whether any entry is due, and the ledger's count of changes.
func (s *sinkState) noteNews(anyDue bool, changes int, now time.Time) {
	switch {
	case !anyDue:
		s.firstNews, s.lastNews = time.Time{}, time.Time{}
	case s.firstNews.IsZero():
		s.firstNews, s.lastNews = now, now
	case changes != s.changes:
		s.lastNews = now
	}
	s.changes = changes
}

// dueTime returns when the next request is to be sent. HasAlerts is true if alerts must be kept firing.
func (s *sinkState) dueTime(isStarting, hasAlerts bool) (due time.Time, needed bool) {
	switch {
	case s.firstNews.IsZero():
	case isStarting:
		due = s.firstNews.Add(maxStartWait)
	default:
		due = sinks.BurstEnd(s.firstNews, s.lastNews)
	}
	if hasAlerts {
		due = job.Earliest(due, s.lastTaken.Add(sink.AlertRefresh))
	}
	return slices.MaxFunc([]time.Time{due, s.status.RetryTime.Time}, time.Time.Compare), !due.IsZero()
}

func (n *Notifier) collectDelivery(s *sinkState) {
	finished := s.delivery.Result()
	if finished == nil {
		return
	}
	now, sent := time.Now(), s.sending
	s.delivery, s.sending = nil, nil
	n.ledger.finish(sent, finished.err == nil)
	n.options.Attempted(s.status.Type, finished.err)
	if finished.err != nil {
		s.status.Error, s.status.RetryTime = finished.err.Error(), s.backoff.Fail(now, finished.retryAfter)
		return
	}
	s.backoff.Succeed()
	s.lastTaken, s.status.Error, s.status.RetryTime = now, "", metav1.Time{}
	// A request that only keeps alerts firing leaves the status as it is.
	if sent.hasNews() {
		s.status.Messages++
		s.status.SentTime = status.Time(now)
	}
	// What did not fit a webhook's message has waited already.
	if sent.digest.Counts.Total() != maxWebhookFindings {
		s.firstNews = time.Time{}
	}
}

// deliverTo is Deliver for one sink.
func (n *Notifier) deliverTo(ctx context.Context, spec fleetapi.Sink, s *sinkState, isStarting bool) time.Time {
	var receiver *sink.Sink
	config, err := sinks.ReadConfig(ctx, n.options.Secrets, n.check.Namespace, spec)
	if err == nil {
		s.backoff.SetConfig(config, &s.status.RetryTime)
		receiver, err = sink.New(config, n.options.Hosts)
	}
	if err != nil {
		s.status.Error = err.Error()
		return time.Now().Add(sinks.SecretRetry)
	}
	if n.ledger == nil || s.delivery != nil {
		return time.Time{}
	}

	now := time.Now()
	s.noteNews(len(n.ledger.due[s.id()]) > 0, n.ledger.changes, now)
	due, needed := s.dueTime(isStarting, spec.Type == sink.Alertmanager && n.ledger.known[s.id()] > 0)
	// An error with no retry time was about the Secret. A failed delivery stops mattering if nothing is left to send.
	if s.status.RetryTime.IsZero() || !needed && !isStarting && now.After(s.status.RetryTime.Time) {
		s.status.Error, s.status.RetryTime = "", metav1.Time{}
	}
	switch {
	case now.Before(due):
		return due
	case !needed || !n.isStored():
		return time.Time{}
	}
	s.sending = n.ledger.nextBatch(s.id(), spec.Type)
	digest := s.sending.digest
	digest.Namespace, digest.Name, digest.URL = n.check.Namespace, n.check.Name, n.options.FindingsURL
	s.delivery = job.Start(ctx, n.enqueue, func(ctx context.Context) deliveryResult {
		retryAfter, err := receiver.SendFindings(ctx, digest)
		return deliveryResult{retryAfter: retryAfter, err: err}
	})
	return time.Time{}
}
