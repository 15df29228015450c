package driftcheck

import (
	"context"
	"time"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/controllers/internal/shared/job"
	"github.com/backflow-hub/backflow/controllers/internal/shared/sinks"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/controllers/sink"
)

// secretRetry is how soon an unusable sink is tried again. A change of its Secret enqueues the check, but the end
// of an outage of the API server does not.
const secretRetry = time.Minute

// deliver starts the deliveries that are due, and returns when the next one is. A zero time means never.
func (r *Reconciler) deliver(ctx context.Context, check *fleetapi.DriftCheck, state *checkState) time.Time {
	state.updateSinks(check.Spec.Sinks)
	var next time.Time
	for _, spec := range check.Spec.Sinks {
		next = earliest(next, r.deliverTo(ctx, check, spec, state))
	}
	return next
}

// deliverTo is deliver for one sink.
func (r *Reconciler) deliverTo(
	ctx context.Context,
	check *fleetapi.DriftCheck,
	spec fleetapi.Sink,
	state *checkState,
) time.Time {
	current := state.sinks[spec.Name]
	finished := current.delivery.Result()
	if finished != nil {
		current.finishDelivery(*finished, time.Now())
	}
	receiver, err := r.openSink(ctx, check.Namespace, spec, current)
	if err != nil {
		current.status.Error = err.Error()
		return time.Now().Add(secretRetry)
	}

	next := planDelivery(current.status, state.outcome, check.Spec.Interval.Duration, time.Now())
	if next.clearError {
		current.clearError()
	}
	switch {
	case !next.needed || current.delivery != nil:
		return time.Time{}
	case time.Now().Before(next.notBefore):
		return next.notBefore
	}
	message := sink.Message{
		Namespace: check.Namespace,
		Name:      check.Name,
		Target:    check.Spec.TargetRef.Name,
		InSync:    next.hash == "",
		Summary:   state.outcome.inSync.Message,
		Result:    state.outcome.result,
	}
	current.delivery = job.Start(ctx, state.enqueue, func(ctx context.Context) deliveryResult {
		retryAfter, err := receiver.Send(ctx, message)
		return deliveryResult{hash: next.hash, retryAfter: retryAfter, err: err}
	})
	return time.Time{}
}

// openSink reads a sink's Secret, and records its content in state.
func (r *Reconciler) openSink(
	ctx context.Context,
	namespace string,
	spec fleetapi.Sink,
	state *sinkState,
) (*sink.Sink, error) {
	config, err := sinks.ReadConfig(ctx, r.Secrets, namespace, spec)
	if err != nil {
		return nil, err
	}
	state.setConfig(config)
	return sink.New(config, r.SinkHosts)
}

// reportSinks sets status.sinks and the SinksReady condition, which never affects Ready.
func reportSinks(check *fleetapi.DriftCheck, report *status.Report, states map[string]*sinkState) {
	check.Status.Sinks = nil
	var failures []string
	for _, spec := range check.Spec.Sinks {
		current := states[spec.Name].status
		check.Status.Sinks = append(check.Status.Sinks, current)
		if current.Error != "" {
			failures = append(failures, current.Name+": "+current.Error)
		}
	}
	if len(check.Spec.Sinks) > 0 {
		report.Set(fleetapi.SinksReadyCondition, sinks.Ready(failures))
	}
}
