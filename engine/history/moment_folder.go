package history

import (
	"errors"

	"github.com/backflow-hub/backflow/engine/git"
)

// ErrBeforeFirstCommit means that a time is earlier than all of a branch's changes.
var ErrBeforeFirstCommit = errors.New("that is before the first commit")

// StoredTree returns a commit's tree in which a folder's files are as they were at the moment. It reads no file, and
// so is much cheaper than Read. The tree is zero if the folder had no files. It reports false if the folder's own
// changes were pushed out of order, so that only Read can give its state.
func (m Moment) StoredTree(clone *git.Clone, dir string) (tree git.Hash, found bool, _ error) {
	if m.base != nil {
		tree = m.base.Tree
	}
	before, leftOut := tree, false
	for _, commit := range m.after {
		changed, err := clone.Diff(before, commit.Tree, dir)
		if err != nil {
			return git.Hash{}, false, err
		}
		before = commit.Tree
		switch {
		case changed.Len() == 0:
		case !commit.included:
			leftOut = true
		case leftOut:
			return git.Hash{}, false, nil
		default:
			tree = commit.Tree
		}
	}
	return tree, true, nil
}
