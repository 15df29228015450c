package history

import (
	"errors"
	"time"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/internal/provenance"
)

// lookBack is how many earlier commits are read to check the date of one.
const lookBack = 100

// clock tells when the change in a commit happened.
//
// A mirror gives a commit the time of the change as its author date. The committer date is when it last planned the
// commit, which may be after an outage. A person's author date says nothing about the branch, because it survives a
// rebase and a cherry-pick. So a person's commit counts from its committer date.
type clock struct {
	clone *git.Clone
	// read has the commits that isCopy has read, since it reads nearly the same ones for each commit.
	read map[git.Hash]*git.Revision
	// shallow is true once a commit that could have told more was missing from a shallow clone.
	shallow bool
}

func newClock(clone *git.Clone) *clock {
	return &clock{clone: clone, read: map[git.Hash]*git.Revision{}}
}

func (c *clock) timeOf(commit *git.Revision) time.Time {
	isDelayed := commit.Authored.Before(commit.Committed) && len(commit.Parents) < 2
	if isDelayed && provenance.ByMirror(commit) && !c.isCopy(commit) {
		return commit.Authored
	}
	return commit.Committed
}

// isCopy reports whether a person cherry-picked a mirror's commit. It then follows a commit of the same target that
// has another committer, and whose change is no older.
func (c *clock) isCopy(commit *git.Revision) bool {
	if provenance.HasMirrorCommitter(commit) {
		return false
	}
	target := provenance.TargetOf(commit)
	earlier := commit
	for range lookBack {
		earlier = c.parent(earlier)
		// No commit's change is newer than the commit.
		if earlier == nil || earlier.Committed.Before(commit.Authored) {
			return false
		}
		sameTarget := provenance.TargetOf(earlier) == target && provenance.ByMirror(earlier)
		if sameTarget && earlier.Committer != commit.Committer {
			return !earlier.Authored.Before(commit.Authored)
		}
	}
	return false
}

// parent returns nil if there is none to read. The caller's own walk reports a commit that is damaged.
func (c *clock) parent(commit *git.Revision) *git.Revision {
	parent, known := c.read[commit.Hash]
	if !known {
		var err error
		parent, err = MainlineParent(c.clone, commit)
		c.shallow = c.shallow || errors.Is(err, git.ErrShallow)
		c.read[commit.Hash] = parent
	}
	return parent
}
