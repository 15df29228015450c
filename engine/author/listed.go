package author

import (
	"slices"
	"time"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/watch"
)

// proveListed finds the author of a new object that the hub first saw in a list. Its state may be
// the work of several requests, so it is credited only if all of them were its creator's.
func (r *route) proveListed(s sighting, last bool, ttl time.Duration) *fact {
	obj := s.Object
	for _, f := range r.facts[subject{obj.Type.Group, obj.Type.Resource, obj.Namespace, obj.Name, obj.ResourceVersion}] {
		if f.creates && f.uid == obj.UID {
			// Nothing has written to the object since.
			return f
		}
	}
	// Only at the end is it known that no other request's event is still on its way.
	if !last {
		return nil
	}
	trustClock := time.Since(r.inStep) < ttl
	var requests []*fact
	for _, f := range r.order {
		if f.mayHaveWritten(obj) && (!f.blind || !trustClock || !f.received.After(s.seen)) {
			requests = append(requests, f)
		}
	}
	return soleCreator(requests, obj)
}

// mayHaveWritten reports whether a request may have had a part in the object's state.
func (f *fact) mayHaveWritten(obj *manifest.Object) bool {
	// The event of a create without bodies lacks a name that the server generated.
	named := f.name == obj.Name || f.name == "" && f.creates && obj.NameGenerated
	if !named || f.namespace != obj.Namespace || f.resource != obj.Type.Resource || f.group != obj.Type.Group {
		return false
	}
	if f.version == deleted || f.uid != "" && f.uid != obj.UID || f.answered.Unix() < obj.Created {
		return false
	}
	if f.creates {
		return f.wasRunningAt(obj.Created)
	}
	return f.version == obj.ResourceVersion || !watch.NotAfter(obj.ResourceVersion, f.version)
}

func (f *fact) wasRunningAt(unix int64) bool {
	return f.received.Unix() <= unix && unix <= f.answered.Unix()
}

// soleCreator returns the request that made an object, if all requests were one user's, and none is missing.
func soleCreator(requests []*fact, obj *manifest.Object) *fact {
	at := slices.IndexFunc(requests, func(f *fact) bool { return f.creates })
	if at < 0 || slices.ContainsFunc(requests, func(f *fact) bool { return f.author != requests[at].author }) {
		return nil
	}
	// A write in managedFields that no request explains is somebody's whose event was lost.
	writes := obj.Writes()
	for _, write := range writes {
		explains := func(f *fact) bool {
			return (f.manager == "" || f.manager == write.Manager) && (write.Unix == 0 || f.wasRunningAt(write.Unix))
		}
		if !slices.ContainsFunc(requests, explains) {
			return nil
		}
	}
	// Without managedFields, only a request that answered with this very version shows that none is missing.
	isLatest := func(f *fact) bool { return f.version == obj.ResourceVersion }
	if len(writes) == 0 && !slices.ContainsFunc(requests, isLatest) {
		return nil
	}
	return requests[at]
}
