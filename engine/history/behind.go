package history

import (
	"math"
	"slices"
	"time"

	"github.com/backflow-hub/backflow/engine/git"
)

// Lag says how far a clone's branch is behind the remote-tracking branch that it follows.
type Lag struct {
	Branch, Upstream string
	// Commits counts those of Upstream that Branch lacks.
	Commits int
	// Tip is when the last commit of Branch was made.
	Tip time.Time
}

// LagOf returns the zero Lag for a clone that follows no branch, or is level with it.
func LagOf(clone *git.Clone) (Lag, error) {
	name, hash, found := clone.Upstream()
	if !found || hash == clone.Tip {
		return Lag{}, nil
	}
	tip, err := clone.Revision(clone.Tip)
	if err != nil {
		return Lag{}, err
	}
	upstream, err := clone.Revision(hash)
	if err != nil {
		return Lag{}, err
	}
	missing, err := findMissing(clone, tip, upstream, math.MaxInt)
	return Lag{Branch: clone.Branch, Upstream: name, Commits: len(missing), Tip: tip.Committed}, err
}

// findMissing returns the commits that theirs reaches and ours does not. It stops once it has more than the limit.
func findMissing(clone *git.Clone, ours, theirs *git.Revision, limit int) (map[git.Hash]*git.Revision, error) {
	w := newWalk(clone, ours, theirs)
	reached := map[git.Hash]bool{ours.Hash: true}
	// missing are the commits that ours did not reach when they were visited. Where dates are equal or wrong, it may
	// reach them later. So the walk goes on a little once all that is left is reached.
	missing := map[git.Hash]*git.Revision{}
	for extra := 0; extra < lookBack && len(missing) <= limit; {
		commit, err := w.next()
		if commit == nil {
			return missing, err
		}
		missing[commit.Hash] = commit
		if reached[commit.Hash] {
			markReached(commit.Hash, reached, missing)
		}
		if !slices.ContainsFunc(w.ready, func(c *git.Revision) bool { return !reached[c.Hash] }) {
			extra++
		}
	}
	return missing, nil
}

// markReached moves a commit and its ancestors from missing to reached.
func markReached(start git.Hash, reached map[git.Hash]bool, missing map[git.Hash]*git.Revision) {
	for pending := []git.Hash{start}; len(pending) > 0; pending = pending[1:] {
		hash := pending[0]
		reached[hash] = true
		if commit := missing[hash]; commit != nil {
			delete(missing, hash)
			pending = append(pending, commit.Parents...)
		}
	}
}
