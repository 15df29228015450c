package clonecache

import (
	"context"
	"errors"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/backflow-hub/backflow/engine/git"
)

// walk visits a commit and its ancestors once each, the nearest first. It leaves out those that the clone lacks, and
// what lies behind a commit for which visit returns false. The first commit is at depth 1.
func walk(ctx context.Context, clone *git.Clone, from git.Hash, visit func(_ *git.Revision, depth int) bool) error {
	// Half of a hash tells commits apart as well, and a long history has a million of them.
	seen := map[[10]byte]struct{}{}
	level := []git.Hash{from}
	for depth := 1; len(level) > 0 && ctx.Err() == nil; depth++ {
		var next []git.Hash
		for _, hash := range level {
			if _, isSeen := seen[[10]byte(hash[:])]; isSeen {
				continue
			}
			seen[[10]byte(hash[:])] = struct{}{}
			commit, err := clone.Revision(hash)
			if errors.Is(err, plumbing.ErrObjectNotFound) {
				continue
			}
			if err != nil {
				return err
			}
			if visit(commit, depth) {
				next = append(next, commit.Parents...)
			}
		}
		level = next
	}
	return context.Cause(ctx)
}

// lacksParent reports whether a commit is shallow in a clone.
func lacksParent(clone *git.Clone, commit *git.Revision) bool {
	return slices.ContainsFunc(commit.Parents, func(parent git.Hash) bool {
		_, err := clone.Revision(parent)
		return errors.Is(err, plumbing.ErrObjectNotFound)
	})
}

// findShallow returns the ancestors of a tip that lack a parent, and the depth of the furthest ancestor.
func findShallow(ctx context.Context, clone *git.Clone, tip git.Hash) (shallow []git.Hash, depth int, _ error) {
	if _, err := clone.Parent(tip); err != nil {
		return nil, 0, err
	}
	err := walk(ctx, clone, tip, func(commit *git.Revision, at int) bool {
		if depth = at; lacksParent(clone, commit) {
			shallow = append(shallow, commit.Hash)
		}
		return true
	})
	return shallow, depth, err
}

// endsAt reports whether a history has no shallow commit but the given ones.
func endsAt(shallow, allowed []git.Hash) bool {
	return !slices.ContainsFunc(shallow, func(commit git.Hash) bool { return !slices.Contains(allowed, commit) })
}

// newCommits describes the commits that a fetch has brought on top of a state.
type newCommits struct {
	count int
	// reachOldTip is false if the branch was rewritten, or if the fetch was not deep enough to tell.
	reachOldTip bool
	// shallow are those that lack a parent.
	shallow []git.Hash
}

// findNewCommits takes a clone of only the fetched pack, and one that has the state's packs too.
func findNewCommits(ctx context.Context, fresh, all *git.Clone, tip git.Hash, have state) (newCommits, error) {
	found := newCommits{reachOldTip: tip == have.Tip}
	err := walk(ctx, fresh, tip, func(commit *git.Revision, _ int) bool {
		// A host may send commits again.
		if commit.Hash == have.Tip || slices.Contains(have.Shallow, commit.Hash) {
			return false
		}
		found.count++
		found.reachOldTip = found.reachOldTip || slices.Contains(commit.Parents, have.Tip)
		if lacksParent(all, commit) {
			found.shallow = append(found.shallow, commit.Hash)
		}
		return true
	})
	return found, err
}
