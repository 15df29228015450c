package restriction

import (
	"strings"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
)

// The hub also holds the objects that a target's rules read and leave out. A target may have unselectedFactor times
// maxObjects of those, and minUnselected in any case, so that a narrow selector works under a small limit.
const (
	unselectedFactor = 10
	minUnselected    = 10_000
)

// Quota is the smallest value that the restrictions of a namespace have for maxTargets or for maxObjects.
type Quota struct {
	Max         int
	namespace   string
	restriction Restriction
}

// MaxTargets returns nil if no restriction has the field.
func (s Set) MaxTargets() *Quota {
	return s.smallest(func(spec fleetapi.GitRestrictionSpec) *int32 { return spec.MaxTargets })
}

// MaxObjects returns nil if no restriction has the field.
func (s Set) MaxObjects() *Quota {
	return s.smallest(func(spec fleetapi.GitRestrictionSpec) *int32 { return spec.MaxObjects })
}

func (s Set) smallest(field func(fleetapi.GitRestrictionSpec) *int32) (quota *Quota) {
	for _, r := range s.Restrictions {
		if value := field(r.Spec); value != nil && (quota == nil || int(*value) < quota.Max) {
			quota = &Quota{Max: int(*value), namespace: s.Namespace, restriction: r}
		}
	}
	return quota
}

// RefuseTarget returns the *Refusal of a GitTarget that is past maxTargets.
func (q Quota) RefuseTarget() error {
	return q.restriction.Refuse("maxTargets", "the namespace %s may have %d GitTarget(s), and the oldest are kept; "+
		"delete one, or ask for a higher limit", q.namespace, q.Max)
}

// Excess says what a GitTarget has too many of for maxObjects.
type Excess uint8

// The values of Excess.
const (
	NoExcess Excess = iota
	SelectedObjects
	UnselectedObjects
)

// RefuseObjects returns the *Refusal of a GitTarget that is past maxObjects. It has no count, because the hub stops
// counting at the limit.
func (q Quota) RefuseObjects(excess Excess) error {
	if excess == UnselectedObjects {
		return q.restriction.Refuse("maxObjects", "the rules leave out more than %d objects of the types that they "+
			"watch, and the hub has to hold those too; watch fewer types or namespaces", MaxUnselected(q.Max))
	}
	return q.restriction.Refuse("maxObjects", "the GitTargets of the namespace %s may mirror %d object(s) together, "+
		"the oldest targets first, and this one's do not fit; narrow its rules, or ask for a higher limit",
		q.namespace, q.Max)
}

// ExcessIn returns the Excess that RefuseObjects made a message of, or NoExcess for any other message.
func (q Quota) ExcessIn(message string) Excess {
	// The limit may have been another when the message was made.
	withoutCause := Refusal{Restriction: q.restriction.Name, Field: "maxObjects"}
	switch {
	case message == q.RefuseObjects(UnselectedObjects).Error():
		return UnselectedObjects
	case strings.HasPrefix(message, withoutCause.Error()):
		return SelectedObjects
	}
	return NoExcess
}

// MaxUnselected returns how many objects one GitTarget's rules may read and leave out.
func MaxUnselected(maxObjects int) int { return max(unselectedFactor*maxObjects, minUnselected) }

// Allocate shares maxObjects among GitTargets, whose counts are given from the oldest to the newest. It reports which
// of them fit. One that does not fit takes nothing from the newer ones.
func Allocate(maxObjects int, counts []int) (fits []bool) {
	fits = make([]bool, len(counts))
	left := maxObjects
	for i, count := range counts {
		if count <= left {
			fits[i] = true
			left -= count
		}
	}
	return fits
}
