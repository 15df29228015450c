package commit

import (
	"slices"
	"time"

	"github.com/backflow-hub/backflow/engine/manifest"
)

const (
	// maxHold is how long a running operation holds changes. Helm's timeout applies to each hook and to the objects,
	// so it is generous. It stays below the 15 minutes after which the chart's alert says that changes are stuck.
	maxHold = 14 * time.Minute
	// watchLag is how far the watch of one type may be behind that of another.
	watchLag = 2 * time.Second
	// newTypeLag is how long it may take to discover a new type, and to start its watch.
	newTypeLag = 8 * time.Second
	// parentWait is how long a CRD or a Namespace waits for its install. Helm first waits for the CRDs to be served.
	parentWait = 30 * time.Second
	// maxExtraWait is how long late changes and new lists can put off a commit.
	maxExtraWait = 30 * time.Second
	// recheckInterval is how often something that is due but must still wait is looked at.
	recheckInterval = 250 * time.Millisecond
)

// isHeldByOperation is false for a change that waits only until its own time is up.
func (h *heldChange) isHeldByOperation() bool { return h.operation != nil && !h.operation.overdue }

// due returns when a change that no operation holds goes to its author's window.
func (h *heldChange) due() time.Time {
	if h.clues.role == roleParent {
		return h.observedAt.Add(parentWait)
	}
	return h.observedAt.Add(watchLag)
}

// mayWaitForEarlier reports whether nobody is waiting for a change, as when an operator adds a finalizer. Such a change
// stays behind Helm's change of its object. A person's takes that one out of the operation.
func (h *heldChange) mayWaitForEarlier() bool {
	nobodyWrote := h.clues.manager == "" && !h.clues.deletes && h.author == Unresolved()
	return nobodyWrote || manifest.IsController(h.clues.manager)
}

// dueTimes returns when each ended operation is committed, and when each running one becomes overdue.
func (s *helmState) dueTimes() map[*operation]time.Time {
	due := map[*operation]time.Time{}
	postpone := func(op *operation, until time.Time) {
		if until = earliest(until, op.endedAt.Add(maxExtraWait)); until.After(due[op]) {
			due[op] = until
		}
	}
	for _, op := range s.operations {
		switch {
		case op.ended():
			postpone(op, op.endedAt.Add(watchLag))
			if op.verb == verbInstall && op.parts != nil && (len(op.parts.CRDs) > 0 || op.parts.Subcharts) {
				postpone(op, op.startedAt.Add(newTypeLag))
			}
		case !op.overdue:
			due[op] = op.startedAt.Add(maxHold)
		}
	}
	for _, h := range s.held {
		if h.operation != nil && h.operation.ended() {
			postpone(h.operation, h.observedAt.Add(watchLag))
		}
	}
	return due
}

// nextDue is zero if nothing waits.
func (s *helmState) nextDue() (next time.Time) {
	for _, due := range s.dueTimes() {
		next = earliest(next, due)
	}
	for _, h := range s.held {
		if !h.isHeldByOperation() {
			next = earliest(next, h.due())
		}
	}
	return next
}

// wakeHelmAt makes sure that the held changes are looked at by a time, unless that is zero.
func (t *Target) wakeHelmAt(at time.Time) {
	s := t.helm
	if earliest(s.wakeAt, at).Equal(s.wakeAt) {
		return
	}
	s.wakeAt = at
	if s.timer == nil {
		s.timer = time.AfterFunc(time.Until(at), t.wakeHelm)
	} else {
		s.timer.Reset(time.Until(at))
	}
}

// wakeHelm first lets the changes and states that wait for their authors arrive. It takes the lock.
func (t *Target) wakeHelm() {
	now := time.Now()
	listing := t.options.Listing != nil && t.options.Listing()
	passOn := func() { t.writer.locked(func() { t.passOnDue(now, listing) }) }
	if t.options.AfterIntake == nil {
		passOn()
	} else {
		t.options.AfterIntake(passOn)
	}
}

// passOnDue stops holding what was due at a time. Listing says that the first list of a new namespace or type was on
// its way then, which may have more of an operation's objects.
func (t *Target) passOnDue(now time.Time, listing bool) {
	s := t.helm
	if s == nil {
		return
	}
	cutoff := now
	if listing {
		cutoff = now.Add(-maxExtraWait)
	}
	due := s.dueTimes()
	for _, op := range s.operations {
		op.overdue = op.overdue || !op.ended() && !due[op].After(now)
	}
	s.reassign()
	t.commitOperations(func(op *operation) bool { return !due[op].After(cutoff) })

	leaving := map[*heldChange]bool{}
	earlierStays := map[manifest.ID]bool{}
	for _, h := range s.held {
		isDue := !h.due().After(cutoff) || !h.mayBeHelms() && !h.due().After(now)
		leaving[h] = isDue && !h.isHeldByOperation() && (!earlierStays[h.id] || !h.mayWaitForEarlier())
		earlierStays[h.id] = !leaving[h]
	}
	t.stopHolding(func(h *heldChange) bool { return leaving[h] })

	s.wakeAt = time.Time{}
	if next := s.nextDue(); !next.IsZero() {
		t.wakeHelmAt(slices.MaxFunc([]time.Time{next, now.Add(recheckInterval)}, time.Time.Compare))
	}
}
