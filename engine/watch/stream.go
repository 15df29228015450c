package watch

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	kwatch "k8s.io/apimachinery/pkg/watch"

	"github.com/backflow-hub/backflow/engine/internal/wake"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/cause"
)

const watchLifetime = 5 * time.Minute

// stream lists and watches one type, in one namespace or all.
type stream struct {
	source    *Source
	feed      *feed
	namespace string
	client    *client
	ctx       context.Context
	cancel    func()
	wake      wake.Signal

	// version is where the watch goes on from; it is empty until there is a list that has one.
	version  string
	watching bool
	expired  bool
	err      error

	// These belong to the stream's goroutine.
	schema        *manifest.Schema
	schemaExpires time.Time
	schemaWait    time.Duration
}

func (s *Source) startStream(f *feed, namespace string) {
	st := &stream{source: s, feed: f, namespace: namespace, client: s.client, wake: wake.New()}
	st.ctx, st.cancel = context.WithCancel(s.client.ctx)
	// Start at the earliest part. The others skip what they already have.
	for _, p := range st.parts() {
		if p.version != "" && (st.version == "" || NotAfter(p.version, st.version)) {
			st.version = p.version
		}
	}
	f.streams[namespace] = st
	go st.run()
}

func (st *stream) stop() {
	for namespace, p := range st.parts() {
		p.version = st.feed.version(namespace)
	}
	st.cancel()
	delete(st.feed.streams, st.namespace)
}

func (st *stream) parts() iter.Seq2[string, *part] {
	return func(yield func(string, *part) bool) {
		for namespace, p := range st.feed.parts {
			if (st.namespace == "" || st.namespace == namespace) && !yield(namespace, p) {
				return
			}
		}
	}
}

// locked runs fn under the source's lock, unless the stream has been stopped.
func (st *stream) locked(fn func()) {
	st.source.mu.Lock()
	defer st.source.mu.Unlock()
	if st.ctx.Err() == nil {
		fn()
	}
}

func (st *stream) run() {
	backoff := newBackoff()
	for failed := false; st.ctx.Err() == nil; {
		started := time.Now()
		var err error
		if failed {
			// What answers after a failure may be another cluster.
			err = st.source.verify(st.ctx, st.client)
		}
		if err == nil {
			err = st.checkRewound()
		}
		if err == nil {
			err = st.follow()
		}
		if failed = err != nil; failed {
			st.locked(func() { st.fail(err) })
		}
		if errors.Is(err, errTooLarge) {
			sleep(st.ctx, tooLargeRetry)
		} else if time.Since(started) > 2*backoff.Cap {
			backoff = newBackoff()
		} else {
			sleep(st.ctx, backoff.Step())
		}
	}
}

// checkRewound finds a server whose etcd was restored. It would accept a watch
// from a version that it has not reached, and say nothing until it has.
func (st *stream) checkRewound() error {
	var known string
	if st.locked(func() { known = st.version }); known == "" {
		return nil
	}
	oneItem := request(st.client.lists, st.feed.typ, st.namespace).Param("limit", "1")
	now, err := readPage(st.ctx, oneItem, func(rawObject) {})
	if err == nil && now.ResourceVersion != known && NotAfter(now.ResourceVersion, known) {
		return apierrors.NewResourceExpired("the server has gone back to an earlier version")
	}
	return err
}

func (st *stream) fail(err error) {
	st.watching = false
	switch {
	case isExpired(err) || errors.Is(err, errTooLarge):
		// A watch would meet the event that is too large again, even once its object has shrunk.
		for namespace, p := range st.parts() {
			p.version, p.stale = st.feed.version(namespace), true
		}
		if st.version, st.expired = "", true; isExpired(err) {
			err = nil
		}
	case apierrors.IsForbidden(err) && st.namespace == "" && st.feed.typ.Namespaced:
		st.feed.deniedTo = st.client
		st.source.arrangeStreams(st.feed)
		return
	case apierrors.IsNotFound(err):
		st.source.rediscover.Send()
	}
	if err == nil || !cause.Same(err, st.err) {
		st.err = err
		st.source.deliver(st.feed)
		st.source.notify(st.feed)
	}
}

// follow lists what is stale, and then handles events until the watch ends.
func (st *stream) follow() error {
	if err := st.listStale(); err != nil {
		return err
	}
	var from string
	st.locked(func() { from = st.version })
	ctx, cancel := context.WithCancel(st.ctx)
	defer cancel()
	events, err := st.client.watch(ctx, st.feed.typ, st.namespace, "", from, wait.Jitter(watchLifetime, 1))
	if err == nil && from == "" {
		// The list had no resourceVersion, so only a list after the watch has opened leaves no gap.
		err = st.relistAll()
	}
	if err != nil {
		return err
	}
	st.locked(func() {
		if !st.watching {
			st.watching, st.expired, st.err = true, false, nil
			st.source.notify(st.feed)
		}
	})
	for {
		select {
		case <-st.wake:
			// The watch stays open meanwhile, and its events wait.
			if err := st.listStale(); err != nil {
				return err
			}
		case e, open := <-events:
			if !open || e.err != nil {
				return e.err
			}
			st.handle(e)
		}
	}
}

func (st *stream) handle(e event) {
	namespace, version := e.meta("namespace"), e.meta("resourceVersion")
	var wanted bool
	var managers []string
	st.locked(func() { wanted, managers = st.feed.parts[namespace] != nil, st.feed.managers })
	var obj *manifest.Object
	if wanted && e.Type != kwatch.Bookmark {
		obj = st.clean(e.rawObject, managers)
	}
	st.locked(func() {
		// A server whose lists have no version cannot go on from an event's either.
		if st.version != "" {
			st.version = version
		}
		if p := st.feed.parts[namespace]; obj != nil && p != nil && p.objects != nil {
			st.apply(p, obj, e.Type == kwatch.Deleted)
		}
	})
}

func (st *stream) apply(p *part, obj *manifest.Object, deleted bool) {
	old := p.objects[obj.Name]
	// The list already shows an earlier event's effect, but only here is a delete observed.
	if NotAfter(obj.ResourceVersion, p.version) && (!deleted || old != nil) {
		return
	}
	if p.version == "" && isOutdated(old, obj, deleted) {
		return
	}
	if deleted && old == nil {
		old = obj
	}
	for sub := range st.source.subscriptions {
		sub.observe(st.feed, old, obj, deleted)
	}
	if deleted {
		delete(p.objects, obj.Name)
	} else {
		p.objects[obj.Name] = obj
	}
}

// listStale lists the parts that are new or have expired, and no others.
func (st *stream) listStale() error {
	stale := map[string]*part{}
	var managers []string
	var all bool
	st.locked(func() {
		managers, all = st.feed.managers, true
		for namespace, p := range st.parts() {
			if all = all && p.stale; p.stale {
				stale[namespace] = p
			}
		}
	})
	if len(stale) > fewNamespaces || len(stale) > 0 && all {
		return st.list(st.namespace, stale, managers)
	}
	for namespace, p := range stale {
		if err := st.list(namespace, map[string]*part{namespace: p}, managers); err != nil {
			return err
		}
	}
	return nil
}

func (st *stream) list(namespace string, parts map[string]*part, managers []string) error {
	listed := map[string]map[string]*manifest.Object{}
	for namespace := range parts {
		listed[namespace] = map[string]*manifest.Object{}
	}
	version, err := st.client.list(st.ctx, st.feed.typ, namespace, func(item rawObject) {
		if objects := listed[item.meta("namespace")]; objects != nil {
			obj := st.clean(item, managers)
			objects[obj.Name] = obj
		}
	})
	if isExpired(err) {
		// Only this list's pages have expired, not the watch.
		return fmt.Errorf("listing took too long: %s", err.Error())
	}
	if err == nil {
		// Another cluster's list must never be taken for this one's.
		err = st.source.verify(st.ctx, st.client)
	}
	if err != nil {
		return err
	}
	st.locked(func() {
		if st.version == "" {
			st.version = version
		}
		for namespace, p := range parts {
			*p = part{objects: listed[namespace], version: version}
			for sub := range st.source.subscriptions {
				if sc := sub.scopes[*st.feed.typ][namespace]; sc != nil {
					sc.delivered = false
				}
			}
		}
		st.source.deliver(st.feed)
		st.source.notify(st.feed)
	})
	return nil
}
