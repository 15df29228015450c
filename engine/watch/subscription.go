package watch

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/backflow-hub/backflow/engine/catalog"
)

// unclaimedPositions is how long stored positions wait for a rule to want them.
const unclaimedPositions = 10 * time.Minute

// Positions are resourceVersions by type and namespace.
type Positions map[string]map[string]string

// Clone returns a deep copy, which is never nil.
func (p Positions) Clone() Positions {
	clone := Positions{}
	for t, versions := range p {
		clone[t] = maps.Clone(versions)
	}
	return clone
}

func (p Positions) set(t, namespace, version string) {
	if p[t] == nil {
		p[t] = map[string]string{}
	}
	p[t][namespace] = version
}

// Subscription is one subscriber's view of a source.
type Subscription struct {
	source  *Source
	sink    Sink
	notify  func()
	created time.Time

	spec Spec
	resolution
	scopes map[catalog.Type]map[string]*scope
	resume Positions
	// forceResumed picks the types whose resumed snapshots are forced.
	forceResumed []func(catalog.Type) bool
	// addedNamespaces are those that have just come to fit a rule, and that the subscriber has not asked for yet.
	addedNamespaces map[string]*addition
}

// Subscribe starts an empty subscription to the cluster with the given identity,
// or returns nil if the source now leads to another. It resumes from positions,
// which it takes over, and calls notify when its status may have changed.
func (s *Source) Subscribe(identity string, sink Sink, resume Positions, notify func()) *Subscription {
	s.mu.Lock()
	defer s.mu.Unlock()
	if identity != s.identity.UID {
		return nil
	}
	sub := &Subscription{source: s, sink: sink, notify: notify, created: time.Now(), resume: resume,
		scopes: map[catalog.Type]map[string]*scope{}, addedNamespaces: map[string]*addition{}}
	s.subscriptions[sub] = struct{}{}
	return sub
}

func (sub *Subscription) active() bool {
	_, ok := sub.source.subscriptions[sub]
	return ok
}

// Active is false once the subscription is closed, or the cluster was replaced.
func (sub *Subscription) Active() bool {
	sub.source.mu.Lock()
	defer sub.source.mu.Unlock()
	return sub.active()
}

// Update changes what is wanted. Whatever the caches hold is delivered at once.
func (sub *Subscription) Update(spec Spec) {
	sub.source.mu.Lock()
	defer sub.source.mu.Unlock()
	sub.spec = spec
	if sub.active() && sub.source.registry != nil {
		sub.resolve()
		sub.source.arrange()
	}
	if slices.ContainsFunc(slices.Collect(maps.Values(sub.problems)), func(p []string) bool { return len(p) > 0 }) {
		sub.source.rediscover.Send()
	}
}

// Close ends the subscription, and the streams that only it needed.
func (sub *Subscription) Close() {
	sub.source.mu.Lock()
	defer sub.source.mu.Unlock()
	delete(sub.source.subscriptions, sub)
	sub.source.arrange()
}

// Resnapshot delivers the state again, from the caches. The snapshots of the
// types that force picks are forced; it may be nil.
func (sub *Subscription) Resnapshot(force func(catalog.Type) bool) {
	sub.source.mu.Lock()
	defer sub.source.mu.Unlock()
	if !sub.active() {
		return
	}
	if force != nil && len(sub.resume) > 0 {
		sub.forceResumed = append(sub.forceResumed, force)
	}
	for t, scopes := range sub.scopes {
		for _, sc := range scopes {
			sc.delivered, sc.force = false, sc.force || force != nil && force(t)
		}
		sub.deliver(sub.source.feeds[t], false)
	}
}

// Positions returns how far the sink has been told, and whether a gap is still
// to be replayed.
func (sub *Subscription) Positions() (_ Positions, resuming bool) {
	sub.source.mu.Lock()
	defer sub.source.mu.Unlock()
	if time.Since(sub.created) > unclaimedPositions && sub.source.registry != nil {
		sub.resume = nil
	}
	positions, resuming := sub.resume.Clone(), len(sub.resume) > 0
	for t, scopes := range sub.scopes {
		for namespace, sc := range scopes {
			if sc.resumeFrom != "" {
				positions.set(t.String(), namespace, sc.resumeFrom)
				resuming = true
			} else if sc.started && sub.active() {
				positions.set(t.String(), namespace, cmp.Or(sub.source.feeds[t].version(namespace), noVersion))
			}
		}
	}
	return positions, resuming
}

// resolve makes the scopes fit the spec and the registry.
func (sub *Subscription) resolve() {
	sub.resolution = resolve(sub.spec, sub.source.registry)
	for t, scopes := range sub.scopes {
		var dropped []string
		for namespace := range scopes {
			if sub.filters[t][namespace] == nil {
				dropped = append(dropped, namespace)
				delete(scopes, namespace)
			}
		}
		if len(dropped) > 0 {
			sub.sink.Snapshot(Snapshot{Type: &t, Dropped: dropped})
		}
		if len(scopes) == 0 {
			delete(sub.scopes, t)
		}
	}
	for t, byNamespace := range sub.filters {
		if sub.scopes[t] == nil {
			sub.scopes[t] = map[string]*scope{}
		}
		for namespace, filters := range byNamespace {
			sc := sub.scopes[t][namespace]
			if sc == nil {
				sc = sub.newScope(t, namespace)
				sub.scopes[t][namespace] = sc
			}
			sc.delivered = sc.delivered && slices.EqualFunc(sc.filters, filters, sameFilter)
			sc.filters = filters
		}
	}
	for _, rule := range sub.spec.Rules {
		for _, namespace := range rule.Namespaces {
			delete(sub.addedNamespaces, namespace)
		}
	}
	sub.notify()
}

func (sub *Subscription) newScope(t catalog.Type, namespace string) *scope {
	versions := sub.resume[t.String()]
	sc := &scope{resumeFrom: versions[namespace], added: sub.addedNamespaces[namespace]}
	sc.force = sc.resumeFrom != "" && slices.ContainsFunc(sub.forceResumed, func(force func(catalog.Type) bool) bool { return force(t) })
	if delete(versions, namespace); len(versions) == 0 {
		delete(sub.resume, t.String())
	}
	return sc
}
