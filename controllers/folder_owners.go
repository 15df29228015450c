package controllers

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// claimStrength says whether a target can keep others out of its folder.
type claimStrength uint8

const (
	// noClaim is that of a target that has never written and cannot now.
	noClaim claimStrength = iota
	// undecidedClaim is that of a target whose credentials are being tried for the first time.
	undecidedClaim
	firmClaim
)

// folderClaim is a target's claim to a folder. All claims that are compared are to branches of one name.
type folderClaim struct {
	target     types.NamespacedName
	repository repositoryName
	// dir starts and ends with a slash.
	dir      string
	strength claimStrength
	// wrote is true if the target has ever written, and writing if it also still may.
	wrote, writing bool
	// neverRan is true for a target that was suspended before it wrote, and has not run since.
	neverRan bool

	created time.Time
	// arrival is the order in which the hub saw the targets, or the same for all.
	arrival uint64
	uid     types.UID
}

func (c *folderClaim) overlaps(other *folderClaim) bool {
	nested := strings.HasPrefix(c.dir, other.dir) || strings.HasPrefix(other.dir, c.dir)
	return nested && c.repository.same(other.repository)
}

// compareAge puts the older first. Timestamps are in seconds, so ties are common: they go to the target that is
// already writing, and then to the one seen first. One that never ran counts as the newest, so that resuming it
// evicts no other.
func compareAge(a, b *folderClaim) int {
	return cmp.Or(falseFirst(a.neverRan, b.neverRan), a.created.Compare(b.created), falseFirst(!a.writing, !b.writing),
		cmp.Compare(a.arrival, b.arrival), cmp.Compare(a.uid, b.uid))
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

// claimOutcome is what became of a claim. It is zero if no other claim is in the way.
type claimOutcome struct {
	// lostTo is the older claim that owns an overlapping folder.
	lostTo *folderClaim
	// waitsFor is an older claim that may yet own one.
	waitsFor *folderClaim
}

// settleClaims gives each folder one owner, in one pass from the oldest claim to the newest. A claim that has lost
// is in nobody's way.
func settleClaims(claims []*folderClaim) map[types.NamespacedName]claimOutcome {
	outcomes := make(map[types.NamespacedName]claimOutcome, len(claims))
	var owners, undecided []*folderClaim
	for _, claim := range slices.SortedFunc(slices.Values(claims), compareAge) {
		outcome := claimOutcome{lostTo: firstOverlap(claim, owners)}
		// A target that has written goes on until the older one is known to work.
		if outcome.lostTo == nil && !claim.wrote {
			outcome.waitsFor = firstOverlap(claim, undecided)
		}
		outcomes[claim.target] = outcome
		switch {
		case outcome.lostTo != nil || claim.strength == noClaim:
		case outcome.waitsFor != nil || claim.strength == undecidedClaim:
			undecided = append(undecided, claim)
		default:
			owners = append(owners, claim)
		}
	}
	return outcomes
}

func firstOverlap(claim *folderClaim, others []*folderClaim) *folderClaim {
	if i := slices.IndexFunc(others, claim.overlaps); i >= 0 {
		return others[i]
	}
	return nil
}
