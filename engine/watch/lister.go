package watch

import (
	"context"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/watch/internal/apiclient"
	"github.com/backflow-hub/backflow/internal/facts/digest"
	"github.com/backflow-hub/backflow/internal/helm"
)

// lister lists one type into caches that nothing else uses yet. It needs no lock.
type lister struct {
	conn     *connection
	typ      *catalog.Type
	managers []string
	cleaner  *cleaner
	// source makes the objects' digests. It is nil if they cannot become changes.
	source *Source
	// counter may be nil. It may remove a cache during the list.
	counter *listCounter
}

// newCache returns an empty cache for a lister.
func newCache(t *catalog.Type) *namespaceCache {
	cache := &namespaceCache{objects: map[string]*manifest.Object{}}
	if isReleaseType(t) {
		cache.releases = map[string]*release{}
	}
	return cache
}

// fill lists a namespace, or the whole cluster, and returns the resourceVersion. The caches are by namespace.
func (l lister) fill(ctx context.Context, namespace string, caches map[string]*namespaceCache) (string, error) {
	if isReleaseType(l.typ) {
		return l.fillReleases(ctx, namespace, caches)
	}
	autoscalers := autoscalerLookup{conn: l.conn, acrossCluster: namespace == clusterWide}
	return l.conn.List(ctx, l.typ, namespace, func(item apiclient.RawObject) {
		cache := caches[item.Namespace()]
		if cache == nil || cache.withoutHelmSecrets && helm.ReadSecret(item.Object) != nil {
			return
		}
		digests := l.digestsOf(l.typ, item.Object)
		obj := l.cleaner.clean(ctx, l.conn, l.typ, item, l.managers)
		obj.Digests = digests
		cache.objects[obj.Name] = autoscalers.settle(ctx, nil, obj)
		l.counter.add(obj)
	})
}

// fillReleases holds at most two records of each release, and decodes no other.
func (l lister) fillReleases(ctx context.Context, namespace string, caches map[string]*namespaceCache) (string, error) {
	histories := helm.Histories{}
	resourceVersion, err := l.conn.List(ctx, l.typ, namespace, func(item apiclient.RawObject) {
		if secret := helm.ReadSecret(item.Object); secret != nil && caches[secret.Namespace] != nil {
			secret.Metadata.Digests = l.digestsOf(secret.Metadata.Type, item.Object)
			known := len(histories)
			histories.Add(secret)
			if len(histories) > known {
				l.counter.add(withoutContent(secret))
			}
		}
	})
	if err != nil {
		return "", err
	}
	for key, history := range histories {
		if cache := caches[key.Namespace]; cache != nil {
			r := newRelease(*history, nil)
			cache.objects[key.Name], cache.releases[key.Name] = r.object, r
		}
		delete(histories, key)
	}
	return resourceVersion, nil
}

func (l lister) digestsOf(t *catalog.Type, live manifest.Map) *digest.Set {
	if l.source == nil {
		return nil
	}
	return l.source.digestsOfListed(t, live)
}
