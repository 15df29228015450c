package controllers

import (
	"context"
	"path"
	"regexp"
	"strings"
	"sync/atomic"

	"github.com/fluxcd/pkg/apis/meta"
	"github.com/fluxcd/pkg/runtime/conditions"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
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

// hasCredentials reports whether a target's credentials work, or did. One that has
// been writing keeps its folder through an outage.
func hasCredentials(t *api.GitTarget, p *api.GitProvider) bool {
	return t.Status.LastCommit != "" || isTrue(p, meta.ReadyCondition)
}

// claimFolder returns a finding if another target has the folder, or may get it. An owner
// stops its rivals itself. One on another replica stops as soon as it sees the owner.
func (h *targetReconciler) claimFolder(ctx context.Context, t *api.GitTarget, a admitted) error {
	own := h.claimOf(t, a.provider)
	claims := h.gatherClaims(ctx, t, own)
	outcome := settleClaims(claims)[own.target]
	if owner := outcome.lostTo; owner != nil {
		return refused(api.TargetConflictReason, "the GitTarget %s owns the folder %s on this branch; "+
			"use a path that is not inside it, nor around it", owner.target, path.Clean("."+owner.dir))
	}
	if older := outcome.waitsFor; older != nil {
		return pending(meta.ProgressingReason,
			"waiting to see whether the older GitTarget %s takes the folder", older.target)
	}
	for _, rival := range claims {
		if own.strength == firmClaim && own.overlaps(rival) && compareAge(own, rival) < 0 {
			h.engine.Remove(rival.target)
		}
	}
	return nil
}

// gatherClaims returns a target's own claim, those that overlap it, and those that decide the older ones in turn.
// It reads each index key and each target once.
func (h *targetReconciler) gatherClaims(ctx context.Context, t *api.GitTarget, own *folderClaim) []*folderClaim {
	claims := []*folderClaim{own}
	seenKeys, seenTargets := sets.New[string](), sets.New(own.target)
	for keys := rivalKeys(t); len(keys) > 0; keys = keys[1:] {
		if seenKeys.Has(keys[0]) {
			continue
		}
		seenKeys.Insert(keys[0])
		for _, obj := range h.listObjects(ctx, &api.GitTargetList{}, client.MatchingFields{byFolder: keys[0]}) {
			rival, _ := obj.(*api.GitTarget)
			name := client.ObjectKeyFromObject(rival)
			if seenTargets.Has(name) || rival.DeletionTimestamp != nil {
				continue
			}
			seenTargets.Insert(name)
			// A target that is not admitted claims nothing.
			refs, err := h.admit(ctx, rival)
			if err != nil {
				continue
			}
			claim := h.claimOf(rival, refs.provider)
			if claim.repository.withoutPort != own.repository.withoutPort {
				continue
			}
			claims = append(claims, claim)
			if claim.strength != noClaim && compareAge(claim, own) < 0 {
				keys = append(keys, rivalKeys(rival)...)
			}
		}
	}
	return claims
}

func (h *targetReconciler) claimOf(t *api.GitTarget, p *api.GitProvider) *folderClaim {
	claim := newFolderClaim(t, p)
	// Replicas must agree, and may have seen the targets in different orders.
	if h.Replica == nil || !h.Replica.Sharding {
		// A target that the cache has but the observer has not seen wraps around, to last.
		claim.arrival = h.arrivals.order.get(t.UID) - 1
	}
	return claim
}

func newFolderClaim(t *api.GitTarget, p *api.GitProvider) *folderClaim {
	wrote := t.Status.LastCommit != ""
	claim := &folderClaim{
		target:     client.ObjectKeyFromObject(t),
		repository: repositoryNameOf(p),
		dir:        strings.TrimSuffix(path.Clean("/"+t.Spec.Path), "/") + "/",
		wrote:      wrote,
		writing:    wrote && conditions.IsTrue(t, api.ValidatedCondition),
		neverRan:   !wrote && wasSuspended(t),
		created:    t.CreationTimestamp.Time,
		uid:        t.UID,
	}
	switch {
	case t.Spec.Suspend && !wrote:
		claim.strength = noClaim
	case hasCredentials(t, p):
		claim.strength = firmClaim
	case findingOf(p, meta.ReadyCondition).reason == meta.ProgressingReason:
		claim.strength = undecidedClaim
	}
	return claim
}

// repositoryName is a repository's host and path. It is zero for a URL that does not parse.
type repositoryName struct {
	withPort, withoutPort string
	overSSH               bool
}

var portPattern = regexp.MustCompile(`:\d+/`)

func repositoryNameOf(p *api.GitProvider) repositoryName {
	url, err := remote.ParseURL(p.Spec.URL)
	if err != nil {
		return repositoryName{}
	}
	name := url.Repository()
	return repositoryName{name, portPattern.ReplaceAllString(name, "/"), url.IsSSH()}
}

func (n repositoryName) same(other repositoryName) bool {
	if n.overSSH != other.overSSH {
		// One server has a port for each protocol.
		return n.withoutPort == other.withoutPort
	}
	return n.withPort != "" && n.withPort == other.withPort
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
