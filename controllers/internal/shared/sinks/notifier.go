package sinks

import (
	"context"
	"slices"
	"time"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/controllers/internal/shared/job"
	"github.com/backflow-hub/backflow/controllers/internal/shared/secrets"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/controllers/sink"
)

// SecretRetry is how soon an unusable sink is tried again. A change of its Secret enqueues the object, but the end
// of an outage of the API server does not.
const SecretRetry = time.Minute

// Notifier tells one object's sinks when its findings change, and once more when they clear. It is not safe for
// concurrent use.
type Notifier struct {
	// sinks are by name. They start from the status and then run ahead of it, so that neither a stale cache nor a
	// failed status write repeats a delivery.
	sinks   map[string]*sinkState
	enqueue func()
}

// Receivers are an object's sinks, with what it takes to reach them.
type Receivers struct {
	Specs []fleetapi.Sink
	// Namespace holds their Secrets.
	Namespace string
	Secrets   *secrets.Reader
	Hosts     sink.Hosts
}

// News is what the sinks should know.
type News struct {
	// Known is false while there is no telling whether anything is wrong.
	Known bool
	// Hash identifies the findings, and is empty if there are none.
	Hash string
	// Interval is the time between two results.
	Interval time.Duration
	// Send makes one attempt, in the background. Cleared is true if the findings are over.
	Send func(ctx context.Context, receiver *sink.Sink, cleared bool) (retryAfter time.Duration, _ error)
}

// NewNotifier takes the sinks in the object's status, and a function that has the object reconciled.
func NewNotifier(stored []fleetapi.SinkStatus, enqueue func()) *Notifier {
	n := &Notifier{sinks: map[string]*sinkState{}, enqueue: enqueue}
	for _, sent := range stored {
		n.sinks[sent.Name] = &sinkState{status: sent}
	}
	return n
}

// Deliver starts the deliveries that are due, and returns when the next one is. A zero time means never.
func (n *Notifier) Deliver(ctx context.Context, to Receivers, news News) (next time.Time) {
	n.update(to.Specs)
	for _, spec := range to.Specs {
		next = job.Earliest(next, n.deliverTo(ctx, to, spec, news))
	}
	return next
}

// update makes the sinks match their specs. A sink whose type has changed starts afresh.
func (n *Notifier) update(specs []fleetapi.Sink) {
	for name, current := range n.sinks {
		isSame := func(spec fleetapi.Sink) bool { return spec.Name == name && spec.Type == current.status.Type }
		if !slices.ContainsFunc(specs, isSame) {
			current.delivery.Cancel()
			delete(n.sinks, name)
		}
	}
	for _, spec := range specs {
		if n.sinks[spec.Name] == nil {
			n.sinks[spec.Name] = &sinkState{status: fleetapi.SinkStatus{Name: spec.Name, Type: spec.Type}}
		}
	}
}

// deliverTo is Deliver for one sink.
func (n *Notifier) deliverTo(ctx context.Context, to Receivers, spec fleetapi.Sink, news News) time.Time {
	current := n.sinks[spec.Name]
	if finished := current.delivery.Result(); finished != nil {
		current.finishDelivery(*finished, time.Now())
	}
	var receiver *sink.Sink
	config, err := ReadConfig(ctx, to.Secrets, to.Namespace, spec)
	if err == nil {
		current.backoff.SetConfig(config, &current.status.RetryTime)
		receiver, err = sink.New(config, to.Hosts)
	}
	if err != nil {
		current.status.Error = err.Error()
		return time.Now().Add(SecretRetry)
	}

	next := planDelivery(current.status, news, time.Now())
	if next.clearError {
		current.clearError()
	}
	switch {
	case !next.needed || current.delivery != nil:
		return time.Time{}
	case time.Now().Before(next.notBefore):
		return next.notBefore
	}
	current.delivery = job.Start(ctx, n.enqueue, func(ctx context.Context) deliveryResult {
		retryAfter, err := news.Send(ctx, receiver, next.hash == "")
		return deliveryResult{hash: next.hash, retryAfter: retryAfter, err: err}
	})
	return time.Time{}
}

// Report sets the SinksReady condition, and returns the sinks for the status. It takes the specs of the last Deliver.
func (n *Notifier) Report(report *status.Report, specs []fleetapi.Sink) (sent []fleetapi.SinkStatus) {
	var failures []string
	for _, spec := range specs {
		current := n.sinks[spec.Name].status
		sent = append(sent, current)
		if current.Error != "" {
			failures = append(failures, current.Name+": "+current.Error)
		}
	}
	if len(specs) > 0 {
		report.Set(fleetapi.SinksReadyCondition, Ready(failures))
	}
	return sent
}

// Stop cancels the deliveries that are under way.
func (n *Notifier) Stop() { n.update(nil) }
