package driftcheck

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/controllers/internal/shared/sinks"
	"github.com/backflow-hub/backflow/controllers/sink"
)

// deliver starts the deliveries that are due, and returns when the next one is. A zero time means never.
func (r *Reconciler) deliver(ctx context.Context, check *fleetapi.DriftCheck, state *checkState) time.Time {
	to := sinks.Receivers{Specs: check.Spec.Sinks, Namespace: check.Namespace, Secrets: r.Secrets, Hosts: r.SinkHosts}
	return state.sinks.Deliver(ctx, to, newsOf(check, state.outcome))
}

func newsOf(check *fleetapi.DriftCheck, last outcome) sinks.News {
	news := sinks.News{Known: last.inSync.Status != metav1.ConditionUnknown, Interval: check.Spec.Interval.Duration}
	if news.Known {
		news.Hash = last.result.Hash
	}
	message := sink.Message{
		Namespace: check.Namespace,
		Name:      check.Name,
		Target:    check.Spec.TargetRef.Name,
		Summary:   last.inSync.Message,
		Result:    last.result,
	}
	news.Send = func(ctx context.Context, receiver *sink.Sink, cleared bool) (time.Duration, error) {
		sent := message
		sent.InSync = cleared
		return receiver.Send(ctx, sent)
	}
	return news
}
