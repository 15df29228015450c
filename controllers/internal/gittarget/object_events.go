package gittarget

import (
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
)

// countDelay is how long a new count waits for its reconcile, which puts it in the status.
const countDelay = time.Second

// wakeAfterCount is objectCounts.changed.
func (r *Reconciler) wakeAfterCount(key types.NamespacedName, refused bool) {
	if refused {
		r.Queue.Add(key)
	} else {
		r.Queue.AddAfter(key, countDelay)
	}
}

// countRecorder returns a predicate that gives each target's status.objects to r.counts, and lets every event through.
func (r *Reconciler) countRecorder() predicate.Predicate {
	observe := func(obj client.Object) bool {
		target, _ := obj.(*api.GitTarget)
		r.counts.observe(client.ObjectKeyFromObject(target), r.ageOf(target), int(target.Status.Objects))
		return true
	}
	observeDelete := func(obj client.Object) bool {
		r.counts.observeDelete(obj.GetNamespace(), obj.GetUID())
		return true
	}
	return predicate.Funcs{
		CreateFunc: func(e event.CreateEvent) bool { return observe(e.Object) },
		DeleteFunc: func(e event.DeleteEvent) bool { return observeDelete(e.Object) },
		UpdateFunc: func(e event.UpdateEvent) bool {
			// After a relist, a target that was deleted and made again arrives as an update.
			if e.ObjectOld.GetUID() != e.ObjectNew.GetUID() {
				observeDelete(e.ObjectOld)
			}
			return observe(e.ObjectNew)
		},
	}
}
