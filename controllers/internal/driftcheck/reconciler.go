// Package driftcheck reconciles DriftChecks. It has the engine compare a cluster with a folder at intervals, and
// delivers each new result to the check's sinks.
package driftcheck

import (
	"context"
	"errors"
	"time"

	"github.com/fluxcd/pkg/apis/meta"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/controllers/internal/gittarget"
	"github.com/backflow-hub/backflow/controllers/internal/shared/index"
	"github.com/backflow-hub/backflow/controllers/internal/shared/job"
	"github.com/backflow-hub/backflow/controllers/internal/shared/queue"
	"github.com/backflow-hub/backflow/controllers/internal/shared/replicas"
	"github.com/backflow-hub/backflow/controllers/internal/shared/restrictions"
	"github.com/backflow-hub/backflow/controllers/internal/shared/secrets"
	"github.com/backflow-hub/backflow/controllers/internal/shared/sinks"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/controllers/sink"
	"github.com/backflow-hub/backflow/engine"
	"github.com/backflow-hub/backflow/providers/lease"
)

// +kubebuilder:rbac:groups=backflow.dev,resources=driftchecks,verbs=get;list;watch
// +kubebuilder:rbac:groups=backflow.dev,resources=driftchecks/status,verbs=update
// +kubebuilder:rbac:groups=configbutler.ai,resources=gittargets;gitproviders,verbs=get;list;watch

// Reconciler schedules the comparisons and the deliveries of each DriftCheck. Both run as background jobs.
type Reconciler struct {
	Client       client.Reader
	Secrets      *secrets.Reader
	Status       *status.Writer
	Events       events.EventRecorder
	Queue        *queue.Queue
	Coordinator  *lease.Coordinator
	Engine       *engine.Engine
	Targets      *gittarget.States
	Restrictions *restrictions.Finder
	// SinkHosts are the hosts that sinks may reach.
	SinkHosts sink.Hosts

	// states needs no lock, because the controller has one worker.
	states map[types.NamespacedName]*checkState
}

// SetupWithManager registers the controller and its indexes.
func (r *Reconciler) SetupWithManager(ctx context.Context, mgr ctrl.Manager) error {
	r.states = map[types.NamespacedName]*checkState{}
	indexer := mgr.GetFieldIndexer()
	if err := index.Add(ctx, indexer, &fleetapi.DriftCheck{}, index.GitTarget, index.GitTargetValues); err != nil {
		return err
	}
	if err := index.Add(ctx, indexer, &fleetapi.DriftCheck{}, index.Secret, secretsOf); err != nil {
		return err
	}
	all := &fleetapi.DriftCheckList{}
	return ctrl.NewControllerManagedBy(mgr).
		For(&fleetapi.DriftCheck{}).
		Watches(index.Metadata("Secret"), index.EnqueueReferrers(r.Client, all, index.Secret)).
		WatchesRawSource(r.Queue.Source(r.Client, all)).
		WithOptions(controller.Options{MaxConcurrentReconciles: 1}).
		Complete(queue.IgnoreShutdown(r))
}

func secretsOf(check *fleetapi.DriftCheck) []string {
	return sinks.SecretKeys(check.Namespace, check.Spec.Sinks)
}

// Reconcile collects the results of a check's finished jobs, and starts the jobs that are due.
func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	key := req.NamespacedName
	check := &fleetapi.DriftCheck{}
	err := r.Client.Get(ctx, key, check)
	if client.IgnoreNotFound(err) != nil {
		return ctrl.Result{}, err
	}
	deleted := err != nil || check.DeletionTimestamp != nil
	if deleted || !replicas.OwnsTarget(ctx, r.Client, r.Coordinator, index.GitTargetOf(check)) {
		r.forget(key)
		return ctrl.Result{}, nil
	}
	state := r.states[key]
	if state == nil || state.uid != check.UID {
		r.forget(key)
		state = newCheckState(check, func() { r.Queue.Add(key) })
		r.states[key] = state
	}

	report := status.NewReport(check, "the last check finished")
	if err := r.compare(ctx, check, state); err != nil {
		return ctrl.Result{}, err
	}
	check.Status.Result = state.outcome.result.DeepCopy()
	check.Status.LastHandledReconcileAt = state.handledRequest
	report.Set(fleetapi.InSyncCondition, state.outcome.inSync)

	nextDelivery := r.deliver(ctx, check, state)
	check.Status.Sinks = state.sinks.Report(report, check.Spec.Sinks)
	if err := r.Status.Write(ctx, report); err != nil {
		return ctrl.Result{}, err
	}

	next := job.Earliest(state.nextComparison, nextDelivery)
	if next.IsZero() {
		return ctrl.Result{}, nil
	}
	// A time that has just passed still needs its reconcile, and a delay of zero would ask for none.
	return ctrl.Result{RequeueAfter: max(time.Until(next), queue.Delay)}, nil
}

// forget cancels the jobs of a check that was deleted or replaced, or that another replica has.
func (r *Reconciler) forget(key types.NamespacedName) {
	if state := r.states[key]; state != nil {
		state.comparison.Cancel()
		state.sinks.Stop()
		delete(r.states, key)
	}
}

// compare takes the outcome of a comparison that has finished, and starts one that is due.
func (r *Reconciler) compare(ctx context.Context, check *fleetapi.DriftCheck, state *checkState) error {
	mirror, baseline, err := r.resolveTarget(ctx, check)
	problem, cannotRun := errors.AsType[status.Finding](err)
	if err != nil && !cannotRun {
		return err
	}
	state.setTrigger(trigger{
		generation: check.Generation,
		request:    check.Annotations[meta.ReconcileRequestAnnotation],
		mirror:     mirror,
	})
	if cannotRun {
		state.setOutcome(unfinished(problem))
		return nil
	}

	finished := state.comparison.Result()
	if finished != nil {
		if driftChanged(state.outcome, *finished) {
			r.recordEvent(check, finished.inSync)
		}
		state.finishComparison(*finished, check.Spec.Interval.Duration, time.Now())
	}
	if state.comparison == nil && !time.Now().Before(state.nextComparison) {
		state.nextComparison = time.Time{}
		state.comparison = job.Start(ctx, state.enqueue, func(ctx context.Context) outcome {
			drift, err := r.Engine.Compare(ctx, mirror, baseline)
			return newOutcome(drift, err, time.Now())
		})
	}
	return nil
}

func (r *Reconciler) recordEvent(check *fleetapi.DriftCheck, inSync status.Finding) {
	eventType := corev1.EventTypeWarning
	if inSync.Status == metav1.ConditionTrue {
		eventType = corev1.EventTypeNormal
	}
	r.Events.Eventf(check, nil, eventType, inSync.Reason, "Check", "%s", inSync.Message)
}
