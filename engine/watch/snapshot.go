package watch

import (
	"maps"
	"slices"
	"time"

	"github.com/backflow-hub/backflow/engine/catalog"
)

// snapshotTiming says whether the first snapshot of a namespace waits for the lists of the type's other namespaces.
// If it does, they become one commit.
type snapshotTiming bool

const (
	waitForAllNamespaces snapshotTiming = true
	withoutWaiting       snapshotTiming = false
)

// delivery is a snapshot of one type, and what comes after it.
type delivery struct {
	snapshot Snapshot
	// creations are listed objects that go to the sink as live changes; see addition.
	creations []Change
	// gaps are what has to be replayed, by namespace.
	gaps map[string]gap
}

// Resnapshot delivers the state again, from the caches. The snapshots of the types that force picks are forced.
// Force may be nil.
func (sub *Subscription) Resnapshot(force func(catalog.Type) bool) {
	sub.source.mu.Lock()
	defer sub.source.mu.Unlock()
	if !sub.active() {
		return
	}
	if force != nil && len(sub.unusedPositions) > 0 {
		sub.forceOnResume = append(sub.forceOnResume, force)
	}
	for t, selections := range sub.selections {
		forced := force != nil && force(t)
		for _, sel := range selections {
			sel.snapshotDue = true
			sel.forced = sel.forced || forced
		}
		sub.deliverSnapshot(sub.source.informers[t], waitForAllNamespaces)
	}
}

// AwaitsInitialList reports whether the first snapshot of some type is still on its way. A type that cannot be
// listed does not count.
func (sub *Subscription) AwaitsInitialList() bool {
	sub.source.mu.Lock()
	defer sub.source.mu.Unlock()
	if !sub.active() {
		// The types that fitted are not written without the others.
		return sub.overLimit
	}
	// The labels of the Namespaces decide which further lists there will be.
	namespaces := sub.source.informers[namespaceType()]
	if sub.spec.NamespaceLabels && namespaces != nil && namespaces.awaitsList(clusterWide) {
		return true
	}
	for t, selections := range sub.selections {
		if awaitsInitialList(sub.source.informers[t], selections) {
			return true
		}
	}
	return false
}

func awaitsInitialList(inf *informer, selections map[string]*selection) bool {
	for namespace, sel := range selections {
		if !sel.synced && inf.awaitsList(namespace) {
			return true
		}
	}
	return false
}

// deliverSnapshot gives the sink one snapshot with all namespaces of a type that are ready for one.
func (sub *Subscription) deliverSnapshot(inf *informer, timing snapshotTiming) {
	d := takeDelivery(inf, sub.selections[*inf.typ], timing, time.Now())
	if len(d.snapshot.Listed) == 0 {
		return
	}
	for i := range d.snapshot.Listed {
		d.snapshot.Listed[i].Doubtful = sub.source.identityUnreadable
	}
	sub.sendSnapshot(d.snapshot)
	if isReleaseType(inf.typ) {
		sub.sendReleasesAfter(inf, d)
	} else {
		for _, creation := range d.creations {
			sub.sink.Change(creation)
		}
	}
	sub.notify()
	if len(d.gaps) > 0 {
		go sub.replay(inf, d.gaps, inf.hasClusterWideStream())
	}
}

// takeDelivery collects the selections that are ready for a snapshot, and marks them as delivered.
func takeDelivery(inf *informer, selections map[string]*selection, timing snapshotTiming, now time.Time) delivery {
	waitForOthers := timing == waitForAllNamespaces && awaitsInitialList(inf, selections)
	d := delivery{snapshot: Snapshot{Type: inf.typ}}
	for _, namespace := range slices.Sorted(maps.Keys(selections)) {
		sel := selections[namespace]
		if sel.readyForSnapshot(inf.caches[namespace], waitForOthers) {
			d.addNamespace(inf, namespace, sel, now)
			sel.markDelivered()
		}
	}
	return d
}

func (sel *selection) readyForSnapshot(cache *namespaceCache, waitForOthers bool) bool {
	switch {
	case !sel.snapshotDue || cache.objects == nil:
		return false
	case sel.synced:
		// Even a stale cache is no older than what the sink has been told.
		return true
	}
	return !cache.stale && !waitForOthers
}

func (sel *selection) markDelivered() {
	sel.synced = true
	sel.snapshotDue = false
	sel.forced = false
	sel.added = nil
}

func (d *delivery) addNamespace(inf *informer, namespace string, sel *selection, now time.Time) {
	resourceVersion := inf.resourceVersion(namespace)
	listing := Listing{Namespace: namespace, Forced: sel.forced}
	switch {
	case sel.synced:
	case sel.resumeFrom == "":
		listing.First = true
	default:
		listing.ResumeFrom = sel.resumeFrom
		d.addGap(namespace, sel, resourceVersion)
	}
	terminating := sel.filters.fillListing(&listing, inf.caches[namespace].objects)
	if sel.filters.leaveOutHelmSecrets() {
		removeHelmSecrets(&listing, inf.caches[namespace].objects)
	}
	d.creations = append(d.creations, sel.takeCreations(&listing, now)...)

	d.snapshot.Version = laterOf(d.snapshot.Version, resourceVersion)
	d.snapshot.Listed = append(d.snapshot.Listed, listing)
	d.snapshot.Deleted = append(d.snapshot.Deleted, terminating...)
}

// addGap notes what a resumed selection has missed. A type without resourceVersions cannot be replayed, so its
// selection has finished resuming.
func (d *delivery) addGap(namespace string, sel *selection, listedAt string) {
	if sel.resumeFrom == noResourceVersion || listedAt == "" {
		sel.resumeFrom = ""
		return
	}
	if d.gaps == nil {
		d.gaps = map[string]gap{}
	}
	d.gaps[namespace] = gap{versionRange{from: sel.resumeFrom, until: listedAt}, sel, sel.filters}
}
