package watch

import "fmt"

// listRequest is one list, and the caches that it fills, by namespace.
type listRequest struct {
	namespace string
	caches    map[string]*namespaceCache
}

// planLists returns the lists that fill the stream's stale caches. A few stale namespaces among current ones are
// listed one by one, so that a new rule does not cost a list of the whole cluster.
func (st *stream) planLists() []listRequest {
	stale := map[string]*namespaceCache{}
	total := 0
	for namespace, cache := range st.caches() {
		total++
		if cache.stale {
			stale[namespace] = cache
		}
	}
	switch {
	case len(stale) == 0:
		return nil
	case len(stale) == total || len(stale) > maxSeparateNamespaces:
		return []listRequest{{st.namespace, stale}}
	}
	var requests []listRequest
	for namespace, cache := range stale {
		requests = append(requests, listRequest{namespace, map[string]*namespaceCache{namespace: cache}})
	}
	return requests
}

// relistAll lists every namespace of the stream again.
func (st *stream) relistAll() error {
	st.withLock(func() {
		for _, cache := range st.caches() {
			cache.stale = true
		}
	})
	return st.listStale()
}

// listStale fills the caches that are new or have expired, and no others.
func (st *stream) listStale() error { return st.prepareLists(&st.cleaner)() }

// prepareLists returns a function that lists the caches which are stale now.
func (st *stream) prepareLists(c *cleaner) func() error {
	var requests []listRequest
	var managers []string
	st.withLock(func() {
		requests = st.planLists()
		managers = st.informer.managers
	})
	return func() error {
		for _, request := range requests {
			if err := st.list(request, managers, c); err != nil {
				return err
			}
		}
		return nil
	}
}

func (st *stream) list(request listRequest, managers []string, c *cleaner) error {
	listed := map[string]*namespaceCache{}
	st.withLock(func() {
		for namespace, cache := range request.caches {
			listed[namespace] = newCache(st.informer.typ)
			listed[namespace].withoutHelmSecrets = cache.withoutHelmSecrets
		}
	})
	l := lister{conn: st.conn, typ: st.informer.typ, managers: managers, cleaner: c, source: st.source}
	l.counter = newListCounter(st, listed)
	resourceVersion, err := l.fill(st.ctx, request.namespace, listed)
	if isExpired(err) {
		// Only the list's continue token has expired. The error is not wrapped, or the whole stream would relist.
		return fmt.Errorf("listing took too long: %s", err.Error())
	}
	if err != nil {
		return err
	}
	// Another cluster's list must never be taken for this one's.
	if err := st.source.verifyConnection(st.ctx, st.conn); err != nil {
		return err
	}

	st.withLock(func() {
		if st.resourceVersion == "" {
			st.resourceVersion = resourceVersion
		}
		for namespace, cache := range request.caches {
			if listed[namespace] == nil {
				continue
			}
			cache.objects, cache.releases = listed[namespace].objects, listed[namespace].releases
			cache.resourceVersion, cache.lastOvertaking, cache.stale = resourceVersion, "", false
			if cache.withoutHelmSecrets {
				// They may have become unwanted during the list.
				dropHelmSecrets(cache.objects)
			}
			st.source.markSnapshotsDue(st.informer, namespace)
		}
		st.source.countListed(st.informer, listed)
		st.source.deliverSnapshots(st.informer)
		st.source.notifySubscribersOf(st.informer)
	})
	return nil
}

func (s *Source) markSnapshotsDue(inf *informer, namespace string) {
	for sub := range s.subscriptions {
		if sel := sub.selections[*inf.typ][namespace]; sel != nil {
			sel.snapshotDue = true
		}
	}
}
