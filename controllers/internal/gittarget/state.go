package gittarget

import (
	"k8s.io/apimachinery/pkg/types"

	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/controllers/internal/shared/syncmap"
	"github.com/backflow-hub/backflow/engine/watch"
	"github.com/backflow-hub/backflow/internal/restriction"
	"github.com/backflow-hub/backflow/internal/rules"
)

// States holds the State of each GitTarget that this replica has reconciled.
type States = syncmap.Map[types.NamespacedName, *State]

// State is what a target's last reconcile found, for the reconcilers of the kinds that refer to the target.
// It does not change once it is in States.
type State struct {
	Ready status.Finding
	// Running is true if the target has a mirror. Watch is then the status of its streams.
	Running bool
	Watch   watch.Status
	// Rules is nil if the target did not get as far as compiling its rules.
	Rules rules.Results

	// restrictions are those that the mirror was checked against.
	restrictions restriction.Set
}

// Stopped reports whether the target has no mirror, and is not about to get one. The state may be nil.
func (s *State) Stopped() bool {
	return s != nil && !s.Running && s.Ready.Severity != status.SeverityReconciling
}

// mayStayAsItIs reports whether a reconcile that fails may leave the mirror and the status alone. A target that has
// been stopped may not: the write of that status can have been lost to a conflict. The state may be nil.
func (s *State) mayStayAsItIs(compiled rules.Results, set restriction.Set) bool {
	return s == nil || s.Running && s.Rules.SelectSame(compiled) && sameRestrictions(s.restrictions, set)
}
