package controllers

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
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

// store is a typed sync.Map. A missing key gives the zero value.
type store[K comparable, V any] struct{ m sync.Map }

func (s *store[K, V]) get(key K) V {
	v, _ := s.m.Load(key)
	value, _ := v.(V)
	return value
}

func (s *store[K, V]) set(key K, value V) { s.m.Store(key, value) }

func (s *store[K, V]) delete(key K) { s.m.Delete(key) }
