package history

import (
	"errors"
	"slices"
	"time"

	"github.com/backflow-hub/backflow/engine/git"
)

// ErrRewritten means that a branch no longer has a commit that it had, or has gained too many to tell.
var ErrRewritten = errors.New("the branch has been rewritten")

// CommitsAfter returns the commits that a clone has gained since its tip was another, in the order of a Log. That tip
// is zero for a branch that had no commit, and was committed at the given time. Where dates are far off, the result may
// also have commits that the old tip reaches. The error may be ErrRewritten, or git.ErrShallow if earlier commits
// may tell.
func CommitsAfter(clone *git.Clone, old git.Hash, committed time.Time, limit int) ([]*git.Revision, error) {
	var commits []*git.Revision
	for hash := clone.Tip; hash != old; {
		commit, err := clone.Parent(hash)
		if errors.Is(err, git.ErrShallow) && len(commits) > 0 {
			if old.IsZero() || commits[len(commits)-1].Committed.Before(committed) {
				return nil, ErrRewritten
			}
		}
		switch {
		case err != nil:
			return nil, err
		case len(commits) == limit:
			return nil, ErrRewritten
		case len(commit.Parents) > 1:
			merged, err := mergedAfter(clone, commit, old, limit-len(commits))
			return append(commits, merged...), err
		}
		commits = append(commits, commit)
		if len(commit.Parents) == 0 && old.IsZero() {
			break
		}
		if len(commit.Parents) == 0 {
			return nil, ErrRewritten
		}
		hash = commit.Parents[0]
	}
	return commits, nil
}

func mergedAfter(clone *git.Clone, merge *git.Revision, old git.Hash, limit int) ([]*git.Revision, error) {
	oldTip, err := clone.Revision(old)
	if err != nil {
		return nil, ErrRewritten
	}
	missing, err := findMissing(clone, oldTip, merge, limit)
	if err != nil {
		return nil, err
	}
	if len(missing) > limit || missing[merge.Hash] == nil {
		return nil, ErrRewritten
	}
	var commits []*git.Revision
	for _, commit := range orderOf(merge, missing) {
		commits = append(commits, commit.Revision)
	}
	if !slices.ContainsFunc(commits, func(c *git.Revision) bool { return slices.Contains(c.Parents, old) }) {
		return nil, ErrRewritten
	}
	return commits, nil
}
