package watch

import (
	"cmp"

	"github.com/backflow-hub/backflow/engine/watch/internal/apiclient"
)

// A cluster-wide stream serves many subscribers. The list of a large namespace that one of them has just asked for can
// take seconds. So only the events of that namespace are held until the list is done, and all others overtake them.

// maxHeldEvents bounds the memory of the held events. With that many, all events wait for the list.
const maxHeldEvents = 1000

// canWatchDuringList reports whether the stream has both stale and current caches, and resourceVersions by which each
// can tell the events that it has seen. It takes the lock.
func (st *stream) canWatchDuringList() bool {
	var stale, current, ordered bool
	st.withLock(func() {
		// Only a resourceVersion that has an order is known not to be after itself.
		ordered = NotAfter(st.resourceVersion, st.resourceVersion)
		for _, cache := range st.caches() {
			stale, current = stale || cache.stale, current || !cache.stale
		}
	})
	return stale && current && ordered
}

// listDuringWatch lists the stale caches while the watch stays open. It reports whether the watch must end, and why.
func (st *stream) listDuringWatch(events <-chan apiclient.Event) (ended bool, _ error) {
	if !st.canWatchDuringList() {
		err := st.listStale()
		return err != nil, err
	}
	// The stream goes on using its cleaner, so the lists get a copy.
	list, listed := st.prepareLists(new(st.cleaner)), make(chan error, 1)
	go func() { listed <- list() }()
	return st.handleEventsUntil(listed, events)
}

// handleEventsUntil handles the events of current caches until a list has ended, and then the events that it held.
// It never returns before the list has ended.
func (st *stream) handleEventsUntil(listed <-chan error, events <-chan apiclient.Event) (ended bool, _ error) {
	held := heldEvents{namespaces: map[string]bool{}}
	var watchErr error
	for !ended && len(held.events) < maxHeldEvents {
		select {
		case listErr := <-listed:
			err := st.handleHeld(held, listErr)
			return err != nil, err
		case event, open := <-events:
			watchErr = event.Err
			if open && watchErr == nil {
				watchErr = st.handleOrHold(event, &held)
			}
			ended = !open || watchErr != nil
		}
	}
	err := cmp.Or(st.handleHeld(held, <-listed), watchErr)
	return ended || err != nil, err
}

// heldEvents are the events that wait for a list, in their order.
type heldEvents struct {
	events     []apiclient.Event
	namespaces map[string]bool
	// last is the resourceVersion of the latest event that was held or handled.
	last string
}

func (st *stream) handleOrHold(event apiclient.Event, held *heldEvents) error {
	// Handling consumes the event's object, so these are read first.
	namespace, resourceVersion := event.Namespace(), event.ResourceVersion()
	st.withLock(func() {
		if cache := st.informer.caches[namespace]; cache != nil && cache.stale {
			// Its later events are held too, even once its list is done, so that they keep their order.
			held.namespaces[namespace], st.holding = true, true
		}
	})
	if held.namespaces[namespace] {
		held.events = append(held.events, event)
	} else if err := st.dispatch(event); err != nil {
		return err
	}
	held.last = resourceVersion
	return nil
}

// handleHeld handles the held events, unless their list has failed. After any error, the stream's resourceVersion is
// before the events that are left, so the next watch has them again.
func (st *stream) handleHeld(held heldEvents, listErr error) error {
	st.withLock(func() { st.holding = false })
	if listErr != nil || len(held.events) == 0 {
		return listErr
	}
	for _, event := range held.events {
		if err := st.dispatch(event); err != nil {
			return err
		}
	}
	st.withLock(func() { st.resourceVersion = held.last })
	return nil
}

// advanceCache records in a cache that it has seen an event which overtook held ones. The stream's resourceVersion
// cannot show that.
func (st *stream) advanceCache(namespace, resourceVersion string) {
	if cache := st.informer.listedCache(namespace); st.holding && cache != nil {
		cache.resourceVersion = laterOf(cache.resourceVersion, resourceVersion)
		cache.lastOvertaking = laterOf(cache.lastOvertaking, resourceVersion)
	}
}
