package watch

import (
	kwatch "k8s.io/apimachinery/pkg/watch"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/watch/internal/apiclient"
	"github.com/backflow-hub/backflow/internal/helm"
)

// releaseEvent is what an event of one of Helm's Secrets did to its release.
type releaseEvent struct {
	// old is nil for a new release, and next for one that has no Secret left.
	old, next *release
	secret    *helm.Secret
	deleted   bool
}

// handleReleaseEvent is handleEvent for the stream of Helm's Secrets. After an error, the event has not been handled.
func (st *stream) handleReleaseEvent(event apiclient.Event) error {
	secret := helm.ReadSecret(event.Object)
	e := releaseEvent{secret: secret, deleted: event.Type == kwatch.Deleted}
	var wanted bool
	st.withLock(func() {
		cache := st.informer.listedCache(event.Namespace())
		if secret != nil && cache != nil && !cache.hasSeen(withoutContent(secret), e.deleted) {
			wanted, e.old = true, cache.releases[secret.Name]
		}
	})
	// Decoding is the costly step, so it runs without the lock.
	if wanted {
		secret.Metadata.Digests = st.source.digestsOf(new(catalog.Secret()), event.Object)
		history, known := e.old.historyAfter(event.Type, secret)
		if !known {
			var err error
			if history, err = st.listHistory(secret); err != nil {
				return err
			}
		}
		if history.Latest != nil {
			e.next = newRelease(history, e.old)
		}
	}

	st.withLock(func() {
		if !st.holding {
			st.resourceVersion = event.ResourceVersion()
		}
		// The rules may have dropped the namespace meanwhile.
		if cache := st.informer.listedCache(event.Namespace()); wanted && cache != nil {
			st.source.applyReleaseEvent(st.informer, cache, e)
		}
		st.advanceCache(event.Namespace(), event.ResourceVersion())
	})
	return nil
}

// listHistory reads a release's Secrets as they were just after an event, so that later events still follow from it.
func (st *stream) listHistory(after *helm.Secret) (history helm.History, _ error) {
	resourceVersion := after.Metadata.ResourceVersion
	err := st.conn.ListAt(st.ctx, st.informer.typ, after.Namespace, resourceVersion, func(item apiclient.RawObject) {
		if s := helm.ReadSecret(item.Object); s != nil && s.Name == after.Name {
			history.Add(s)
		}
	})
	return history, err
}

// applyReleaseEvent tells the subscriptions of an event, and then updates the cache.
func (s *Source) applyReleaseEvent(inf *informer, cache *namespaceCache, e releaseEvent) {
	name := e.secret.Name
	var next *manifest.Object
	if e.next != nil {
		next = e.next.object
	}
	s.countEvent(inf, e.secret.Namespace, cache.objects[name], next)
	for sub := range s.subscriptions {
		sub.deliverReleaseEvent(inf, e)
	}
	if e.next == nil {
		delete(cache.objects, name)
		delete(cache.releases, name)
	} else {
		cache.objects[name], cache.releases[name] = e.next.object, e.next
	}
}
