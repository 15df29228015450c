package gittarget

import (
	"k8s.io/apimachinery/pkg/types"

	"github.com/backflow-hub/backflow/engine/watch"
	"github.com/backflow-hub/backflow/internal/restriction"
)

// objectLimit is the watch.Limit of one run of a mirror or of an engine.Counter. objectCounts.mu guards its fields.
type objectLimit struct {
	counts *objectCounts
	key    types.NamespacedName
	uid    types.UID
	// stopped is true for the Counter of a target that has been stopped. Its objects stop no mirror.
	stopped bool
	count   watch.Count
	// expected stands in for the count until all types are listed, so that a restart does not change who fits.
	expected int
	// excess stays once it is set.
	excess restriction.Excess
}

// Allows implements watch.Limit. A limit that has been closed or replaced allows anything: its namespace no longer has
// maxObjects, or its subscription is about to end.
func (l *objectLimit) Allows(count watch.Count) bool {
	l.counts.mu.Lock()
	defer l.counts.mu.Unlock()
	before := l.count
	l.count = count
	if namespace := l.namespace(); namespace != nil {
		l.enforce(namespace)
	}
	if count.Selected != before.Selected && !l.stopped {
		l.counts.changed(l.key, false)
	}
	return l.excess == restriction.NoExcess
}

// check applies the namespace's current maxObjects, and returns what the target has too many of.
func (l *objectLimit) check(maxObjects int) restriction.Excess {
	l.counts.mu.Lock()
	defer l.counts.mu.Unlock()
	if namespace := l.namespace(); namespace != nil {
		namespace.maxObjects = maxObjects
		l.enforce(namespace)
	}
	return l.excess
}

// finishListing says that the count is complete, and returns the number of selected objects.
func (l *objectLimit) finishListing() int {
	l.counts.mu.Lock()
	defer l.counts.mu.Unlock()
	l.expected = 0
	return l.count.Selected
}

// close leaves the target to be counted by its status.
func (l *objectLimit) close() {
	l.counts.mu.Lock()
	defer l.counts.mu.Unlock()
	if namespace := l.namespace(); namespace != nil {
		namespace.targets[l.uid].limit = nil
		l.counts.removeIfUnused(l.key.Namespace, l.uid)
	}
}

// namespace returns nil if the limit has been closed or replaced.
func (l *objectLimit) namespace() *namespaceCounts {
	namespace := l.counts.namespaces[l.key.Namespace]
	if namespace == nil || namespace.targets[l.uid] == nil || namespace.targets[l.uid].limit != l {
		return nil
	}
	return namespace
}

func (l *objectLimit) enforce(namespace *namespaceCounts) {
	if l.count.Unselected > restriction.MaxUnselected(namespace.maxObjects) {
		l.refuse(restriction.UnselectedObjects)
	}
	namespace.refuseExcess()
}

func (l *objectLimit) refuse(excess restriction.Excess) {
	if l.excess == restriction.NoExcess {
		l.excess = excess
		l.counts.changed(l.key, true)
	}
}
