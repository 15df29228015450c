package watch

import (
	"maps"
	"slices"
	"time"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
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
		scopes: map[catalog.Type]map[string]*scope{}}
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
		signal(sub.source.rediscover)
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
				positions.set(t.String(), namespace, sub.source.feeds[t].version(namespace))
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
	sub.notify()
}

func (sub *Subscription) newScope(t catalog.Type, namespace string) *scope {
	versions := sub.resume[t.String()]
	sc := &scope{resumeFrom: versions[namespace]}
	sc.force = sc.resumeFrom != "" && slices.ContainsFunc(sub.forceResumed, func(force func(catalog.Type) bool) bool { return force(t) })
	if delete(versions, namespace); len(versions) == 0 {
		delete(sub.resume, t.String())
	}
	return sc
}

// deliver sends the snapshots that are due. Unless hurried, a first one waits
// for the type's other namespaces, so that they become one commit.
func (sub *Subscription) deliver(f *feed, hurry bool) {
	scopes := sub.scopes[*f.typ]
	listing := false
	for namespace, sc := range scopes {
		st := f.stream(namespace)
		listing = listing || !sc.started && f.parts[namespace].stale && st != nil && st.err == nil
	}
	snapshot := Snapshot{Type: f.typ}
	gaps := map[string]gap{}
	for _, namespace := range slices.Sorted(maps.Keys(scopes)) {
		sc, p := scopes[namespace], f.parts[namespace]
		// A stale part is still the best there is for a scope that has started.
		if sc.delivered || p.objects == nil || !sc.started && (p.stale || listing && !hurry) {
			continue
		}
		l := Listing{Namespace: namespace, First: !sc.started && sc.resumeFrom == "", Forced: sc.force}
		if version := f.version(namespace); !NotAfter(version, snapshot.Version) {
			snapshot.Version = version
		}
		if !sc.started && sc.resumeFrom != "" {
			l.ResumeFrom = sc.resumeFrom
			gaps[namespace] = gap{sc, sc.filters, sc.resumeFrom, f.version(namespace)}
		}
		snapshot.Deleted = append(snapshot.Deleted, sc.fill(&l, p)...)
		l.Doubtful = sub.source.unproven
		snapshot.Listed = append(snapshot.Listed, l)
		sc.delivered, sc.started, sc.force = true, true, false
	}
	if len(snapshot.Listed) > 0 {
		sub.sink.Snapshot(snapshot)
		sub.notify()
	}
	if len(gaps) > 0 {
		go sub.replay(f, gaps, f.streams[""] != nil)
	}
}

// fill sorts a part's objects into a listing, and returns those that are terminating.
func (sc *scope) fill(l *Listing, p *part) (terminating []*manifest.Object) {
	for _, f := range sc.filters {
		l.Operations |= f.ops
	}
	for _, name := range slices.Sorted(maps.Keys(p.objects)) {
		switch obj := p.objects[name]; {
		case obj.Deleting && sc.wants(obj)&Delete != 0:
			terminating = append(terminating, obj)
		case obj.Deleting:
		case sc.wants(obj) != 0:
			l.Selected = append(l.Selected, obj)
		default:
			l.Others = append(l.Others, name)
		}
	}
	return terminating
}

// observe tells the sink of an event, before the cache takes it. Old is nil for a new object.
func (sub *Subscription) observe(f *feed, old, obj *manifest.Object, gone bool) {
	if sub.spec.NamespaceLabels && *f.typ == namespaceType() && (gone || old == nil || old.Labels != obj.Labels) {
		sub.notify()
	}
	sc := sub.scopes[*f.typ][obj.Namespace]
	if sc == nil {
		return
	}
	if !sc.delivered {
		if sub.deliver(f, true); !sc.delivered {
			return
		}
	}
	var was, is Op
	if old != nil && !old.Deleting {
		was = sc.wants(old)
	}
	if !gone && !obj.Deleting {
		is = sc.wants(obj)
	}
	c := Change{Object: obj, Gone: gone}
	switch {
	case is == 0 && was&Delete != 0:
		c.Op = Delete
	case was == 0 && is&Create != 0:
		c.Op = Create
	case old != nil && is&Update != 0 && (was == 0 || !old.Same(obj)):
		c.Op = Update
	default:
		return
	}
	if old != nil {
		c.Previous = old.ResourceVersion
	}
	if c.Write = obj.WriteSince(old); c.Op != Delete {
		c.Manager = obj.Writer(old)
	}
	sub.sink.Change(c)
}
