package watch

import "github.com/backflow-hub/backflow/engine/manifest"

// Some aggregated APIs, such as OpenShift's Projects, give their lists no resourceVersion. A watch cannot
// start where such a list ended. So the stream opens the watch first and lists after that, each time.
// No change falls between the two, but the watch may tell of one that the list shows already.

// noVersion is stored as the position of such a type. It makes a restart resume, with no gap to replay.
const noVersion = "none"

// relistAll lists every namespace of the stream again.
func (st *stream) relistAll() error {
	st.locked(func() {
		for _, p := range st.parts() {
			p.stale = true
		}
	})
	return st.listStale()
}

// isOutdated reports whether an event is older than the object in the cache, which may be nil.
func isOutdated(cached, obj *manifest.Object, deleted bool) bool {
	// The event of a delete may carry any version that the object once had.
	if cached == nil || deleted && cached.UID == obj.UID {
		return false
	}
	return obj.ResourceVersion != cached.ResourceVersion && NotAfter(obj.ResourceVersion, cached.ResourceVersion)
}
