package history

import (
	"context"
	"errors"
	"slices"

	"github.com/backflow-hub/backflow/engine/git"
)

// Walker lists a branch's commits in the order of a Log, a few at a time. Where it has got to is a short list of
// pending commits, which may be stored. Its zero value is ready to use.
//
// Where dates are wrong at the edge of a shallow clone, it may list a commit twice.
type Walker struct {
	// order has the commits to come. It is read at the first merge, since only the whole graph tells it.
	order []git.Hash
	// incompleteIn is the clone that order was read from, if that lacked commits.
	incompleteIn *git.Clone
}

// Step is one commit of a walk.
type Step struct {
	Hash git.Hash
	// Commit is nil if it cannot be read.
	Commit *git.Revision
	// Err says why the commit or a parent cannot be read, which may be git.ErrShallow. The walk goes on without them.
	Err error
	// Pending is where the walk goes on from. It is empty after the last step.
	Pending []git.Hash
}

// Steps returns at most a number of steps. A walk starts with the tip as the only pending commit.
func (w *Walker) Steps(ctx context.Context, clone *git.Clone, pending []git.Hash, limit int) ([]Step, error) {
	isUnknown := func(hash git.Hash) bool { return !slices.Contains(w.order, hash) }
	if w.incompleteIn != nil && w.incompleteIn != clone || slices.ContainsFunc(pending, isUnknown) {
		*w = Walker{}
	}
	w.order = startingAt(w.order, pending)
	var steps []Step
	for order := w.order; len(pending) > 0 && len(steps) < limit; {
		next := pending[0]
		if len(pending) > 1 {
			if order = startingAt(order, pending); len(order) == 0 {
				if err := w.readOrder(ctx, clone, pending); err != nil {
					return nil, err
				}
				order = w.order
			}
			next = order[0]
		}
		step := stepOver(clone, next, pending)
		steps, pending = append(steps, step), step.Pending
	}
	return steps, nil
}

// startingAt drops the commits before the first one that is pending.
func startingAt(order, pending []git.Hash) []git.Hash {
	at := slices.IndexFunc(order, func(hash git.Hash) bool { return slices.Contains(pending, hash) })
	if at < 0 {
		return nil
	}
	return order[at:]
}

func stepOver(clone *git.Clone, hash git.Hash, pending []git.Hash) Step {
	without := func(hashes []git.Hash, unwanted git.Hash) []git.Hash {
		return slices.DeleteFunc(hashes, func(other git.Hash) bool { return other == unwanted })
	}
	step := Step{Hash: hash, Pending: without(slices.Clone(pending), hash)}
	step.Commit, step.Err = clone.Parent(hash)
	if step.Err != nil {
		return step
	}
	for _, parent := range step.Commit.Parents {
		if _, err := clone.Parent(parent); err != nil {
			step.Err = err
			continue
		}
		// Of commits with one date, the first is the one whose last child came first.
		step.Pending = append(without(step.Pending, parent), parent)
	}
	return step
}

// vertex is a node without its commit, so that a long history fits into little memory.
type vertex struct {
	hash      git.Hash
	children  int32
	committed int64
	parents   []*vertex
}

// readOrder does what readGraph and newestFirst do, for the pending commits and their ancestors.
func (w *Walker) readOrder(ctx context.Context, clone *git.Clone, pending []git.Hash) error {
	*w = Walker{}
	vertices := map[git.Hash]*vertex{}
	var unread []*vertex
	vertexOf := func(hash git.Hash) *vertex {
		if vertices[hash] == nil {
			vertices[hash] = &vertex{hash: hash}
			unread = append(unread, vertices[hash])
		}
		return vertices[hash]
	}
	var ready []*vertex
	for _, hash := range pending {
		ready = append(ready, vertexOf(hash))
	}
	for len(unread) > 0 && ctx.Err() == nil {
		v := unread[len(unread)-1]
		unread = unread[:len(unread)-1]
		commit, err := clone.Parent(v.hash)
		if errors.Is(err, git.ErrShallow) {
			w.incompleteIn = clone
		}
		if err != nil {
			// The step of its child reports that.
			continue
		}
		v.committed = commit.Committed.Unix()
		for _, hash := range commit.Parents {
			parent := vertexOf(hash)
			parent.children++
			v.parents = append(v.parents, parent)
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	w.order = sortVertices(slices.DeleteFunc(ready, func(v *vertex) bool { return v.children > 0 }))
	return nil
}

func sortVertices(ready []*vertex) (order []git.Hash) {
	for len(ready) > 0 {
		at := 0
		for i, v := range ready {
			if v.committed > ready[at].committed {
				at = i
			}
		}
		newest := ready[at]
		order = append(order, newest.hash)
		ready = slices.Delete(ready, at, at+1)
		for _, parent := range newest.parents {
			if parent.children--; parent.children == 0 {
				ready = append(ready, parent)
			}
		}
	}
	return order
}
