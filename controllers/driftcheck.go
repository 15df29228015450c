package controllers

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/fluxcd/pkg/apis/meta"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/engine"
	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/remote"
)

type driftReconciler struct {
	*hub
	// runs needs no lock, since there is one worker.
	runs map[types.NamespacedName]*driftRun
}

// driftRun is a DriftCheck's state. Its sinks start from the status, and are then
// ahead of it, so that neither a stale cache nor a failed write repeats a delivery.
type driftRun struct {
	uid  types.UID
	wake func()

	driftOutcome
	// asked is what the last check was started for, and handled the request that was last answered.
	asked    driftQuestion
	handled  string
	check    *job[driftOutcome]
	due      time.Time
	failures int
	sinks    map[string]*sinkRun
}

type driftQuestion struct {
	generation int64
	request    string
	mirror     *engine.Mirror
}

func (h *hub) setUpDriftChecks(mgr ctrl.Manager) error {
	r := &driftReconciler{h, map[types.NamespacedName]*driftRun{}}
	return newController(mgr, &fleetapi.DriftCheck{}, &h.queue.checks, 1).
		Watches(metadataOf("Secret"), h.enqueueUsers(&fleetapi.DriftCheckList{}, bySecret)).
		Complete(quietOnStop(r.Reconcile))
}

func (h *driftReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	key, dc := req.NamespacedName, &fleetapi.DriftCheck{}
	err := h.Get(ctx, key, dc)
	if client.IgnoreNotFound(err) != nil {
		return ctrl.Result{}, err
	}
	over := err != nil || dc.DeletionTimestamp != nil || !h.serves(ctx, targetOf(dc))
	if run := h.runs[key]; run != nil && (over || run.uid != dc.UID) {
		run.check.cancel()
		run.keepSinks(nil)
		delete(h.runs, key)
	}
	if over {
		return ctrl.Result{}, nil
	}
	if h.runs[key] == nil {
		h.runs[key] = resumeDrift(dc, func() { h.queue.checks.wake(key) })
	}
	run, r := h.runs[key], newReport(dc, "the last check finished")
	if err := h.advance(ctx, dc, run); err != nil {
		return ctrl.Result{}, err
	}
	dc.Status.Result, dc.Status.LastHandledReconcileAt = run.result.DeepCopy(), run.handled
	r.set(fleetapi.InSyncCondition, run.inSync)
	wakeAt := append(h.deliver(ctx, dc, run, r), run.due)
	if err := h.publish(ctx, r); err != nil {
		return ctrl.Result{}, err
	}
	// The earliest that is set. One that has just passed still needs its reconcile.
	if wakeAt = slices.DeleteFunc(wakeAt, time.Time.IsZero); len(wakeAt) == 0 {
		return ctrl.Result{}, nil
	}
	return ctrl.Result{RequeueAfter: max(time.Until(slices.MinFunc(wakeAt, time.Time.Compare)), wakeDelay)}, nil
}

func resumeDrift(dc *fleetapi.DriftCheck, wake func()) *driftRun {
	run := &driftRun{uid: dc.UID, wake: wake, handled: dc.Status.LastHandledReconcileAt, sinks: map[string]*sinkRun{}}
	for _, status := range dc.Status.Sinks {
		run.sinks[status.Name] = &sinkRun{SinkStatus: status}
	}
	return run
}

// advance takes a finished check's outcome, and starts one that is due.
func (h *driftReconciler) advance(ctx context.Context, dc *fleetapi.DriftCheck, run *driftRun) error {
	mirror, baseline, err := h.subjectOf(ctx, dc)
	problem, cannotRun := errors.AsType[finding](err)
	if err != nil && !cannotRun {
		return err
	}
	question := driftQuestion{dc.Generation, dc.Annotations[meta.ReconcileRequestAnnotation], mirror}
	if question != run.asked {
		if question.generation != run.asked.generation || run.result == nil {
			run.driftOutcome = driftOutcome{inSync: pending(meta.ProgressingReason, "the check is running")}
		}
		run.check.cancel()
		run.asked, run.check, run.due, run.failures = question, nil, time.Time{}, 0
	}
	if cannotRun {
		run.driftOutcome, run.handled = unfinished(problem), question.request
		return nil
	}
	if outcome := run.check.result(); outcome != nil {
		pause := dc.Spec.Interval.Duration
		if outcome.result == nil {
			run.failures++
			pause = min(pause, backoff(run.failures))
		} else {
			run.failures = 0
			h.announce(dc, run.result, *outcome)
		}
		run.driftOutcome, run.handled, run.check, run.due = *outcome, question.request, nil, time.Now().Add(pause)
	}
	if run.check == nil && !time.Now().Before(run.due) {
		run.due = time.Time{}
		run.check = startJob(ctx, run.wake, func(ctx context.Context) driftOutcome { return outcomeOf(h.engine.Compare(ctx, mirror, baseline)) })
	}
	return nil
}

// announce emits an Event for drift that is new, different or gone.
func (h *driftReconciler) announce(dc *fleetapi.DriftCheck, last *fleetapi.DriftResult, now driftOutcome) {
	if now.result.Hash == cmp.Or(last, &fleetapi.DriftResult{}).Hash {
		return
	}
	kind := corev1.EventTypeWarning
	if now.inSync.status == metav1.ConditionTrue {
		kind = corev1.EventTypeNormal
	}
	h.events.Eventf(dc, nil, kind, now.inSync.reason, "Check", "%s", now.inSync.message)
}

// subjectOf returns what to compare, or a finding if no check can run.
func (h *driftReconciler) subjectOf(ctx context.Context, dc *fleetapi.DriftCheck) (_ *engine.Mirror, b engine.Baseline, err error) {
	key, target, provider := targetOf(dc), &api.GitTarget{}, &api.GitProvider{}
	if err := h.Get(ctx, key, target); err != nil {
		return nil, b, ifMissing(err, fleetapi.TargetNotRunningReason, "the GitTarget %s does not exist; create it", key)
	}
	mirror, view := h.engine.Mirror(key), h.views.get(key)
	if view.stopped() {
		return nil, b, refused(fleetapi.TargetNotRunningReason, "the GitTarget is not running: %s", view.ready.message)
	}
	starting := view == nil || !view.running || mirror == nil || h.Get(ctx, providerOf(target), provider) != nil
	if !starting {
		// Until then the mirror has only some of its namespaces, and a result would differ for no reason.
		_, starting = view.awaitedPolicy()
	}
	if starting {
		return nil, b, pending(fleetapi.TargetNotRunningReason, "waiting for the GitTarget to start")
	}
	spec := cmp.Or(dc.Spec.Baseline, &fleetapi.Baseline{Branch: target.Spec.Branch, Path: target.Spec.Path})
	if err := authorizeBranch(provider, spec.Branch); err != nil {
		return nil, b, err
	}
	b.Branch = spec.Branch
	if b.Path, err = folder.CleanPath(spec.Path); err == nil {
		err = remote.CheckBranch(spec.Branch)
	}
	if err != nil {
		return nil, b, refused(api.InvalidConfigReason, "spec.baseline: %v", err)
	}
	return mirror, b, nil
}
