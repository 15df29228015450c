package watch

import (
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/helm"
)

// Count is how many objects the caches hold for a subscription.
type Count struct {
	// Selected are those that a rule selects. Unselected are the others of the same types and namespaces.
	Selected, Unselected int
}

func (c Count) plus(other Count) Count {
	return Count{Selected: c.Selected + other.Selected, Unselected: c.Unselected + other.Unselected}
}

func (c Count) minus(other Count) Count {
	return Count{Selected: c.Selected - other.Selected, Unselected: c.Unselected - other.Unselected}
}

// Limit bounds the objects of a subscription.
type Limit interface {
	// Allows is asked before the sink hears of the objects, and also while they are being listed. If it returns
	// false, the subscription ends, and its objects are freed. It must neither block nor call the source.
	Allows(Count) bool
}

// count returns what one object, which may be nil, adds to a Count.
func (fs filters) count(obj *manifest.Object) Count {
	switch {
	case obj == nil:
		return Count{}
	case !obj.Deleting && fs.opsFor(obj) != 0:
		return Count{Selected: 1}
	case fs.leaveOutHelmSecrets() && helm.IsSecret(obj):
		// These are cached only for other subscriptions.
		return Count{}
	}
	return Count{Unselected: 1}
}

func (fs filters) countAll(cache *namespaceCache) (count Count) {
	for _, obj := range cache.objects {
		count = count.plus(fs.count(obj))
	}
	return count
}

// limitedSelection returns nil unless the subscription has a limit, and selects the type in the namespace.
func (sub *Subscription) limitedSelection(inf *informer, namespace string) *selection {
	if sub.spec.Limit == nil {
		return nil
	}
	return sub.selections[*inf.typ][namespace]
}

func (sub *Subscription) setCount(sel *selection, count Count) {
	sub.count = sub.count.minus(sel.count).plus(count)
	sel.count = count
}

// enforceLimit ends the subscription if its limit does not allow its count. The sink hears nothing more, so it never
// takes a part of the objects for all of them.
func (sub *Subscription) enforceLimit() {
	if sub.spec.Limit == nil || sub.spec.Limit.Allows(sub.count) {
		return
	}
	sub.overLimit = true
	delete(sub.source.subscriptions, sub)
	sub.notify()
	// The caller may be in the middle of a list or an event, so the streams and the caches go afterwards.
	go sub.Close()
}

// countSelections counts anew after a change of the selections.
func (sub *Subscription) countSelections() {
	if sub.spec.Limit == nil {
		return
	}
	sub.count = Count{}
	for t, selections := range sub.selections {
		inf := sub.source.informers[t]
		for namespace, sel := range selections {
			sel.count = Count{}
			if inf != nil && inf.caches[namespace] != nil {
				sub.setCount(sel, sel.filters.countAll(inf.caches[namespace]))
			}
		}
	}
	sub.enforceLimit()
}

// countListed counts anew after a list has filled some caches, which are by namespace.
func (s *Source) countListed(inf *informer, listed map[string]*namespaceCache) {
	for sub := range s.subscriptions {
		if sub.spec.Limit == nil || sub.selections[*inf.typ] == nil {
			continue
		}
		for namespace := range listed {
			if sel := sub.selections[*inf.typ][namespace]; sel != nil {
				sub.setCount(sel, sel.filters.countAll(inf.caches[namespace]))
			}
		}
		sub.enforceLimit()
	}
}

// countEvent counts an object that is about to take the place of a cached one. Either may be nil.
func (s *Source) countEvent(inf *informer, namespace string, cached, next *manifest.Object) {
	for sub := range s.subscriptions {
		sel := sub.limitedSelection(inf, namespace)
		if sel == nil {
			continue
		}
		if before, after := sel.filters.count(cached), sel.filters.count(next); before != after {
			sub.setCount(sel, sel.count.minus(before).plus(after))
			sub.enforceLimit()
		}
	}
}
