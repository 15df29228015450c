package changealert

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/history"
)

const (
	// maxCommits is the most new commits of a branch that are read at once. A branch with more counts as rewritten.
	maxCommits = 50_000
	// maxOldCommits is how many old commits of people a search by time passes over. Their clocks may be wrong.
	maxOldCommits = 100
)

// newCommits returns the commits after a position, newest first. The error is git.ErrShallow if earlier commits are
// needed to tell, unless the clone is as deep as it gets.
func newCommits(
	ctx context.Context, clone *git.Clone, from position, deepest bool,
) (_ []*git.Revision, rewritten bool, _ error) {
	nextSecond := from.time().Add(time.Second)
	if from.commit.IsZero() {
		commits, err := commitsSince(ctx, clone, nextSecond, deepest)
		return commits, false, err
	}
	commits, err := history.CommitsAfter(clone, from.commit, from.time(), maxCommits)
	if !errors.Is(err, history.ErrRewritten) && (!deepest || !errors.Is(err, git.ErrShallow)) {
		return commits, false, err
	}
	commits, err = commitsSince(ctx, clone, nextSecond, deepest)
	return slices.DeleteFunc(commits, func(commit *git.Revision) bool {
		// A rebase keeps the author's date. A new first commit only holds what the branch had before.
		return commit.Authored.Before(nextSecond) || len(commit.Parents) == 0
	}), true, err
}

// commitsSince returns the commits that were made at a time or later, newest first.
func commitsSince(
	ctx context.Context, clone *git.Clone, since time.Time, deepest bool,
) (commits []*git.Revision, _ error) {
	var walker history.Walker
	oldCommits := 0
	for pending := []git.Hash{clone.Tip}; len(pending) > 0 && len(commits) < maxCommits; {
		steps, err := walker.Steps(ctx, clone, pending, maxOldCommits)
		if err != nil {
			return nil, err
		}
		for _, step := range steps {
			pending = step.Pending
			switch {
			case step.Commit != nil && step.Commit.Committed.Before(since):
				oldCommits++
				if history.ByMirror(step.Commit) || oldCommits == maxOldCommits {
					return commits, nil
				}
			case step.Err == nil:
				commits = append(commits, step.Commit)
			case !deepest || !errors.Is(step.Err, git.ErrShallow):
				return nil, step.Err
			}
		}
	}
	return commits, nil
}
