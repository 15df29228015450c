package watch

import (
	"context"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	kwatch "k8s.io/apimachinery/pkg/watch"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/watch/internal/apiclient"
	"github.com/backflow-hub/backflow/internal/helm"
)

// replayWatchTimeout is short because the server sends a bookmark 2 s before a watch ends. That bookmark is how a
// replay with no further events knows that it is done.
const replayWatchTimeout = 3 * time.Second

// versionRange is the resourceVersions after from, up to and including until.
type versionRange struct{ from, until string }

// gap is the time between a checkpoint and the first list after it, in one namespace.
type gap struct {
	versionRange
	selection *selection
	// filters are those that the selection had at the time of the list. They are read without the lock.
	filters filters
}

// missedDelete reports whether the delete of an object came after the checkpoint, and is mirrored.
func (g gap) missedDelete(obj *manifest.Object) bool {
	return !NotAfter(obj.ResourceVersion, g.from) && g.filters.opsFor(obj).has(Delete)
}

// replayWatch is one watch that a replay needs.
type replayWatch struct{ namespace, selector string }

// planReplay returns the watches that cover the gaps. Each label selector gets its own, because the server then
// reports an object that stopped matching it as deleted.
func planReplay(gaps map[string]gap, acrossCluster bool) map[replayWatch]versionRange {
	watches := map[replayWatch]versionRange{}
	for namespace, g := range gaps {
		if acrossCluster {
			namespace = clusterWide
		}
		for _, f := range g.filters {
			key := replayWatch{namespace, f.selector.String()}
			known := watches[key]
			watches[key] = versionRange{from: earlierOf(known.from, g.from), until: laterOf(known.until, g.until)}
		}
	}
	return watches
}

// endsReplay reports whether another attempt is pointless after an error, which may be nil. If the deletes cannot be
// had, the prune mode decides what becomes of their documents.
func endsReplay(err error) bool {
	return err == nil || isExpired(err) || apierrors.IsForbidden(err) || apierrors.IsNotFound(err)
}

// replay finds the deletes in the gaps, and delivers them. It takes no other event from there, so no file goes back
// to an older state.
func (sub *Subscription) replay(inf *informer, gaps map[string]gap, acrossCluster bool) {
	deleted := map[string]*manifest.Object{}
	collect := func(obj *manifest.Object) {
		g, inGap := gaps[obj.Namespace]
		if inGap && g.missedDelete(obj) {
			deleted[obj.Namespace+"/"+obj.Name] = obj.WithoutContent()
		}
	}
	for w, versions := range planReplay(gaps, acrossCluster) {
		backoff := newBackoff()
		for sub.Active() {
			err := sub.source.currentConnection().watchDeletes(inf.typ, w, versions, collect)
			if endsReplay(err) {
				break
			}
			time.Sleep(backoff.Step())
		}
	}
	sub.finishReplay(inf, gaps, deleted)
}

// finishReplay delivers the replayed deletes that still hold, and ends the resumption of each gap's selection.
// It takes the lock.
func (sub *Subscription) finishReplay(inf *informer, gaps map[string]gap, deleted map[string]*manifest.Object) {
	sub.source.mu.Lock()
	defer sub.source.mu.Unlock()
	if !sub.active() {
		return
	}
	snapshot := Snapshot{Type: inf.typ}
	for _, key := range slices.Sorted(maps.Keys(deleted)) {
		obj := deleted[key]
		sel := gaps[obj.Namespace].selection
		if sel != sub.selections[*inf.typ][obj.Namespace] {
			// The rules have dropped the namespace meanwhile.
			continue
		}
		// The object may have been made again, or may only have stopped matching a selector.
		live := inf.caches[obj.Namespace].objects[obj.Name]
		obj.Deleting = live == nil || live.Deleting
		if obj.Deleting || sel.filters.opsFor(live) == 0 {
			snapshot.Deleted = append(snapshot.Deleted, obj)
		}
	}
	if len(snapshot.Deleted) > 0 {
		sub.sendSnapshot(snapshot)
	}
	for _, g := range gaps {
		g.selection.resumeFrom = ""
	}
	sub.notify()
}

// watchDeletes calls fn for each delete in a range. It opens short watches until one reaches the end of the range,
// or brings nothing but bookmarks.
func (c *connection) watchDeletes(
	t *catalog.Type, w replayWatch, versions versionRange, fn func(*manifest.Object),
) error {
	ctx, cancel := context.WithCancel(c.ctx)
	defer cancel()
	position := versions.from
	for !NotAfter(versions.until, position) {
		events, err := c.Watch(ctx, t, apiclient.WatchOptions{
			Namespace:       w.namespace,
			LabelSelector:   w.selector,
			ResourceVersion: position,
			Timeout:         replayWatchTimeout,
		})
		if err != nil {
			return err
		}
		onlyBookmarks := true
		for event := range events {
			if event.Err != nil {
				return event.Err
			}
			position = event.ResourceVersion()
			onlyBookmarks = onlyBookmarks && event.Type == kwatch.Bookmark
			if event.Type == kwatch.Deleted {
				reportDeleted(t, event, fn)
			}
			if NotAfter(versions.until, position) {
				break
			}
		}
		if onlyBookmarks {
			break
		}
	}
	return ctx.Err()
}

// reportDeleted calls fn with the object that an event deleted. For one of Helm's Secrets, that is its release.
// Whether the release has other Secrets shows in the cache.
func reportDeleted(t *catalog.Type, event apiclient.Event, fn func(*manifest.Object)) {
	if !isReleaseType(t) {
		fn(event.Clean(t, nil))
	} else if secret := helm.ReadSecret(event.Object); secret != nil {
		fn(withoutContent(secret))
	}
}
