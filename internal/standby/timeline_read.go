package standby

import (
	"errors"
	"time"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/history"
)

// Delay is how a Timeline follows its branch.
type Delay struct {
	Duration time.Duration
	// Corrections are those that earlier calls of Follow have returned.
	Corrections []Correction
	// IsDeepest is true if the clone can get no earlier commits.
	IsDeepest bool
}

// Follow returns the timeline after a look at its branch, and the corrections that the caller must keep for a restart.
// The error is git.ErrShallow if it needs earlier commits.
func (t Timeline) Follow(clone *git.Clone, delay Delay, now time.Time) (_ Timeline, found []Correction, _ error) {
	if delay.Duration == 0 {
		return Timeline{due: clone.Tip}, nil, nil
	}
	cutoff := now.Add(-delay.Duration)
	if t.isEmpty() {
		early := 0
		commits, err := readMainline(clone, func(commit Dated) bool {
			if early++; commit.Time.After(cutoff) && !commit.Time.After(now) {
				early = 0
			}
			return early > lookBack
		})
		if err != nil && (!errors.Is(err, git.ErrShallow) || !delay.IsDeepest) {
			return t, nil, err
		}
		t, found = startTimeline(commits, delay.Corrections, now)
		return t.advance(cutoff), found, nil
	}
	commits, err := readMainline(clone, func(commit Dated) bool {
		_, known := t.indexOf(commit.Commit)
		return known
	})
	if err != nil && (!errors.Is(err, git.ErrShallow) || !delay.IsDeepest) {
		return t, nil, err
	}
	t, found = t.extend(commits, now)
	return t.advance(cutoff), found, nil
}

// readMainline returns the commits that the branch was at, newest first, up to and including the one that is last.
func readMainline(clone *git.Clone, isLast func(Dated) bool) (commits []Dated, _ error) {
	commit, err := clone.Revision(clone.Tip)
	for ; err == nil && commit != nil; commit, err = history.MainlineParent(clone, commit) {
		commits = append(commits, Dated{commit.Hash, commit.Committed})
		if isLast(commits[len(commits)-1]) {
			break
		}
	}
	return commits, err
}
