package watch

import (
	"slices"
	"time"

	"github.com/backflow-hub/backflow/engine/catalog"
)

// Subscription gives one sink the objects of a source that its rules select.
type Subscription struct {
	source  *Source
	sink    Sink
	notify  func()
	created time.Time

	spec       Spec
	resolution resolution
	// selections are by type and namespace.
	selections map[catalog.Type]map[string]*selection

	// unusedPositions are those of the checkpoint that no selection has resumed from yet.
	unusedPositions Positions
	// forceOnResume picks the types whose snapshots are forced when they do resume.
	forceOnResume []func(catalog.Type) bool
	// addedNamespaces have just come to fit a rule, and the subscriber has not asked for them yet.
	addedNamespaces map[string]*addition

	// count is the sum of the selections' counts. overLimit is true if it has ended the subscription.
	count     Count
	overLimit bool
}

// Subscribe starts a subscription with no rules to the cluster with the given UID. It returns nil if the source
// leads to another. The subscription resumes from the positions, and changes that map. It calls notify, which must
// not block, when its status may have changed.
func (s *Source) Subscribe(clusterUID string, sink Sink, resume Positions, notify func()) *Subscription {
	s.mu.Lock()
	defer s.mu.Unlock()
	if clusterUID != s.identity.UID {
		return nil
	}
	sub := &Subscription{
		source:          s,
		sink:            sink,
		notify:          notify,
		created:         time.Now(),
		selections:      map[catalog.Type]map[string]*selection{},
		unusedPositions: resume,
		addedNamespaces: map[string]*addition{},
	}
	s.subscriptions[sub] = struct{}{}
	return sub
}

// Active is false once the subscription is closed or past its limit, or the cluster was replaced.
func (sub *Subscription) Active() bool {
	sub.source.mu.Lock()
	defer sub.source.mu.Unlock()
	return sub.active()
}

func (sub *Subscription) active() bool {
	_, ok := sub.source.subscriptions[sub]
	return ok
}

// Update changes what is wanted. Whatever the caches have of it is delivered at once.
func (sub *Subscription) Update(spec Spec) {
	sub.source.mu.Lock()
	defer sub.source.mu.Unlock()
	sub.spec = spec
	if sub.active() && sub.source.registry != nil {
		sub.syncSelections()
		sub.source.syncInformers()
	}
	if sub.resolution.hasProblems() {
		// A rule may name a type that was installed a moment ago.
		sub.source.rediscover.Send()
	}
}

// Close ends the subscription, and the streams that only it needed.
func (sub *Subscription) Close() {
	sub.source.mu.Lock()
	defer sub.source.mu.Unlock()
	delete(sub.source.subscriptions, sub)
	sub.source.syncInformers()
}

// syncSelections makes the selections fit the spec and the source's registry.
func (sub *Subscription) syncSelections() {
	valuesWereWithheld := sub.resolution.valuesWithheld
	sub.resolution = resolveRules(sub.spec, sub.source.registry)
	if sub.resolution.valuesWithheld != valuesWereWithheld {
		sub.changeReleaseForms()
	}
	for t := range sub.selections {
		sub.dropUnwantedSelections(t)
	}
	for t, byNamespace := range sub.resolution.filters {
		for namespace, wanted := range byNamespace {
			sub.setFilters(t, namespace, wanted)
		}
	}
	// The new selections have taken over the additions of these namespaces.
	for _, rule := range sub.spec.Rules {
		for _, namespace := range rule.Namespaces {
			delete(sub.addedNamespaces, namespace)
		}
	}
	sub.countSelections()
	sub.notify()
}

func (sub *Subscription) dropUnwantedSelections(t catalog.Type) {
	selections := sub.selections[t]
	var dropped []string
	for namespace, sel := range selections {
		if sub.resolution.filters[t][namespace] == nil {
			sub.endOperations(sel, namespace)
			dropped = append(dropped, namespace)
			delete(selections, namespace)
		}
	}
	if len(dropped) > 0 {
		sub.sendSnapshot(Snapshot{Type: &t, Dropped: dropped})
	}
	if len(selections) == 0 {
		delete(sub.selections, t)
	}
}

// setFilters makes a snapshot due if the selection is new, or its filters change.
func (sub *Subscription) setFilters(t catalog.Type, namespace string, wanted filters) {
	if sub.selections[t] == nil {
		sub.selections[t] = map[string]*selection{}
	}
	sel := sub.selections[t][namespace]
	if sel == nil {
		sel = sub.newSelection(t, namespace)
		sub.selections[t][namespace] = sel
	}
	if !slices.EqualFunc(sel.filters, wanted, filter.equal) {
		sel.snapshotDue = true
	}
	sel.filters = wanted
}

func (sub *Subscription) newSelection(t catalog.Type, namespace string) *selection {
	sel := &selection{
		snapshotDue: true,
		resumeFrom:  sub.unusedPositions.take(t, namespace),
		added:       sub.addedNamespaces[namespace],
	}
	if sel.resumeFrom != "" {
		sel.forced = slices.ContainsFunc(sub.forceOnResume, func(force func(catalog.Type) bool) bool {
			return force(t)
		})
	}
	return sel
}
