package watch

import (
	"maps"
	"slices"
	"time"

	"github.com/backflow-hub/backflow/engine/manifest"
)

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
	var creations []Change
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
			if sc.resumeFrom == noVersion || f.version(namespace) == "" {
				sc.resumeFrom = ""
			} else {
				gaps[namespace] = gap{sc, sc.filters, sc.resumeFrom, f.version(namespace)}
			}
		}
		snapshot.Deleted = append(snapshot.Deleted, sc.fill(&l, p)...)
		creations = append(creations, sc.takeCreations(&l, time.Now())...)
		l.Doubtful = sub.source.unproven
		snapshot.Listed = append(snapshot.Listed, l)
		sc.delivered, sc.started, sc.force, sc.added = true, true, false, nil
	}
	if len(snapshot.Listed) > 0 {
		sub.sink.Snapshot(snapshot)
		for _, c := range creations {
			sub.sink.Change(c)
		}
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
		if !gone {
			sub.noteNamespace(old, obj)
		}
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
