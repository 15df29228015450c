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
)

// replayRound is short because the server sends a bookmark 2 s before a watch
// ends, and that bookmark is how a quiet replay knows that it is done.
const replayRound = 3 * time.Second

// gap is what happened in one namespace between a checkpoint and the first list.
type gap struct {
	scope       *scope
	filters     []filter
	from, until string
}

// replay finds the deletes in the gaps. It takes nothing else from them, so no
// file ever goes back to an older state.
func (sub *Subscription) replay(f *feed, gaps map[string]gap, wide bool) {
	// The server turns an object that leaves a selector into a delete, so each has its own watch.
	type query struct{ namespace, selector string }
	ranges := map[query]gap{}
	for namespace, g := range gaps {
		for _, filter := range g.filters {
			q := query{namespace, filter.selector.String()}
			if wide {
				q.namespace = ""
			}
			r, seen := ranges[q]
			if !seen || NotAfter(g.from, r.from) {
				r.from = g.from
			}
			if !NotAfter(g.until, r.until) {
				r.until = g.until
			}
			ranges[q] = r
		}
	}
	deleted := map[string]*manifest.Object{}
	for q, r := range ranges {
		collect := func(obj *manifest.Object) {
			if g, ok := gaps[obj.Namespace]; ok && !NotAfter(obj.ResourceVersion, g.from) && (&scope{filters: g.filters}).wants(obj)&Delete != 0 {
				deleted[obj.Namespace+"/"+obj.Name] = obj.Bare()
			}
		}
		for backoff := newBackoff(); sub.Active(); time.Sleep(backoff.Step()) {
			sub.source.mu.Lock()
			c := sub.source.client
			sub.source.mu.Unlock()
			// If the server has forgotten the gap, the prune mode decides.
			err := c.deletesBetween(f.typ, q.namespace, q.selector, r.from, r.until, collect)
			if err == nil || isExpired(err) || apierrors.IsForbidden(err) || apierrors.IsNotFound(err) {
				break
			}
		}
	}
	sub.finishReplay(f, gaps, deleted)
}

func (sub *Subscription) finishReplay(f *feed, gaps map[string]gap, deleted map[string]*manifest.Object) {
	sub.source.mu.Lock()
	defer sub.source.mu.Unlock()
	if !sub.active() {
		return
	}
	snapshot := Snapshot{Type: f.typ}
	for _, key := range slices.Sorted(maps.Keys(deleted)) {
		obj := deleted[key]
		sc := gaps[obj.Namespace].scope
		if sc != sub.scopes[*f.typ][obj.Namespace] {
			continue
		}
		live := f.parts[obj.Namespace].objects[obj.Name]
		obj.Deleting = live == nil || live.Deleting
		if obj.Deleting || sc.wants(live) == 0 {
			snapshot.Deleted = append(snapshot.Deleted, obj)
		}
	}
	if len(snapshot.Deleted) > 0 {
		sub.sink.Snapshot(snapshot)
	}
	for _, g := range gaps {
		g.scope.resumeFrom = ""
	}
	sub.notify()
}

func (c *client) deletesBetween(t *catalog.Type, namespace, selector, from, until string, fn func(*manifest.Object)) error {
	ctx, cancel := context.WithCancel(c.ctx)
	defer cancel()
	for busy := true; busy && !NotAfter(until, from); {
		events, err := c.watch(ctx, t, namespace, selector, from, replayRound)
		if err != nil {
			return err
		}
		busy = false
		for e := range events {
			if e.err != nil {
				return e.err
			}
			from, busy = e.meta("resourceVersion"), busy || e.Type != kwatch.Bookmark
			if e.Type == kwatch.Deleted {
				fn(e.toManifest(t, nil))
			}
			if NotAfter(until, from) {
				break
			}
		}
	}
	return ctx.Err()
}
