package changealert

import (
	"context"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/controllers/internal/shared/job"
	"github.com/backflow-hub/backflow/controllers/internal/shared/sinks"
	"github.com/backflow-hub/backflow/controllers/sink"
)

// deliver starts the deliveries that are due. It returns when the next one is, or latest if that is earlier.
func (r *Reconciler) deliver(
	ctx context.Context, alert *fleetapi.ChangeAlert, state *alertState, latest time.Time,
) time.Time {
	for i, current := range state.sinks {
		if finished := current.delivery.Result(); finished != nil {
			r.metrics.countMessage(current.status.Type, finished.err)
			current.finishDelivery(*finished, time.Now())
			state.storeSoon()
		}
		receiver, err := r.openSink(ctx, alert.Namespace, alert.Spec.Sinks[i], current)
		if err != nil {
			current.status.Error = err.Error()
			continue
		}
		due, needed := current.dueTime(alert.Status.Sinks, alert.Spec.DigestInterval.Duration)
		switch {
		case !needed:
		case !time.Now().Before(due):
			current.sending, current.waiting = current.waiting, backlog{}
			digest := current.sending.digest(client.ObjectKeyFromObject(alert), r.UIURL)
			current.delivery = job.Start(ctx, func() { state.enqueue(0) }, func(ctx context.Context) deliveryResult {
				retryAfter, err := receiver.SendDigest(ctx, digest)
				return deliveryResult{retryAfter: retryAfter, err: err}
			})
		case due.Before(latest):
			latest = due
		}
	}
	return latest
}

// openSink reads a sink's Secret, and records in state whether it is usable.
func (r *Reconciler) openSink(
	ctx context.Context, namespace string, spec fleetapi.Sink, state *sinkState,
) (receiver *sink.Sink, _ error) {
	config, err := sinks.ReadConfig(ctx, r.Secrets, namespace, spec)
	if err == nil {
		receiver, err = sink.New(config, r.SinkHosts)
	}
	state.isUnusable = err != nil
	if err == nil {
		state.setConfig(config, time.Now())
	}
	return receiver, err
}
