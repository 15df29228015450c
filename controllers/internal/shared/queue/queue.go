// Package queue connects reconcilers to their work queues.
package queue

import (
	"context"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/backflow-hub/backflow/controllers/internal/shared/index"
)

// Delay is how long an added object waits, so that a burst of changes causes one reconcile.
const Delay = 25 * time.Millisecond

type workQueue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// Queue enqueues a controller's objects for changes that no watch reports, such as those of the engine.
//
// The zero Queue is ready for use. It drops what is added before its controller starts, because every object is
// reconciled then.
type Queue struct {
	started atomic.Pointer[eventSource]
}

// eventSource implements source.Source.
type eventSource struct {
	owner *Queue
	cache client.Reader
	kind  client.ObjectList
	queue workQueue
}

func (s *eventSource) Start(_ context.Context, queue workQueue) error {
	s.queue = queue
	s.owner.started.Store(s)
	return nil
}

func (s *eventSource) String() string { return "the hub's own state" }

// Source returns the event source that the controller must watch. Kind is an empty list of its objects.
func (q *Queue) Source(cache client.Reader, kind client.ObjectList) source.Source {
	return &eventSource{owner: q, cache: cache, kind: kind}
}

// Add enqueues an object. It never blocks.
func (q *Queue) Add(key types.NamespacedName) { q.AddAfter(key, Delay) }

// AddName enqueues a cluster-scoped object. It never blocks.
func (q *Queue) AddName(name string) { q.Add(types.NamespacedName{Name: name}) }

// AddAfter enqueues an object after a delay. It never blocks.
func (q *Queue) AddAfter(key types.NamespacedName, delay time.Duration) {
	started := q.started.Load()
	if started != nil {
		started.queue.AddAfter(reconcile.Request{NamespacedName: key}, delay)
	}
}

// AddReferrers enqueues the objects that have a value in an index. It may wait for the cache to sync.
func (q *Queue) AddReferrers(ctx context.Context, indexName, value string) {
	q.addListed(ctx, client.MatchingFields{indexName: value})
}

// AddAll enqueues every object. It may wait for the cache to sync.
func (q *Queue) AddAll(ctx context.Context) { q.addListed(ctx) }

// AddInNamespace enqueues the objects of a namespace. It may wait for the cache to sync.
func (q *Queue) AddInNamespace(ctx context.Context, namespace string) {
	q.addListed(ctx, client.InNamespace(namespace))
}

func (q *Queue) addListed(ctx context.Context, options ...client.ListOption) {
	started := q.started.Load()
	if started == nil {
		return
	}
	for _, request := range index.Requests(ctx, started.cache, started.kind, options...) {
		started.queue.AddAfter(request, Delay)
	}
}
