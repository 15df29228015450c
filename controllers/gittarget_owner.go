package controllers

import (
	"cmp"
	"context"
	"errors"
	"path"
	"regexp"
	"sync/atomic"

	"github.com/fluxcd/pkg/apis/meta"
	"github.com/fluxcd/pkg/runtime/conditions"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/engine/remote"
)

// folderKeys indexes a target as being at its path, and below each folder above that.
func folderKeys(t *api.GitTarget) []string { return keysAround(t, "at", "below") }

// rivalKeys are those of the targets whose folder is the same, above or below.
func rivalKeys(t *api.GitTarget) []string {
	return append(keysAround(t, "at", "at"), keysAround(t, "below", "")[0])
}

func keysAround(t *api.GitTarget, own, above string) []string {
	dir := path.Clean("/" + t.Spec.Path)
	keys := []string{own + ":" + t.Spec.Branch + ":" + dir}
	for dir != "/" {
		dir = path.Dir(dir)
		keys = append(keys, above+":"+t.Spec.Branch+":"+dir)
	}
	return keys
}

// rivalsOf lists the other targets whose path overlaps on a branch of that name, in any repository.
func (h *targetReconciler) rivalsOf(ctx context.Context, obj client.Object) (rivals []reconcile.Request) {
	t, _ := obj.(*api.GitTarget)
	for _, key := range rivalKeys(t) {
		for _, rival := range h.users(ctx, &api.GitTargetList{}, byFolder, key) {
			if rival.NamespacedName != client.ObjectKeyFromObject(t) {
				rivals = append(rivals, rival)
			}
		}
	}
	return rivals
}

// hasCredentials reports whether a target may hold a folder. One that has been
// writing keeps it through an outage.
func hasCredentials(t *api.GitTarget, p *api.GitProvider) bool {
	return t.Status.LastCommit != "" || isTrue(p, meta.ReadyCondition)
}

// claimFolder returns a finding unless the target owns its folder. An owner
// stops its rivals itself. One on another replica stops as soon as it sees the owner.
func (h *targetReconciler) claimFolder(ctx context.Context, t *api.GitTarget, a admitted) error {
	losers, err := h.contest(ctx, t, a)
	if err == nil && hasCredentials(t, a.provider) {
		for _, loser := range losers {
			h.engine.Remove(loser)
		}
	}
	return err
}

func (h *targetReconciler) contest(ctx context.Context, t *api.GitTarget, a admitted) (losers []types.NamespacedName, _ error) {
	for _, request := range h.rivalsOf(ctx, t) {
		rival := &api.GitTarget{}
		if err := h.Get(ctx, request.NamespacedName, rival); err != nil || rival.DeletionTimestamp != nil {
			continue
		}
		b, err := h.admit(ctx, rival)
		if err != nil || !sameRepository(a.provider, b.provider) {
			continue
		}
		if h.compareAge(t, rival) < 0 {
			losers = append(losers, request.NamespacedName)
			continue
		}
		if !hasCredentials(rival, b.provider) {
			if findingOf(b.provider, meta.ReadyCondition).reason == meta.ProgressingReason && t.Status.LastCommit == "" {
				return nil, pending(meta.ProgressingReason, "waiting to see whether the older GitTarget %s takes the folder", request)
			}
			continue
		}
		// A rival that has lost to a third target holds nothing.
		if _, err := h.contest(ctx, rival, b); err == nil || !errors.As(err, &finding{}) {
			return nil, refused(api.TargetConflictReason, "the older GitTarget %s owns the folder %s on this branch; use a path that is not inside it, nor around it",
				request, b.path)
		}
	}
	return losers, nil
}

func sameRepository(a, b *api.GitProvider) bool {
	urlA, errA := remote.ParseURL(a.Spec.URL)
	urlB, errB := remote.ParseURL(b.Spec.URL)
	nameA, nameB := urlA.Repository(), urlB.Repository()
	if urlA.IsSSH() != urlB.IsSSH() {
		// One server has a port for each.
		nameA, nameB = portPattern.ReplaceAllString(nameA, "/"), portPattern.ReplaceAllString(nameB, "/")
	}
	return errA == nil && errB == nil && nameA == nameB
}

var portPattern = regexp.MustCompile(`:\d+/`)

// compareAge puts the older first. Timestamps are in seconds, so ties are common:
// they go to the one that is already writing, and then to the one seen first.
func (h *targetReconciler) compareAge(a, b *api.GitTarget) int {
	idle := func(t *api.GitTarget) int {
		if t.Status.LastCommit != "" && conditions.IsTrue(t, api.ValidatedCondition) {
			return 0
		}
		return 1
	}
	// A target that the cache has but the observer has not seen wraps around, to last.
	seen := cmp.Compare(h.arrivals.order.get(a.UID)-1, h.arrivals.order.get(b.UID)-1)
	if h.Replica != nil && h.Replica.Sharding {
		// Replicas must agree, and may have seen them in different orders.
		seen = 0
	}
	return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), idle(a)-idle(b), seen, cmp.Compare(a.UID, b.UID))
}

// arrivals numbers the targets, from 1, in the order that the watch brings them.
type arrivals struct {
	count atomic.Uint64
	order store[types.UID, uint64]
}

func (a *arrivals) observer() predicate.Predicate {
	return predicate.Funcs{
		CreateFunc: func(e event.CreateEvent) bool {
			a.order.set(e.Object.GetUID(), a.count.Add(1))
			return true
		},
		DeleteFunc: func(e event.DeleteEvent) bool {
			a.order.delete(e.Object.GetUID())
			return true
		},
	}
}
