package controllers

import (
	"context"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/engine"
	"github.com/backflow-hub/backflow/engine/commit"
	"github.com/backflow-hub/backflow/engine/watch"
)

// targetView is what a GitTarget's reconcile found. It never changes once stored.
type targetView struct {
	ready    finding
	running  bool
	identity watch.Identity
	watch    watch.Status
	// rules are by UID.
	rules map[string]ruleVerdict
}

// stopped reports whether the target is not running, and is not about to. The view may be nil.
func (v *targetView) stopped() bool { return v != nil && !v.running && v.ready.effect != waiting }

// awaitedPolicy returns the finding of a rule that waits for the labels of source namespaces, if one does.
func (v *targetView) awaitedPolicy() (_ finding, found bool) {
	for _, rule := range v.rules {
		if rule.authorized.reason == api.CheckingSourceNamespacePolicyReason {
			return rule.authorized, true
		}
	}
	return finding{}, false
}

type targetReconciler struct {
	*hub
	arrivals arrivals
}

func (h *hub) setUpGitTargets(mgr ctrl.Manager) error {
	t := &targetReconciler{hub: h}
	enqueueTarget := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, rule client.Object) []reconcile.Request {
		return []reconcile.Request{{NamespacedName: targetOf(rule)}}
	})
	specChanged := builder.WithPredicates(predicate.GenerationChangedPredicate{})
	return newController(mgr, &api.GitTarget{}, &h.queue.targets, workers, builder.WithPredicates(t.arrivals.observer())).
		Watches(&api.GitTarget{}, handler.EnqueueRequestsFromMapFunc(t.rivalsOf)).
		Watches(&api.GitProvider{}, h.enqueueUsers(&api.GitTargetList{}, byProvider)).
		Watches(&api.ClusterProvider{}, h.enqueueUsers(&api.GitTargetList{}, byCluster)).
		Watches(&api.WatchRule{}, enqueueTarget, specChanged).
		Watches(&api.ClusterWatchRule{}, enqueueTarget, specChanged).
		Watches(metadataOf("Namespace"), h.enqueueUsers(&api.GitTargetList{}, byNamespace)).
		Watches(metadataOf("Secret"), h.enqueueUsers(&api.GitTargetList{}, bySecret)).
		Complete(quietOnStop(t.Reconcile))
}

func (h *targetReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	key, t := req.NamespacedName, &api.GitTarget{}
	defer h.wakeDependents(ctx, key)
	if err := h.Get(ctx, key, t); apierrors.IsNotFound(err) || err == nil && t.DeletionTimestamp != nil {
		h.forget(key)
		return ctrl.Result{}, nil
	} else if err != nil {
		return ctrl.Result{}, err
	}

	if !h.serves(ctx, key) {
		if !h.replicas.Holds(t.Spec.ClusterProviderRef.Name) {
			h.forget(key)
		}
		return ctrl.Result{}, nil
	}

	r, view := newReport(t, "the folder follows the cluster"), &targetView{}
	r.queue = &h.queue.targets
	t.Status.SensitiveResources = slices.Clone(h.engine.Sensitive())
	spec, err := h.specOf(ctx, t, r, view)
	var mirror *engine.Mirror
	if err == nil {
		mirror, err = h.engine.Apply(ctx, key, spec)
	}
	problem, stopped := errors.AsType[finding](err)
	switch {
	case stopped:
		h.engine.Remove(key)
		r.note(problem)
		reportStopped(t, r, problem)
	case errors.Is(err, engine.ErrNotConnected):
		// The next identity is on its way, and wakes the target.
		return ctrl.Result{}, nil
	case err != nil:
		return ctrl.Result{}, err
	default:
		status := mirror.Status()
		view.running, view.watch = true, status.Watch
		t.Status.LastHandledReconcileAt = spec.Request
		if errors.Is(status.Commit.Refusal, commit.ErrForeign) {
			// The commands take this field for the folder's cluster.
			t.Status.ClusterID, t.Status.ClusterServer = "", ""
		} else if view.identity.UID != "" || view.identity.Succeeds(identityOf(t)) {
			t.Status.ClusterID, t.Status.ClusterServer = view.identity.UID, view.identity.Server
		}
		reportMirror(t, r, status)
		if awaited, ok := view.awaitedPolicy(); ok {
			r.note(awaited)
		}
	}
	view.ready = r.ready
	h.views.set(key, view)
	return ctrl.Result{}, h.publish(ctx, r)
}

func (h *hub) forget(target types.NamespacedName) {
	h.engine.Remove(target)
	h.views.delete(target)
}

func (h *hub) wakeDependents(ctx context.Context, target types.NamespacedName) {
	h.queue.rules.wakeAll(h.users(ctx, &api.WatchRuleList{}, byTarget, target.String()))
	h.queue.clusterRules.wakeAll(h.users(ctx, &api.ClusterWatchRuleList{}, byTarget, target.String()))
	h.queue.requests.wakeAll(h.users(ctx, &api.CommitRequestList{}, byTarget, target.String()))
	h.queue.checks.wakeAll(h.users(ctx, &fleetapi.DriftCheckList{}, byTarget, target.String()))
}
