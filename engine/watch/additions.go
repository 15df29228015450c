package watch

import (
	"maps"
	"slices"
	"time"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
)

// A new namespace or type is watched only a moment after it appears, so its first objects are found
// in a list. They were still made while the mirror ran, and are passed on as live changes.

const (
	// additionLifetime is how soon that list must come. After a longer wait, it is a plain snapshot.
	additionLifetime = 2 * time.Minute
	// clockSlack is how far the source's clock may be behind the hub's.
	clockSlack = 30 * time.Second
)

// addition is the moment at which a namespace was made or labelled to fit a rule, or a type appeared.
type addition struct {
	// version is the Namespace's resourceVersion, and empty for a type.
	version string
	// earliest is a Unix time that is not after the moment, by the source's clock.
	earliest int64
	seenAt   time.Time
}

func (a *addition) expired(now time.Time) bool { return now.Sub(a.seenAt) > additionLifetime }

// precedes reports whether an object was made after the addition, which may be nil.
func (a *addition) precedes(obj *manifest.Object, now time.Time) bool {
	if a == nil || a.expired(now) {
		return false
	}
	// Times are in seconds, so the versions settle the order within one.
	return obj.Created >= a.earliest && !NotAfter(obj.ResourceVersion, a.version)
}

// namespaceAddition returns nil unless an event made a Namespace fit one of the rules. Old is nil for a new one.
func namespaceAddition(rules []Rule, old, namespace *manifest.Object, now time.Time) *addition {
	fits := func(obj *manifest.Object) bool {
		return obj != nil && slices.ContainsFunc(rules, func(r Rule) bool {
			return r.Query.Namespaced && (r.NamespacePolicy == nil || r.NamespacePolicy.Admits(obj.Name, obj.Labels))
		})
	}
	if fits(old) || !fits(namespace) {
		return nil
	}
	earliest := namespace.Created
	if old != nil {
		// managedFields dates the new label. It does not date the removal of one.
		earliest = max(earliest, now.Add(-clockSlack).Unix())
		for _, write := range namespace.Writes() {
			earliest = max(earliest, write.Unix)
		}
	}
	return &addition{version: namespace.ResourceVersion, earliest: earliest, seenAt: now}
}

// noteNamespace remembers an addition until the subscriber asks for the namespace.
func (sub *Subscription) noteNamespace(old, namespace *manifest.Object) {
	now := time.Now()
	added := namespaceAddition(sub.spec.Rules, old, namespace, now)
	if added == nil {
		return
	}
	maps.DeleteFunc(sub.addedNamespaces, func(_ string, a *addition) bool { return a.expired(now) })
	sub.addedNamespaces[namespace.Name] = added
}

// noteNewTypes marks the scopes of the types that an earlier registry lacked. That was current at checkedAt.
func (sub *Subscription) noteNewTypes(earlier *catalog.Registry, checkedAt time.Time) {
	added := &addition{earliest: checkedAt.Add(-clockSlack).Unix(), seenAt: time.Now()}
	for t, scopes := range sub.scopes {
		if earlier.Serves(t.Group, t.Resource) {
			continue
		}
		for _, sc := range scopes {
			sc.added = added
		}
	}
}

// takeCreations moves the objects that were made since the scope's addition out of its first listing.
// Their names stay among the others, so that the snapshot neither writes nor removes their documents.
func (sc *scope) takeCreations(l *Listing, now time.Time) (creations []Change) {
	if sc.added == nil || !l.First {
		return nil
	}
	l.Selected = slices.DeleteFunc(l.Selected, func(obj *manifest.Object) bool {
		if !sc.added.precedes(obj, now) || sc.wants(obj)&Create == 0 {
			return false
		}
		l.Others = append(l.Others, obj.Name)
		creations = append(creations,
			Change{Op: Create, Object: obj, Listed: true, Write: obj.WriteSince(nil), Manager: obj.Writer(nil)})
		return true
	})
	return creations
}
