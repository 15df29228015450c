package watch

import (
	"cmp"
	"context"
	"iter"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	kwatch "k8s.io/apimachinery/pkg/watch"

	"github.com/backflow-hub/backflow/engine/internal/wake"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/watch/internal/apiclient"
	"github.com/backflow-hub/backflow/internal/helm"
)

// minWatchTimeout is the least time for which a watch is opened. Each gets up to twice that, so that they do not
// all end together.
const minWatchTimeout = 5 * time.Minute

// stream lists and watches one type, in one namespace or in all. Each has a goroutine.
type stream struct {
	source    *Source
	informer  *informer
	namespace string
	conn      *connection
	ctx       context.Context
	cancel    func()
	// wake makes the stream look for stale caches.
	wake wake.Signal
	// cleaner belongs to the stream's goroutine. Source.mu guards the fields after it.
	cleaner cleaner

	// resourceVersion is where the next watch starts. It is empty until a list has had one.
	resourceVersion string
	watching        bool
	// expired is true from the loss of resourceVersion until the next watch is open.
	expired bool
	// holding is true while some events wait for a list. resourceVersion must not pass them.
	holding bool
	err     error
}

func (s *Source) startStream(inf *informer, namespace string) {
	st := &stream{source: s, informer: inf, namespace: namespace, conn: s.conn, wake: wake.New()}
	st.ctx, st.cancel = context.WithCancel(s.conn.ctx)
	// The watch starts at the cache that is furthest behind. The others skip the events that they have seen.
	for _, cache := range st.caches() {
		st.resourceVersion = earlierOf(st.resourceVersion, cache.resourceVersion)
	}
	inf.streams[namespace] = st
	go st.run()
}

// stop leaves each cache with the resourceVersion from which another stream can go on.
func (st *stream) stop() {
	for namespace, cache := range st.caches() {
		cache.resourceVersion = st.informer.resourceVersion(namespace)
	}
	st.cancel()
	delete(st.informer.streams, st.namespace)
}

// caches yields the caches that the stream fills, by namespace.
func (st *stream) caches() iter.Seq2[string, *namespaceCache] {
	return func(yield func(string, *namespaceCache) bool) {
		for namespace, cache := range st.informer.caches {
			covered := st.namespace == clusterWide || st.namespace == namespace
			if covered && !yield(namespace, cache) {
				return
			}
		}
	}
}

// withLock runs fn under the source's lock. It does nothing once the stream has been stopped.
func (st *stream) withLock(fn func()) {
	st.source.mu.Lock()
	defer st.source.mu.Unlock()
	if st.ctx.Err() == nil {
		fn()
	}
}

// lastResourceVersion returns where the next watch starts. It takes the lock.
func (st *stream) lastResourceVersion() (resourceVersion string) {
	st.withLock(func() { resourceVersion = st.resourceVersion })
	return resourceVersion
}

// run lists and watches again and again, until the stream is stopped.
func (st *stream) run() {
	backoff := newBackoff()
	failed := false
	for st.ctx.Err() == nil {
		started := time.Now()
		err := st.listAndWatch(failed)
		failed = err != nil
		if failed {
			st.withLock(func() { st.handleError(err) })
		}
		var delay time.Duration
		delay, backoff = retryDelay(err, time.Since(started), backoff)
		sleep(st.ctx, delay)
	}
}

// listAndWatch lists the stale caches, and then handles events until the watch ends.
func (st *stream) listAndWatch(afterFailure bool) error {
	if afterFailure {
		// What answers after a failure may be another cluster.
		if err := st.source.verifyConnection(st.ctx, st.conn); err != nil {
			return err
		}
	}
	if err := st.checkNotRestored(); err != nil {
		return err
	}
	if !afterFailure && st.canWatchDuringList() {
		// A new stream has taken over current caches, and they need not wait for the list of the others.
		st.wake.Send()
	} else if err := st.listStale(); err != nil {
		return err
	}

	ctx, cancel := context.WithCancel(st.ctx)
	defer cancel()
	events, err := st.openWatch(ctx)
	if err != nil {
		return err
	}
	st.withLock(st.markWatching)
	return st.handleEvents(events)
}

// checkNotRestored returns an Expired error if the server is behind the stream, as it is after a restore of etcd.
// Such a server would accept the watch, and then say nothing until it has reached the stream's resourceVersion.
func (st *stream) checkNotRestored() error {
	last := st.lastResourceVersion()
	if last == "" {
		return nil
	}
	current, err := st.conn.CurrentResourceVersion(st.ctx, st.informer.typ, st.namespace)
	if err == nil && isBefore(current, last) {
		return apierrors.NewResourceExpired("the server has gone back to an earlier version")
	}
	return err
}

func (st *stream) openWatch(ctx context.Context) (<-chan apiclient.Event, error) {
	from := st.lastResourceVersion()
	events, err := st.conn.Watch(ctx, st.informer.typ, apiclient.WatchOptions{
		Namespace:       st.namespace,
		ResourceVersion: from,
		Timeout:         wait.Jitter(minWatchTimeout, 1),
	})
	if err != nil || from != "" {
		return events, err
	}
	// Some aggregated APIs, such as OpenShift's Projects, give their lists no resourceVersion, so a watch cannot
	// start where a list ended. Only a list after the watch has opened leaves no gap.
	return events, st.relistAll()
}

func (st *stream) markWatching() {
	if st.watching {
		return
	}
	st.watching = true
	st.expired = false
	st.err = nil
	st.source.notifySubscribersOf(st.informer)
}

// handleEvents returns nil if the server ends the watch in the usual way.
func (st *stream) handleEvents(events <-chan apiclient.Event) error {
	for {
		select {
		case <-st.wake:
			if ended, err := st.listDuringWatch(events); ended {
				return err
			}
		case event, open := <-events:
			if !open || event.Err != nil {
				return event.Err
			}
			if err := st.dispatch(event); err != nil {
				return err
			}
		}
	}
}

// dispatch handles an event of any type. After an error, the event has not been handled.
func (st *stream) dispatch(event apiclient.Event) error {
	if isReleaseType(st.informer.typ) {
		return st.handleReleaseEvent(event)
	}
	st.handleEvent(event)
	return nil
}

func (st *stream) handleEvent(event apiclient.Event) {
	// Cleaning consumes the event's object, so these are read first.
	namespace, resourceVersion := event.Namespace(), event.ResourceVersion()

	var wanted bool
	var managers []string
	var old *manifest.Object
	st.withLock(func() {
		if cache := st.informer.caches[namespace]; cache != nil {
			wanted, old = true, cache.objects[event.Name()]
		}
		managers = st.informer.managers
	})
	// Cleaning is the costly step, so it runs without the lock.
	var obj *manifest.Object
	if wanted && event.Type != kwatch.Bookmark {
		digests := st.source.digestsOf(st.informer.typ, event.Object)
		obj = st.cleaner.clean(st.ctx, st.conn, st.informer.typ, event.RawObject, managers)
		obj.Digests = digests
		autoscalers := autoscalerLookup{conn: st.conn}
		obj = autoscalers.settle(st.ctx, old, obj)
	}

	st.withLock(func() {
		// A server whose lists have no resourceVersion cannot start a watch from an event's either.
		if st.resourceVersion != "" && !st.holding {
			st.resourceVersion = resourceVersion
		}
		if obj != nil {
			st.source.applyEvent(st.informer, namespace, obj, event.Type == kwatch.Deleted)
		}
		st.advanceCache(namespace, resourceVersion)
	})
}

// applyEvent tells the subscriptions of a watch event, and then updates the cache.
func (s *Source) applyEvent(inf *informer, namespace string, obj *manifest.Object, deleted bool) {
	cache := inf.listedCache(namespace)
	if cache == nil || cache.hasSeen(obj, deleted) {
		return
	}
	if cache.withoutHelmSecrets && helm.IsSecret(obj) {
		return
	}
	event := objectEvent{old: cache.objects[obj.Name], obj: obj, deleted: deleted}
	if deleted {
		s.countEvent(inf, namespace, event.old, nil)
		event.old = cmp.Or(event.old, obj)
	} else {
		s.countEvent(inf, namespace, event.old, obj)
	}
	for sub := range s.subscriptions {
		sub.deliverEvent(inf, event)
	}
	if deleted {
		delete(cache.objects, obj.Name)
	} else {
		cache.objects[obj.Name] = obj
	}
}
