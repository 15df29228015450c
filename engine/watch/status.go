package watch

import (
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/backflow-hub/backflow/engine/catalog"
)

// State is how a type is doing. A greater one is worse.
type State uint8

// The states.
const (
	// Running is watching, with nothing left to catch up on.
	Running State = iota
	// Resuming is replaying the gap since a checkpoint.
	Resuming
	// Starting is waiting for the first list.
	Starting
	// Expired is relisting, because the server has forgotten the stream's resourceVersion.
	Expired
	// Failing is retrying after an error.
	Failing
	// Forbidden is retrying with a credential that may not list or watch the type.
	Forbidden
)

// TypeStatus is the worst state of a type in any of its namespaces.
type TypeStatus struct {
	Type  catalog.Type
	State State
	Err   error
}

// Status is how a subscription is doing.
type Status struct {
	// Resolved is false until the cluster's types are known. Err may say why.
	Resolved bool
	Err      error
	Types    []TypeStatus
	// ByOwner and Problems are by Rule.Owner. A problem says why a name in a rule selects no type.
	ByOwner  map[string][]TypeStatus
	Problems map[string][]string
	// Withheld are the types of Spec.Withheld that a rule names.
	Withheld []catalog.Type
	// LeftOut are the types of Spec.Withheld that only "*" selects, in one version each. Core types come first.
	LeftOut []catalog.Type
	// ValuesLeftOut is true if Helm releases are selected, and Spec.Withheld leaves out their values and records.
	ValuesLeftOut bool
}

// Listed reports whether all has been listed that can be. If every type fails, the cluster may be down, and nothing
// is known of its objects.
func (s Status) Listed() bool {
	in := map[State]bool{}
	for _, t := range s.Types {
		in[t.State] = true
	}
	return s.Resolved && !in[Starting] && !in[Expired] && (!in[Failing] || in[Running] || in[Resuming])
}

// Status returns how the subscription is doing.
func (sub *Subscription) Status() Status {
	sub.source.mu.Lock()
	defer sub.source.mu.Unlock()
	if sub.source.registry == nil || !sub.active() {
		return Status{Err: sub.source.discoveryErr}
	}
	status := Status{
		Resolved: true,
		ByOwner:  map[string][]TypeStatus{},
		Problems: sub.resolution.problems,
		Withheld: sub.resolution.withheld,
		LeftOut:  sub.resolution.leftOut,
	}
	status.ValuesLeftOut = sub.resolution.valuesWithheld && sub.selections[catalog.HelmRelease()] != nil
	for _, t := range slices.SortedFunc(maps.Keys(sub.selections), compareTypes) {
		status.addType(sub.source.informers[t], sub.selections[t])
	}
	return status
}

// addType adds the worst state of a type: in all its namespaces, and in those of each owner.
func (s *Status) addType(inf *informer, selections map[string]*selection) {
	worst := TypeStatus{Type: *inf.typ}
	worstByOwner := map[string]TypeStatus{}
	for _, namespace := range slices.Sorted(maps.Keys(selections)) {
		sel := selections[namespace]
		current := TypeStatus{Type: *inf.typ}
		current.State, current.Err = sel.state(inf.streamFor(namespace))
		if current.State > worst.State {
			worst = current
		}
		for _, f := range sel.filters {
			if known, ok := worstByOwner[f.owner]; !ok || current.State > known.State {
				worstByOwner[f.owner] = current
			}
		}
	}
	s.Types = append(s.Types, worst)
	for owner, ownerStatus := range worstByOwner {
		s.ByOwner[owner] = append(s.ByOwner[owner], ownerStatus)
	}
}

// state says how a selection is doing, given its stream. That is nil while there is no connection.
func (sel *selection) state(st *stream) (State, error) {
	switch {
	case st != nil && apierrors.IsForbidden(st.err):
		return Forbidden, st.err
	case st != nil && st.err != nil:
		return Failing, st.err
	case st != nil && st.expired:
		return Expired, nil
	case sel.resumeFrom != "":
		return Resuming, nil
	case st == nil || !st.watching || sel.snapshotDue:
		return Starting, nil
	}
	return Running, nil
}
