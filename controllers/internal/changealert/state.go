package changealert

import (
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/engine/git"
)

// storeInterval is how often the position is stored while commits pass that are not sent. A busy branch would
// otherwise cause a write of the status for each push.
const storeInterval = time.Minute

// alertState is what the reconciler keeps of one ChangeAlert between reconciles.
type alertState struct {
	uid types.UID
	// enqueue asks for a reconcile of the alert after a delay. It does not block.
	enqueue func(after time.Duration)

	// generation is that of the spec that filter comes from, and zero before the first update.
	generation int64
	filter     filter
	// unselected are the targets that the selectors did not match at the last update.
	unselected sets.Set[types.UID]
	// branches are those that a selected target may read.
	branches map[branchID]*branchState
	// sinks are in the order of the spec. They start from the status and then run ahead of it, so that neither a stale
	// cache nor a failed status write repeats a delivery.
	sinks []*sinkState

	// stored is the value for status.position. It is renewed at nextStore, which is zero if that must not wait.
	stored      string
	nextStore   time.Time
	lastRewrite metav1.Time
}

func newAlertState(alert *fleetapi.ChangeAlert, enqueue func(time.Duration)) *alertState {
	state := &alertState{
		uid:         alert.UID,
		enqueue:     enqueue,
		branches:    map[branchID]*branchState{},
		lastRewrite: alert.Status.LastRewriteTime,
	}
	bySink, err := decodePositions(alert.Status.Position, len(alert.Status.Sinks))
	for i, stored := range alert.Status.Sinks {
		restored := &sinkState{status: stored, read: bySink[i]}
		if err != nil {
			notice := "The alert starts again from now, because " + err.Error() + "."
			restored.waiting.add(backlog{findings: findings{notices: []string{notice}}})
		}
		state.sinks = append(state.sinks, restored)
	}
	return state
}

// update makes the sinks and their positions match the spec and the selection. What is new starts from now.
func (s *alertState) update(alert *fleetapi.ChangeAlert, selected selection, now time.Time) {
	start := position{unix: now.Unix()}
	// The hub may have been down when the alert was created.
	if neverRan := s.generation == 0 && alert.Status.ObservedGeneration < 1; neverRan {
		start.unix = min(start.unix, alert.CreationTimestamp.Unix())
	}
	if s.generation != alert.Generation {
		s.generation, s.filter = alert.Generation, newFilter(alert.Spec)
		s.updateSinks(alert.Spec.Sinks)
		s.storeSoon()
	}
	s.updateBranches(selected, now)

	for _, current := range s.sinks {
		maps.DeleteFunc(current.read, func(id branchID, _ position) bool { return selected.sources[id] == nil })
		for id := range selected.sources {
			if _, known := current.read[id]; known {
				continue
			}
			current.read[id] = start
			s.storeSoon()
			if branch := s.branches[id]; branch != nil {
				branch.restart()
			}
		}
	}
}

// updateSinks makes the sinks match their specs. A sink whose type has changed starts afresh.
func (s *alertState) updateSinks(specs []fleetapi.Sink) {
	previous := s.sinks
	s.sinks = nil
	for _, spec := range specs {
		isSame := func(old *sinkState) bool { return old.status.Name == spec.Name && old.status.Type == spec.Type }
		if i := slices.IndexFunc(previous, isSame); i >= 0 {
			s.sinks = append(s.sinks, previous[i])
			previous = slices.Delete(previous, i, i+1)
			continue
		}
		added := fleetapi.ChangeSinkStatus{Name: spec.Name, Type: spec.Type}
		s.sinks = append(s.sinks, &sinkState{status: added, read: positions{}})
	}
	for _, removed := range previous {
		removed.delivery.Cancel()
	}
}

func (s *alertState) updateBranches(selected selection, now time.Time) {
	for id, branch := range s.branches {
		if source := selected.sources[id]; source == nil || len(source.targets) == 0 {
			branch.close()
			delete(s.branches, id)
		}
	}
	for id, source := range selected.sources {
		for _, t := range source.targets {
			if s.branches[id] == nil {
				s.branches[id] = newBranchState()
			}
			if s.unselected.Has(t.uid) {
				s.branches[id].joined[t.uid] = now
				s.branches[id].restart()
			}
		}
	}
	s.unselected = selected.unselected
}

// take gives a result to each sink that was where the read began.
func (s *alertState) take(id branchID, found result, now time.Time) {
	for _, current := range s.sinks {
		if at, known := current.read[id]; known && at == found.from {
			current.read[id] = found.to
			current.waiting.add(backlog{findings: found.findings, from: positions{id: at}, first: now, last: now})
		}
	}
}

// behind returns the position of a sink that is not at a commit.
func (s *alertState) behind(id branchID, tip git.Hash) (_ position, found bool) {
	for _, current := range s.sinks {
		if current.read[id].commit != tip {
			return current.read[id], true
		}
	}
	return position{}, false
}

// noteMissing takes all that a branch will have for new, because it does not exist yet. That includes the commits of
// the present second.
func (s *alertState) noteMissing(id branchID, now time.Time) {
	for _, current := range s.sinks {
		if at := current.read[id]; at.commit.IsZero() {
			current.read[id] = position{unix: min(at.unix, now.Unix()-1)}
		}
	}
}

// noteUpToDate records that a branch has nothing more to read.
func (s *alertState) noteUpToDate(id branchID) {
	branch := s.branches[id]
	branch.err, branch.failures = nil, 0
	if branch.finishStart() {
		s.storeSoon()
	}
}

func (s *alertState) storeSoon() { s.nextStore = time.Time{} }

// position returns the value for status.position.
func (s *alertState) position(now time.Time) string {
	if now.Before(s.nextStore) {
		return s.stored
	}
	bySink := make([]positions, len(s.sinks))
	for i, current := range s.sinks {
		bySink[i] = current.told()
	}
	s.stored, s.nextStore = encodePositions(bySink), now.Add(storeInterval)
	return s.stored
}

func (s *alertState) close() {
	s.updateSinks(nil)
	for _, branch := range s.branches {
		branch.close()
	}
}
