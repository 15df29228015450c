package controllers

import (
	"context"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
)

// wakeDelay makes one reconcile of a run of small changes.
const wakeDelay = 25 * time.Millisecond

type requestQueue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// waker is an event source that never blocks its caller. What comes before its
// controller starts is dropped, since every object is reconciled then.
type waker struct{ queue atomic.Pointer[requestQueue] }

// Start implements source.Source.
func (w *waker) Start(_ context.Context, queue requestQueue) error {
	w.queue.Store(&queue)
	return nil
}

func (w *waker) String() string { return "the hub's own state" }

func (w *waker) wake(key types.NamespacedName) { w.wakeAfter(key, wakeDelay) }

// wakeName wakes a cluster-scoped object.
func (w *waker) wakeName(name string) { w.wake(types.NamespacedName{Name: name}) }

func (w *waker) wakeAfter(key types.NamespacedName, delay time.Duration) {
	if queue := w.queue.Load(); queue != nil {
		(*queue).AddAfter(reconcile.Request{NamespacedName: key}, delay)
	}
}

func (w *waker) wakeAll(requests []reconcile.Request) {
	for _, r := range requests {
		w.wake(r.NamespacedName)
	}
}

func (h *hub) wakeTargets(ctx context.Context, index, value string) {
	h.queue.targets.wakeAll(h.users(ctx, &api.GitTargetList{}, index, value))
}

// enqueueUsers wakes the objects of a kind that refer to the one that changed.
func (h *hub) enqueueUsers(kind client.ObjectList, index string) handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, obj client.Object) []reconcile.Request {
		list, _ := kind.DeepCopyObject().(client.ObjectList)
		return h.users(ctx, list, index, toolscache.MetaObjectToName(obj).String())
	})
}

// fleetDelay makes one reconcile of many clusters' news, since each reconcile reads them all.
const fleetDelay = 250 * time.Millisecond

// enqueueSoon wakes, after fleetDelay, what an object mattered to or does now.
func enqueueSoon(concerned handler.MapFunc) handler.EventHandler {
	add := func(ctx context.Context, queue requestQueue, objects ...client.Object) {
		for _, obj := range objects {
			for _, request := range concerned(ctx, obj) {
				queue.AddAfter(request, fleetDelay)
			}
		}
	}
	return handler.Funcs{
		CreateFunc: func(ctx context.Context, e event.CreateEvent, q requestQueue) { add(ctx, q, e.Object) },
		UpdateFunc: func(ctx context.Context, e event.UpdateEvent, q requestQueue) { add(ctx, q, e.ObjectOld, e.ObjectNew) },
		DeleteFunc: func(ctx context.Context, e event.DeleteEvent, q requestQueue) { add(ctx, q, e.Object) },
	}
}
