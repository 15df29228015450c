package watch

import "github.com/backflow-hub/backflow/engine/manifest"

// countInterval is how many objects a list reads between two counts. Each count takes the source's lock.
const countInterval = 250

// listCounter counts the objects of a list as they arrive, so that a list which is far past a limit is never held
// whole. It belongs to the goroutine that lists.
type listCounter struct {
	stream *stream
	// listed are the caches that the list fills, by namespace. One that nobody wants any more is removed.
	listed    map[string]*namespaceCache
	uncounted []*manifest.Object
	counts    map[*selection]Count
}

func newListCounter(st *stream, listed map[string]*namespaceCache) *listCounter {
	return &listCounter{stream: st, listed: listed, counts: map[*selection]Count{}}
}

// add takes the lock now and then. The counter may be nil.
func (c *listCounter) add(obj *manifest.Object) {
	if c == nil {
		return
	}
	c.uncounted = append(c.uncounted, obj)
	if len(c.uncounted) >= countInterval {
		c.stream.withLock(c.count)
		c.uncounted = c.uncounted[:0]
	}
}

func (c *listCounter) count() {
	inf := c.stream.informer
	for _, obj := range c.uncounted {
		// A cluster-wide list goes on for the other namespaces.
		if inf.caches[obj.Namespace] == nil {
			delete(c.listed, obj.Namespace)
		}
	}
	for sub := range c.stream.source.subscriptions {
		if sub.spec.Limit != nil && sub.selections[*inf.typ] != nil {
			c.countFor(sub)
		}
	}
}

func (c *listCounter) countFor(sub *Subscription) {
	for _, obj := range c.uncounted {
		sel := sub.limitedSelection(c.stream.informer, obj.Namespace)
		if sel == nil {
			continue
		}
		sofar := c.counts[sel].plus(sel.filters.count(obj))
		c.counts[sel] = sofar
		// A relist replaces the cached objects, so it does not add to them.
		sub.setCount(sel, Count{
			Selected:   max(sel.count.Selected, sofar.Selected),
			Unselected: max(sel.count.Unselected, sofar.Unselected),
		})
	}
	sub.enforceLimit()
}
