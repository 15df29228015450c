package author

import (
	"slices"
	"time"

	"github.com/backflow-hub/backflow/engine/watch"
)

// maxTimeDistance is how far apart a request and its change may be, where only the time ties them together.
const maxTimeDistance = time.Second

// observedChange is a change, and when the hub saw it.
type observedChange struct {
	watch.Change
	observedAt time.Time
}

func (c observedChange) isCreation() bool { return c.Previous == "" }

func (c observedChange) isDeletion() bool { return c.Gone || c.Object.Deleting }

// evidence is how well a fact shows that its request made a change.
type evidence uint8

const (
	noEvidence evidence = iota
	// timeEvidence is that of a request whose result is not known. Only its time ties it to the change.
	timeEvidence
	// stateEvidence is that of a request that answered with the changed state, but may have been a no-op.
	stateEvidence
	// conclusiveEvidence is that of a request that answered with the changed state, and is known to have changed it.
	conclusiveEvidence
)

// findProof returns the fact of the request that made a change, or nil if none is proven yet. What the route learned
// before cutoff does not count.
func (r *route) findProof(change observedChange, graceOver bool, cutoff time.Time) *fact {
	trustClock := r.clockCheckedAt.After(cutoff)
	if change.Listed {
		return r.findProofForListed(change, graceOver, trustClock)
	}
	var byState, byTime []*fact
	for _, f := range r.candidates(change) {
		if f.recordedAt.Before(cutoff) {
			continue
		}
		switch f.evidenceFor(change, trustClock) {
		case conclusiveEvidence:
			r.checkClock(f, change)
			return f
		case stateEvidence:
			byState = append(byState, f)
		case timeEvidence:
			byTime = append(byTime, f)
		}
	}

	// Every delete of a terminating object gets the same answer, and nothing in the object says whose came first. The
	// API server sends its batches concurrently, so the first one's event may arrive last.
	if change.isDeletion() && !graceOver {
		return nil
	}
	if len(byState) > 0 {
		proof := pickFirstWriter(byState)
		// A request that began after the change was seen may be a later no-op, so it says nothing about the clock.
		if proof != nil && !proof.beganAfter(change) {
			r.checkClock(proof, change)
		}
		return proof
	}
	// Until the grace period is over, the event of another user's request may still be on its way.
	if !graceOver {
		return nil
	}
	proof := pickSoleWriter(byTime, change)
	if proof != nil {
		proof.creditedVersion = change.Object.ResourceVersion
	}
	return proof
}

// checkClock learns from a request that is known to have made a change whether the source's clock is ahead.
func (r *route) checkClock(proof *fact, change observedChange) {
	if proof.beganAfter(change) {
		r.clockCheckedAt = time.Time{}
	} else {
		r.clockCheckedAt = change.observedAt
	}
}

// candidates returns the facts with the object's name and resourceVersion, and those whose audit event lacked either.
func (r *route) candidates(change observedChange) []*fact {
	obj := change.Object
	switch {
	case change.isDeletion():
		// The fact of a deletecollection may have no name.
		return slices.Concat(r.lookUp(obj, obj.Name, deletedVersion), r.lookUp(obj, "", deletedVersion))
	case change.isCreation() && obj.NameGenerated:
		// Only the response has a generated name.
		return slices.Concat(r.lookUp(obj, obj.Name, obj.ResourceVersion), r.lookUp(obj, "", ""))
	}
	return slices.Concat(r.lookUp(obj, obj.Name, obj.ResourceVersion), r.lookUp(obj, obj.Name, ""))
}

// beganAfter compares the source's clock with the hub's.
func (f *fact) beganAfter(change observedChange) bool { return f.received.After(change.observedAt) }

// evidenceFor weighs one of a change's candidates. TrustClock says that the source's clock is not ahead of the hub's.
func (f *fact) evidenceFor(change observedChange, trustClock bool) evidence {
	basedOnOtherState := f.baseVersion != "" && f.baseVersion != change.Previous
	if f.isForOtherUID(change.Object) || basedOnOtherState {
		return noEvidence
	}
	if f.cannotBeNoOp && !f.metadataOnly {
		if f.resourceVersion == deletedVersion && !change.Gone {
			// The request removed the object, but the change is the start of its termination, which came earlier.
			return noEvidence
		}
		return conclusiveEvidence
	}
	switch {
	case f.isRuledOutBy(change):
		return noEvidence
	case trustClock && f.beganAfter(change):
		return noEvidence
	case f.metadataOnly:
		return timeEvidence
	}
	return stateEvidence
}

// isRuledOutBy reports whether the object itself shows that the request did not make the change.
func (f *fact) isRuledOutBy(change observedChange) bool {
	obj := change.Object
	switch {
	case f.collection != nil:
		return !f.collection.mayMatch(obj) || f.completed.Unix() < obj.Created
	case f.creditedVersion != "" && f.creditedVersion != obj.ResourceVersion:
		return true
	case change.isDeletion():
		return false
	case f.metadataOnly && f.creates != change.isCreation():
		return true
	}
	// The time in managedFields is by the API server's clock too, in whole seconds.
	write := change.Write
	otherManager := write.Manager != "" && f.fieldManager != "" && write.Manager != f.fieldManager
	otherTime := write.Unix > 0 && !f.received.IsZero() && !f.wasRunningAt(write.Unix)
	return otherManager || otherTime
}

// pickFirstWriter takes requests that all answered with one state. The first made it, and the others were no-ops.
// It returns nil if another user's request overlaps the first, because their order is then unknown.
func pickFirstWriter(facts []*fact) *fact {
	first := slices.MinFunc(facts, compareReceived)
	for _, f := range facts {
		if f.author != first.author && !f.received.After(first.completed) {
			return nil
		}
	}
	return first
}

// pickSoleWriter takes requests whose results are not known. It returns one that is close in time to the change, if
// they are all the same user's.
func pickSoleWriter(facts []*fact, change observedChange) *fact {
	if change.Gone {
		facts = withoutDryRunDeletes(facts)
	}
	if !haveOneAuthor(facts) {
		return nil
	}
	for _, f := range facts {
		if f.isCloseInTimeTo(change) {
			return f
		}
	}
	return nil
}

// withoutDryRunDeletes drops the deletes that ended before the last one with the object's uid began. An object is
// removed only once, so they removed nothing.
func withoutDryRunDeletes(facts []*fact) []*fact {
	var last *fact
	for _, f := range facts {
		if f.uid != "" && (last == nil || f.received.After(last.received)) {
			last = f
		}
	}
	if last == nil {
		return facts
	}
	return slices.DeleteFunc(facts, func(f *fact) bool { return f != last && f.completed.Before(last.received) })
}

func (f *fact) isCloseInTimeTo(change observedChange) bool {
	if !change.isDeletion() && change.Write.Unix > 0 {
		// isRuledOutBy has compared the request with the time in managedFields, which is the better evidence.
		return true
	}
	return f.received.Before(change.observedAt.Add(maxTimeDistance)) &&
		f.completed.After(change.observedAt.Add(-maxTimeDistance))
}

func haveOneAuthor(facts []*fact) bool {
	return !slices.ContainsFunc(facts, func(f *fact) bool { return f.author != facts[0].author })
}

func compareReceived(a, b *fact) int { return a.received.Compare(b.received) }
