package history

import (
	"errors"
	"slices"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/objects"
)

// diffCommit returns the changes that a commit made. Older are the commits that come after it in the search.
func (d *differ) diffCommit(commit *node, older []*node) ([]Change, error) {
	switch {
	case commit.outOfReach:
		return nil, d.skipCommit(commit)
	case len(commit.parents) == 0:
		return d.diff(git.Hash{}, commit.Tree)
	case len(commit.parents) == 1:
		return d.diff(commit.parents[0].Tree, commit.Tree)
	}
	base := mergeBase(commit, older)
	if base == nil {
		// A search of a period has not read a base that is older than that.
		var err error
		if base, err = findMergeBase(d.clone, commit); err != nil && !errors.Is(err, git.ErrShallow) {
			return nil, err
		}
	}
	return d.diffMerge(commit, base)
}

// skipCommit passes over a commit that is not wanted. It may still tell where kustomizations and symlinks are.
func (d *differ) skipCommit(commit *node) error {
	for _, parent := range commit.parents {
		if _, err := d.diffTrees(parent.Tree, commit.Tree); err != nil {
			return err
		}
	}
	return nil
}

// mergeSide is what is known of one parent of a merge.
type mergeSide struct {
	// toMerge leads from the parent to the merge, and fromBase from the merge base to the parent.
	toMerge, fromBase []Change
}

// diffMerge takes nil for a merge that has no base.
func (d *differ) diffMerge(merge, base *node) ([]Change, error) {
	var err error
	sides := make([]mergeSide, len(merge.parents))
	for i, parent := range merge.parents {
		sides[i].toMerge, err = d.diff(parent.Tree, merge.Tree)
		if err != nil {
			return nil, err
		}
	}
	for i, parent := range merge.parents {
		if base == nil || len(sides[i].toMerge) == 0 {
			continue
		}
		sides[i].fromBase, err = d.diff(base.Tree, parent.Tree)
		if err != nil {
			return nil, err
		}
	}
	return changesOfMerge(sides), nil
}

// changesOfMerge returns only what a merge itself did: it gave an object a state that no parent has, or threw a
// parent's change away. Every other change has a commit of its own.
func changesOfMerge(sides []mergeSide) []Change {
	var own []Change
	for _, side := range sides {
		for _, change := range side.toMerge {
			takenFromParent := slices.ContainsFunc(sides, func(s mergeSide) bool { return !edits(s.toMerge, change) })
			thrownAway := edits(side.fromBase, change)
			if (!takenFromParent || thrownAway) && !edits(own, change) {
				own = append(own, change)
			}
		}
	}
	return own
}

// edits reports whether any of the changes edits the object that another one edits. A move is no edit.
func edits(changes []Change, other Change) bool {
	return other.Action != Moved && slices.ContainsFunc(changes, func(c Change) bool {
		return c.Action != Moved && sameObject(c, other)
	})
}

// sameObject also compares places, because the folders of two clusters hold objects of the same identity.
func sameObject(a, b Change) bool {
	if objects.Key(a.Object().ID) != objects.Key(b.Object().ID) {
		return false
	}
	return b.touches(a.Before) || b.touches(a.After)
}

// touches reports whether the change is from or to the place of a version, which may be nil.
func (c Change) touches(v *Version) bool {
	isThere := func(own *Version) bool { return own != nil && own.Place() == v.Place() }
	return v != nil && (isThere(c.Before) || isThere(c.After))
}

// mergeBase returns the newest of the older commits that all parents of a merge descend from, or nil.
func mergeBase(merge *node, older []*node) *node {
	// Each parent has a bit, which is set for the commits that it reaches.
	reachedBy := map[*node]uint64{}
	var allParents uint64
	for i, parent := range merge.parents {
		reachedBy[parent] |= 1 << i
		allParents |= 1 << i
	}
	for _, commit := range older {
		if reachedBy[commit] == allParents {
			return commit
		}
		for _, parent := range commit.parents {
			reachedBy[parent] |= reachedBy[commit]
		}
	}
	return nil
}
