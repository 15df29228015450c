package controllers

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/fluxcd/pkg/apis/meta"
	"github.com/fluxcd/pkg/runtime/conditions"
	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
)

const (
	fleetWrites = 8
	fleetRetry  = 3 * time.Second
)

func (h *hub) setUpFleetMirrors(mgr ctrl.Manager) error {
	all := enqueueSoon(func(ctx context.Context, _ client.Object) []reconcile.Request {
		return h.listKeys(ctx, &fleetapi.FleetMirrorList{})
	})
	owner := enqueueSoon(func(_ context.Context, child client.Object) (requests []reconcile.Request) {
		for _, name := range fleetOf(child) {
			requests = append(requests, reconcile.Request{NamespacedName: types.NamespacedName{Name: name}})
		}
		return requests
	})
	return newController(mgr, &fleetapi.FleetMirror{}, &h.queue.fleets, workers).
		Watches(&api.ClusterProvider{}, all, builder.WithPredicates(predicate.LabelChangedPredicate{})).
		Watches(&fleetapi.ClusterGroup{}, all, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Watches(metadataOf("Namespace"), h.enqueueUsers(&fleetapi.FleetMirrorList{}, byNamespace)).
		Watches(&api.GitTarget{}, owner).Watches(&api.WatchRule{}, owner).Watches(&api.ClusterWatchRule{}, owner).
		Complete(quietOnStop(h.reconcileFleetMirror))
}

// fleetOf names the FleetMirror that owns an object, if one does.
func fleetOf(child client.Object) []string {
	if ref := metav1.GetControllerOfNoCopy(child); ref != nil && ref.Kind == "FleetMirror" && ref.APIVersion == fleetapi.Group+"/"+fleetapi.Version {
		return []string{ref.Name}
	}
	return nil
}

func (h *hub) reconcileFleetMirror(ctx context.Context, req ctrl.Request) (result ctrl.Result, _ error) {
	m := &fleetapi.FleetMirror{}
	err := h.Get(ctx, req.NamespacedName, m)
	switch {
	case !h.replicas.Leads() || m.DeletionTimestamp != nil:
		return result, nil
	case apierrors.IsNotFound(err):
		// The garbage collector may be slow, or missing. What it has orphaned is no longer ours.
		return result, h.deleteChildren(ctx, req.Name, nil)
	case err != nil:
		return result, err
	}

	r := newReport(m, "every cluster is mirrored")
	plan, err := h.planFleet(ctx, m, r)
	if err != nil {
		return result, err
	}
	if plan.complete {
		err = h.deleteChildren(ctx, m.Name, slices.Concat(slices.Collect(maps.Values(plan.children))...))
	}
	var mu sync.Mutex
	var writes errgroup.Group
	writes.SetLimit(fleetWrites)
	for cluster, children := range plan.children {
		writes.Go(func() error {
			state, failed := h.ensureChildren(ctx, children)
			mu.Lock()
			defer mu.Unlock()
			plan.states[cluster] = cmp.Or(plan.states[cluster], state)
			if failed {
				result.RequeueAfter = fleetRetry
			}
			return nil
		})
	}
	err = errors.Join(err, writes.Wait())
	m.Status.Clusters = countClusters(r, plan.states)
	return result, errors.Join(err, h.publish(ctx, r))
}

// ensureChildren makes one cluster's target and rules, and returns the worst of their states.
func (h *hub) ensureChildren(ctx context.Context, children []conditions.Setter) (state finding, failed bool) {
	state = holds(meta.SucceededReason, "")
	for _, wanted := range children {
		current, _ := wanted.DeepCopyObject().(conditions.Setter)
		_, err := controllerutil.CreateOrUpdate(ctx, h.Client, current, func() error {
			// One that was orphaned, or belonged to an earlier FleetMirror of this name, is adopted.
			others := slices.DeleteFunc(current.GetOwnerReferences(), func(ref metav1.OwnerReference) bool { return ref.Kind == "FleetMirror" })
			current.SetOwnerReferences(append(others, wanted.GetOwnerReferences()...))
			copySpec(current, wanted)
			return nil
		})
		switch {
		case apierrors.IsAlreadyExists(err) || apierrors.IsConflict(err):
			// The cache is behind.
			return pending(meta.ProgressingReason, "writing %s", wanted.GetName()), true
		case isTransient(err):
			return retrying(meta.ProgressingWithRetryReason, "%v", err), true
		case err != nil:
			return refused(api.InvalidConfigReason, "%v", err), true
		}
		if f := findingOf(current, meta.ReadyCondition); f.effect > state.effect {
			state = f
		}
	}
	return state, false
}

// deleteChildren deletes all that a FleetMirror owns, but for what is wanted.
func (h *hub) deleteChildren(ctx context.Context, mirror string, wanted []conditions.Setter) error {
	keep := map[childKey]bool{}
	for _, child := range wanted {
		keep[keyOfChild(child)] = true
	}
	var deletes errgroup.Group
	deletes.SetLimit(fleetWrites)
	// Targets first, so that the mirroring stops in one step.
	for _, list := range []client.ObjectList{&api.GitTargetList{}, &api.WatchRuleList{}, &api.ClusterWatchRuleList{}} {
		for _, child := range h.listObjects(ctx, list, client.MatchingFields{byFleet: mirror}) {
			if keep[keyOfChild(child)] || child.GetDeletionTimestamp() != nil {
				continue
			}
			deletes.Go(func() error {
				// After a conflict, the newer version brings another reconcile.
				err := h.Delete(ctx, child, client.Preconditions{ResourceVersion: new(child.GetResourceVersion())})
				if apierrors.IsConflict(err) {
					return nil
				}
				return client.IgnoreNotFound(err)
			})
		}
	}
	return deletes.Wait()
}
