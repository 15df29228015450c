package gittarget

import (
	"context"
	"errors"
	"slices"

	"github.com/fluxcd/pkg/runtime/conditions"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/shared/restrictions"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/internal/restriction"
)

// checkMaxTargets returns a finding if older targets fill the namespace's maxTargets. The quota may be nil.
func (r *Reconciler) checkMaxTargets(ctx context.Context, target *api.GitTarget, quota *restriction.Quota) error {
	if quota == nil {
		return nil
	}
	all, err := r.listNamespace(ctx, target.Namespace)
	if err != nil {
		return err
	}
	own := r.ageOf(target)
	older := slices.DeleteFunc(all, func(other *api.GitTarget) bool {
		return other.UID == target.UID || r.ageOf(other).compare(own) > 0
	})
	// A target that is not admitted costs the hub nothing, so it takes no place.
	takesPlace := func(other *api.GitTarget) bool {
		_, err := r.admit(ctx, other)
		return !errors.As(err, &status.Finding{})
	}
	if hasAtLeast(older, quota.Max, takesPlace) {
		return restrictions.AsFinding(quota.RefuseTarget())
	}
	return nil
}

// hasAtLeast reports whether n of the targets match. It tests no more of them than it must.
func hasAtLeast(targets []*api.GitTarget, n int, matches func(*api.GitTarget) bool) bool {
	for ; n > 0 && len(targets) >= n; targets = targets[1:] {
		if matches(targets[0]) {
			n--
		}
	}
	return n == 0
}

// listNamespace returns the targets that are not being deleted. They share memory with the cache.
func (r *Reconciler) listNamespace(ctx context.Context, namespace string) (targets []*api.GitTarget, _ error) {
	var list api.GitTargetList
	if err := r.Client.List(ctx, &list, client.InNamespace(namespace), client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	for i := range list.Items {
		if list.Items[i].DeletionTimestamp == nil {
			targets = append(targets, &list.Items[i])
		}
	}
	return targets, nil
}

// targetsAtTheLimit lists the targets that may gain or lose their place under maxTargets when another changes.
func (r *Reconciler) targetsAtTheLimit(ctx context.Context, changed client.Object) (requests []ctrl.Request) {
	// These fail only while the cache starts or if the namespace is refused, and the reconciles then fail too.
	set, err := r.Restrictions.For(ctx, changed.GetNamespace())
	quota := set.MaxTargets()
	if err != nil || quota == nil {
		return nil
	}
	targets, _ := r.listNamespace(ctx, changed.GetNamespace())
	slices.SortFunc(targets, func(a, b *api.GitTarget) int { return r.ageOf(a).compare(r.ageOf(b)) })
	for i, target := range targets {
		if i >= quota.Max || conditions.GetReason(target, api.ValidatedCondition) == fleetapi.RestrictedReason {
			requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(target)})
		}
	}
	return requests
}

// mayChangePlaces lets through the events after which a target may take a place under maxTargets, or free one.
func mayChangePlaces() predicate.Predicate {
	return predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		before, _ := e.ObjectOld.(*api.GitTarget)
		after, _ := e.ObjectNew.(*api.GitTarget)
		return before.Generation != after.Generation || newAge(before, 0).compare(newAge(after, 0)) != 0 ||
			status.Get(before, api.ValidatedCondition) != status.Get(after, api.ValidatedCondition)
	}}
}
