package gittarget

import (
	"context"
	"errors"
	"time"

	"github.com/fluxcd/pkg/runtime/conditions"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/shared/restrictions"
	"github.com/backflow-hub/backflow/engine"
	"github.com/backflow-hub/backflow/engine/watch"
	"github.com/backflow-hub/backflow/internal/restriction"
	"github.com/backflow-hub/backflow/internal/rules"
)

// objectQuota is how one target stands under maxObjects. Only that target's reconciles use it.
//
// A mirror runs until its limit refuses it. It is then stopped, so that the hub holds none of its objects. From time
// to time an engine.Counter lists them, no further than the limit, and the mirror starts again once they fit.
type objectQuota struct {
	uid types.UID
	// limit is that of the mirror or of the last counter. It is nil if the target was stopped before the hub started.
	limit *objectLimit
	// excess is why the target is stopped, or NoExcess while it may run.
	excess restriction.Excess
	// counter is set while the objects of a stopped target are being counted.
	counter  *engine.Counter
	schedule countSchedule
}

// checkMaxObjects returns a finding while a target's objects do not fit in its namespace's maxObjects. Otherwise it
// returns the limit for its mirror, which is nil if there is none.
func (r *Reconciler) checkMaxObjects(
	ctx context.Context,
	target *api.GitTarget,
	admitted admission,
) (*objectLimit, error) {
	key, quota := client.ObjectKeyFromObject(target), admitted.restrictions.MaxObjects()
	if quota == nil || target.Spec.Suspend {
		r.releaseObjects(target)
		return nil, nil
	}
	state := r.objectQuotaOf(target, quota)
	if state.excess == restriction.NoExcess {
		if state.excess = state.limit.check(quota.Max); state.excess == restriction.NoExcess {
			return state.limit, nil
		}
		state.schedule.stop(time.Now(), r.counts.refusedIn(key.Namespace))
	}

	fits, err := r.countObjects(ctx, target, admitted, state)
	if err != nil && !errors.Is(err, engine.ErrNotConnected) {
		// The error is not returned, because the mirror must stop all the same.
		log.FromContext(ctx).Error(err, "cannot count the target's objects")
		r.Queue.AddAfter(key, retryInterval)
	}
	if !fits {
		target.Status.Objects = 0
		return nil, restrictions.AsFinding(quota.RefuseObjects(state.excess))
	}
	state.closeCounter()
	state.excess = restriction.NoExcess
	state.schedule.resume(time.Now())
	state.limit = r.counts.newLimit(objectLimit{key: key, expected: state.limit.finishListing()},
		r.ageOf(target), quota.Max)
	return state.limit, nil
}

// objectQuotaOf goes on from the status if this replica has not seen the target under maxObjects.
func (r *Reconciler) objectQuotaOf(target *api.GitTarget, quota *restriction.Quota) *objectQuota {
	key := client.ObjectKeyFromObject(target)
	if state := r.objectQuotas.Get(key); state != nil && state.uid == target.UID {
		return state
	}
	r.forgetObjectQuota(key)
	stored := conditions.GetMessage(target, api.ValidatedCondition)
	state := &objectQuota{uid: target.UID, excess: quota.ExcessIn(stored)}
	if state.excess == restriction.NoExcess {
		state.limit = r.counts.newLimit(objectLimit{key: key, expected: int(target.Status.Objects)},
			r.ageOf(target), quota.Max)
	}
	r.objectQuotas.Set(key, state)
	return state
}

// countObjects takes the next step in counting a stopped target's objects, and reports whether they fit.
func (r *Reconciler) countObjects(
	ctx context.Context,
	target *api.GitTarget,
	admitted admission,
	state *objectQuota,
) (fits bool, err error) {
	key, maxObjects := client.ObjectKeyFromObject(target), admitted.restrictions.MaxObjects().Max
	compiled, err := r.compileRules(ctx, target, admitted.policy, state.counter.Namespaces)
	if err != nil {
		return false, err
	}
	if state.schedule.setInputs(newCountInputs(target, maxObjects, compiled.Results)) {
		state.closeCounter()
	}
	if state.counter == nil {
		if wait := time.Until(state.schedule.next); wait > 0 {
			r.Queue.AddAfter(key, wait)
			return false, nil
		}
		if state.counter, err = r.Engine.NewCounter(key, admitted.cluster.Name); err != nil {
			return false, err
		}
		state.limit = r.counts.newLimit(objectLimit{key: key, stopped: true}, r.ageOf(target), maxObjects)
		state.schedule.startCount(time.Now())
	}

	state.counter.Update(selectionSpec(target, compiled, state.limit))
	_, awaitsLabels := compiled.Results.AwaitingLabels()
	done := state.counter.Done() && !awaitsLabels
	excess := state.limit.check(maxObjects)
	if excess == restriction.NoExcess && state.counter.Active() {
		return done, nil
	}
	if excess != restriction.NoExcess {
		state.excess = excess
	}
	state.closeCounter()
	state.schedule.failCount(time.Now(), r.counts.refusedIn(key.Namespace))
	r.Queue.AddAfter(key, time.Until(state.schedule.next))
	return false, nil
}

func (q *objectQuota) closeCounter() {
	if q.counter != nil {
		q.counter.Close()
		q.counter = nil
	}
}

// reportObjects puts a mirror's count in the status, once it is complete. The limit may be nil.
func reportObjects(target *api.GitTarget, limit *objectLimit, streams watch.Status, results rules.Results) {
	if _, awaitsLabels := results.AwaitingLabels(); limit != nil && streams.Listed() && !awaitsLabels {
		target.Status.Objects = int32(limit.finishListing())
	}
}

// releaseObjects leaves a target's share of maxObjects to the others.
func (r *Reconciler) releaseObjects(target *api.GitTarget) {
	r.forgetObjectQuota(client.ObjectKeyFromObject(target))
	target.Status.Objects = 0
}

// forgetObjectQuota stops counting a target's objects.
func (r *Reconciler) forgetObjectQuota(key types.NamespacedName) {
	state := r.objectQuotas.Get(key)
	if state == nil {
		return
	}
	state.closeCounter()
	if state.limit != nil {
		state.limit.close()
	}
	r.objectQuotas.Delete(key)
}
