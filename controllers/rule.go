package controllers

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/apis/meta"
	"github.com/fluxcd/pkg/runtime/conditions"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
)

// A target's reconciler compiles all its rules together. Those here only report.
func (h *hub) setUpRules(mgr ctrl.Manager) error {
	setUp := func(kind conditions.Setter, queue *waker) error {
		return newController(mgr, kind, queue, workers).Complete(quietOnStop(func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
			rule, _ := kind.DeepCopyObject().(conditions.Setter)
			if err := h.Get(ctx, req.NamespacedName, rule); err != nil {
				return ctrl.Result{}, client.IgnoreNotFound(err)
			}
			return ctrl.Result{}, h.reportRule(ctx, rule, queue)
		}))
	}
	return errors.Join(setUp(&api.WatchRule{}, &h.queue.rules), setUp(&api.ClusterWatchRule{}, &h.queue.clusterRules))
}

func (h *hub) reportRule(ctx context.Context, rule conditions.Setter, queue *waker) error {
	r, target, owner := newReport(rule, "the rule's objects are being mirrored"), targetOf(rule), string(rule.GetUID())
	r.queue = queue
	if !h.serves(ctx, target) {
		return nil
	}
	view := h.views.get(target)
	if err := h.Get(ctx, target, &api.GitTarget{}); apierrors.IsNotFound(err) {
		view = &targetView{ready: refused(api.GitTargetNotFoundReason, "the GitTarget %s does not exist; create it", target)}
	} else if err != nil || view == nil {
		return err
	}
	verdict, compiled := view.rules[owner]
	if view.rules != nil && (!compiled || verdict.generation != rule.GetGeneration()) {
		// The target is about to take up this generation, and then wakes the rule.
		return nil
	}

	idle := pending(meta.DependencyNotReadyReason, "waiting for the GitTarget")
	idle.effect = harmless
	streams, running := summarizeStreams(view.watch, view.watch.ByOwner[owner])
	var invalid error
	switch rule := rule.(type) {
	case *api.WatchRule:
		_, invalid = watchRuleItems(rule)
		rule.Status.Streams = &streams
		// A rule that was not compiled has no verdict.
		r.set(api.SourceNamespaceAuthorizedCondition, cmp.Or(verdict.authorized, idle))
	case *api.ClusterWatchRule:
		_, invalid = clusterRuleItems(rule)
		rule.Status.Streams = &streams
	}
	problems := slices.Compact(slices.Clone(view.watch.Problems[owner]))
	if problem, ok := errors.AsType[finding](invalid); ok {
		r.set(api.ResourcesResolvedCondition, problem)
	} else if !verdict.active || !view.watch.Resolved {
		r.set(api.ResourcesResolvedCondition, idle)
	} else if len(problems) > 0 {
		r.set(api.ResourcesResolvedCondition, refused(api.UnresolvedResourcesReason, "%s", strings.Join(problems, "; ")))
	} else {
		r.set(api.ResourcesResolvedCondition, holds(api.ResolvedReason, "every name is served by the cluster"))
	}

	if !verdict.active || !view.running {
		running = lacks(meta.DependencyNotReadyReason, "the rule is not running; see its other conditions")
	}
	r.set(api.StreamsRunningCondition, running)

	ready := view.ready
	if ready.reason == api.NamespaceNotAuthorizedReason && rule.GetNamespace() == "" {
		ready.reason = api.GitTargetNamespaceNotAuthorizedReason
	}
	if rule.GetNamespace() == "" {
		ready = cmp.Or(verdict.authorized, ready)
	}
	if r.set(api.GitTargetReadyCondition, ready); r.ready.effect == harmless && !view.running {
		r.ready = ready
	}
	return h.publish(ctx, r)
}
