package watch

import (
	"errors"
	"maps"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
)

// State is how a type is doing. A greater one is worse.
type State uint8

// The states.
const (
	Running State = iota
	// Resuming is replaying the gap since a checkpoint.
	Resuming
	// Starting is waiting for the first list.
	Starting
	// Expired is listing again, because the server has forgotten the stream's version.
	Expired
	Failing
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
	// ByOwner and Problems are by Rule.Owner.
	ByOwner  map[string][]TypeStatus
	Problems map[string][]string
	// Withheld are the types that a rule names, and that are not watched.
	Withheld []catalog.Type
	// LeftOut are the withheld types that only "*" selects, in one version each. Core types come first.
	LeftOut []catalog.Type
}

// Status returns how the subscription is doing.
func (sub *Subscription) Status() Status {
	sub.source.mu.Lock()
	defer sub.source.mu.Unlock()
	if sub.source.registry == nil || !sub.active() {
		return Status{Err: sub.source.discoveryErr}
	}
	status := Status{Resolved: true, ByOwner: map[string][]TypeStatus{}, Problems: sub.problems,
		Withheld: sub.withheld, LeftOut: sub.leftOut}
	for _, t := range slices.SortedFunc(maps.Keys(sub.scopes), func(a, b catalog.Type) int { return strings.Compare(a.String(), b.String()) }) {
		worst := TypeStatus{Type: t}
		byOwner := map[string]TypeStatus{}
		for _, namespace := range slices.Sorted(maps.Keys(sub.scopes[t])) {
			sc := sub.scopes[t][namespace]
			current := sc.status(t, sub.source.feeds[t].stream(namespace))
			if current.State > worst.State {
				worst = current
			}
			for _, f := range sc.filters {
				if known, ok := byOwner[f.owner]; !ok || current.State > known.State {
					byOwner[f.owner] = current
				}
			}
		}
		status.Types = append(status.Types, worst)
		for owner, s := range byOwner {
			status.ByOwner[owner] = append(status.ByOwner[owner], s)
		}
	}
	return status
}

func (sc *scope) status(t catalog.Type, st *stream) TypeStatus {
	switch {
	case st != nil && apierrors.IsForbidden(st.err):
		return TypeStatus{t, Forbidden, st.err}
	case st != nil && st.err != nil:
		return TypeStatus{t, Failing, st.err}
	case st != nil && st.expired:
		return TypeStatus{t, Expired, nil}
	case sc.resumeFrom != "":
		return TypeStatus{t, Resuming, nil}
	case st == nil || !st.watching || !sc.delivered:
		return TypeStatus{t, Starting, nil}
	}
	return TypeStatus{t, Running, nil}
}

func namespaceType() catalog.Type {
	return catalog.Type{Version: "v1", Resource: "namespaces", Kind: "Namespace"}
}

// ErrNotListed means that the Namespaces have not been read yet.
var ErrNotListed = errors.New("the source's namespaces are being read")

// Namespaces returns the labels of each Namespace, under Spec.NamespaceLabels.
// With an error, they are the last ones known, or nil if there never were any.
func (sub *Subscription) Namespaces() (map[string]manifest.Labels, error) {
	sub.source.mu.Lock()
	defer sub.source.mu.Unlock()
	f := sub.source.feeds[namespaceType()]
	if f == nil || !sub.spec.NamespaceLabels {
		return nil, ErrNotListed
	}
	var err error
	if st := f.stream(""); st != nil {
		err = st.err
	}
	if f.parts[""].objects == nil {
		if err == nil {
			err = ErrNotListed
		}
		return nil, err
	}
	namespaces := map[string]manifest.Labels{}
	for name, obj := range f.parts[""].objects {
		namespaces[name] = obj.Labels
	}
	return namespaces, err
}
