package history

import (
	"slices"

	"github.com/backflow-hub/backflow/engine/git"
)

// findMergeBase is mergeBase for a caller that has not read the graph. It reads little further than the base. It
// returns nil for a merge that has none, with git.ErrShallow if that may be among the commits that the clone lacks.
func findMergeBase(clone *git.Clone, merge *node) (*node, error) {
	read := map[git.Hash]*git.Revision{}
	// Each parent has a bit, which is set for the commits that it reaches.
	reachedBy := map[git.Hash]uint64{}
	var allParents uint64
	for i, parent := range merge.Parents {
		reachedBy[parent] |= 1 << i
		allParents |= 1 << i
	}
	w := newWalk(clone, merge.Revision)
	// Where dates are equal or wrong, a better base may turn up a little later.
	for extra := 0; extra < lookBack; {
		commit, err := w.next()
		if err != nil {
			return nil, err
		}
		if commit == nil {
			break
		}
		read[commit.Hash] = commit
		spreadReach(commit, reachedBy, read)
		if !slices.ContainsFunc(w.ready, func(c *git.Revision) bool { return reachedBy[c.Hash] != allParents }) {
			extra++
		}
	}
	for _, commit := range orderOf(merge.Revision, read) {
		if reachedBy[commit.Hash] == allParents {
			return commit, nil
		}
	}
	if w.shallow {
		return nil, git.ErrShallow
	}
	return nil, nil
}

// spreadReach hands a commit's bits to its parents, and on to their ancestors among the commits that have been read.
func spreadReach(start *git.Revision, reachedBy map[git.Hash]uint64, read map[git.Hash]*git.Revision) {
	for pending := []*git.Revision{start}; len(pending) > 0; pending = pending[1:] {
		bits := reachedBy[pending[0].Hash]
		for _, parent := range pending[0].Parents {
			if bits&^reachedBy[parent] != 0 && read[parent] != nil {
				pending = append(pending, read[parent])
			}
			reachedBy[parent] |= bits
		}
	}
}

// orderOf is newestFirst for some commits that a tip among them reaches.
func orderOf(tip *git.Revision, commits map[git.Hash]*git.Revision) []*node {
	nodes := make(map[git.Hash]*node, len(commits))
	for hash, commit := range commits {
		nodes[hash] = &node{Revision: commit}
	}
	for _, commit := range nodes {
		for _, hash := range commit.Parents {
			if parent := nodes[hash]; parent != nil {
				commit.parents = append(commit.parents, parent)
				parent.children++
			}
		}
	}
	return newestFirst(nodes[tip.Hash])
}
