package gittarget

import (
	"cmp"
	"time"

	"github.com/fluxcd/pkg/runtime/conditions"
	"k8s.io/apimachinery/pkg/types"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
)

// age says which of two targets is the older. That one keeps a folder, or its place under a limit.
type age struct {
	created time.Time
	// isWriting is true if the target has written, and is still valid.
	isWriting bool
	// neverRan is true for a target that was suspended before it wrote, and has not run since.
	neverRan bool
	// arrival is the order in which the hub saw the targets, or the same for all of them.
	arrival uint64
	uid     types.UID
}

func newAge(target *api.GitTarget, arrival uint64) age {
	hasWritten := target.Status.LastCommit != ""
	return age{
		created:   target.CreationTimestamp.Time,
		isWriting: hasWritten && conditions.IsTrue(target, api.ValidatedCondition),
		neverRan:  !hasWritten && wasSuspended(target),
		arrival:   arrival,
		uid:       target.UID,
	}
}

// compare sorts the older target first. Timestamps are in seconds, so ties are common. They go to the target that is
// already writing, and then to the one that was seen first. A target that never ran counts as the newest, so that
// resuming it evicts no other.
func (a age) compare(b age) int {
	return cmp.Or(
		trueFirst(!a.neverRan, !b.neverRan),
		a.created.Compare(b.created),
		trueFirst(a.isWriting, b.isWriting),
		cmp.Compare(a.arrival, b.arrival),
		cmp.Compare(a.uid, b.uid),
	)
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

func (r *Reconciler) ageOf(target *api.GitTarget) age { return newAge(target, r.arrivalOf(target)) }
