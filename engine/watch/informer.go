package watch

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
)

const (
	// clusterWide is the namespace of a cluster-scoped object, and of a request or a stream for all namespaces.
	clusterWide = ""
	// maxSeparateNamespaces is the most that get a request each, where one request for all is allowed.
	maxSeparateNamespaces = 3
)

// informer is the caches of one type, and the streams that fill them. All subscriptions of a source share it.
type informer struct {
	typ *catalog.Type
	// Both maps are by namespace. There is either one clusterWide stream, or one for each cache.
	caches  map[string]*namespaceCache
	streams map[string]*stream
	// clusterWideDeniedTo is the connection that may not read this type across the cluster.
	clusterWideDeniedTo *connection
	// managers are the field managers whose fields some subscriber asks about.
	managers []string
}

// namespaceCache is the objects of one type in one namespace.
type namespaceCache struct {
	// objects are by name. The map is nil until the first list.
	objects map[string]*manifest.Object
	// releases has the same keys as objects in a cache of HelmReleases, and is nil in any other.
	releases map[string]*release
	// withoutHelmSecrets is true in a cache of Secrets that leaves out those of Helm.
	withoutHelmSecrets bool
	// managers are those of the informer's whose fields all the objects know, once the cache is not stale.
	managers []string
	// resourceVersion is that of the last list, where an earlier stream stopped, or that of an event which overtook
	// held ones. The running stream may be further; see informer.resourceVersion.
	resourceVersion string
	// lastOvertaking is the resourceVersion of the last event since the list that overtook held ones. If those are
	// never handled, the next watch repeats it.
	lastOvertaking string
	// stale is true while the namespace has to be listed.
	stale bool
}

// demand is what all subscriptions together need of one type.
type demand struct {
	namespaces map[string]bool
	// helmSecrets are the namespaces in which some subscription does not leave out Helm's Secrets.
	helmSecrets map[string]bool
	// managers are by namespace.
	managers map[string][]string
}

func (d *demand) addNamespace(namespace string) {
	if d.namespaces == nil {
		d.namespaces, d.helmSecrets, d.managers = map[string]bool{}, map[string]bool{}, map[string][]string{}
	}
	d.namespaces[namespace] = true
}

func newInformer(t catalog.Type) *informer {
	return &informer{typ: &t, caches: map[string]*namespaceCache{}, streams: map[string]*stream{}}
}

// syncCaches drops the caches that are not needed, and adds a stale one for each new namespace.
func (inf *informer) syncCaches(d demand) {
	maps.DeleteFunc(inf.caches, func(namespace string, _ *namespaceCache) bool { return !d.namespaces[namespace] })
	inf.syncManagers(d)
	for namespace := range d.namespaces {
		if inf.caches[namespace] == nil {
			inf.caches[namespace] = &namespaceCache{stale: true, managers: inf.managers}
		}
	}
	inf.syncHelmSecrets(d)
}

// syncManagers has the namespaces listed again whose objects lack the fields of a manager that is wanted there. The
// others are left alone, so that one subscriber's settings do not hold up the events of the whole cluster.
func (inf *informer) syncManagers(d demand) {
	wanted := sets.New[string]()
	for _, managers := range d.managers {
		wanted.Insert(managers...)
	}
	if !sets.New(inf.managers...).IsSuperset(wanted) {
		inf.managers = sets.List(wanted)
		for _, cache := range inf.caches {
			// The objects that change from now on lack the managers that nobody wants any more.
			cache.managers = sets.List(wanted.Intersection(sets.New(cache.managers...)))
		}
	}
	for namespace, cache := range inf.caches {
		isNew := func(manager string) bool { return !slices.Contains(cache.managers, manager) }
		if slices.ContainsFunc(d.managers[namespace], isNew) {
			inf.relist(namespace).managers = inf.managers
		}
	}
}

// relist replaces a namespace's cache with a stale copy, and returns that. A list that is under way will fill the old
// cache, and so cannot pass for this one.
func (inf *informer) relist(namespace string) *namespaceCache {
	replacement := *inf.caches[namespace]
	replacement.stale = true
	inf.caches[namespace] = &replacement
	return &replacement
}

// wantedStreams returns the namespaces that should have a stream over a connection.
func (inf *informer) wantedStreams(conn *connection) map[string]bool {
	allowed := inf.clusterWideDeniedTo != conn
	// A cluster-wide stream stays when namespaces go, so that the remaining ones are not disturbed.
	worthwhile := len(inf.caches) > maxSeparateNamespaces || inf.hasClusterWideStream()
	shareOne := !inf.typ.Namespaced || allowed && worthwhile

	wanted := map[string]bool{}
	for namespace := range inf.caches {
		if shareOne {
			namespace = clusterWide
		}
		wanted[namespace] = true
	}
	return wanted
}

func (inf *informer) hasClusterWideStream() bool { return inf.streams[clusterWide] != nil }

// listedCache returns a namespace's cache, or nil if it has none or that has never been listed.
func (inf *informer) listedCache(namespace string) *namespaceCache {
	if cache := inf.caches[namespace]; cache != nil && cache.objects != nil {
		return cache
	}
	return nil
}

// streamFor returns the stream that fills a namespace's cache, or nil.
func (inf *informer) streamFor(namespace string) *stream {
	if st := inf.streams[clusterWide]; st != nil {
		return st
	}
	return inf.streams[namespace]
}

// resourceVersion is the one up to which a namespace's events have been handled.
func (inf *informer) resourceVersion(namespace string) string {
	cache := inf.caches[namespace]
	st := inf.streamFor(namespace)
	if cache.objects == nil || st == nil || st.resourceVersion == "" {
		return cache.resourceVersion
	}
	return laterOf(cache.resourceVersion, st.resourceVersion)
}

// awaitsList reports whether a list of a namespace is on its way. One that has failed is not.
func (inf *informer) awaitsList(namespace string) bool {
	st := inf.streamFor(namespace)
	return inf.caches[namespace].stale && st != nil && st.err == nil
}

// hasSeen reports whether a watch event is no news, because the cache was listed after it, or has had it.
func (c *namespaceCache) hasSeen(obj *manifest.Object, deleted bool) bool {
	cached := c.objects[obj.Name]
	if c.resourceVersion == "" {
		return isOlderThanCached(cached, obj, deleted)
	}
	if deleted && cached == nil {
		// The list lacks the object already, but only this event shows that it was deleted.
		return NotAfter(obj.ResourceVersion, c.lastOvertaking)
	}
	return NotAfter(obj.ResourceVersion, c.resourceVersion)
}

// isOlderThanCached compares an event's object with the cached one, which may be nil. It is for types whose lists
// have no resourceVersion.
func isOlderThanCached(cached, obj *manifest.Object, deleted bool) bool {
	// The event of a delete may carry any resourceVersion that the object once had.
	if cached == nil || deleted && cached.UID == obj.UID {
		return false
	}
	return isBefore(obj.ResourceVersion, cached.ResourceVersion)
}
