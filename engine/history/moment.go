package history

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/internal/provenance"
)

// Moment is the state of a branch at a commit or at a time.
type Moment struct {
	// Time is zero if a commit was named.
	Time time.Time

	// base is the last commit that has no later change in it or before it. It is nil if there is none.
	base *git.Revision
	// after are the commits that follow base, oldest first, up to the last one whose change had happened by Time.
	after []laterCommit
}

type laterCommit struct {
	*git.Revision
	// included is true if the commit's change had happened by the moment.
	included bool
}

// Newest returns the last commit that has any of the moment's changes.
func (m Moment) Newest() *git.Revision {
	if len(m.after) == 0 {
		return m.base
	}
	return m.after[len(m.after)-1].Revision
}

// IsOutOfOrder reports whether some commits before Newest have changes that happened after the moment.
func (m Moment) IsOutOfOrder() bool { return len(m.after) > 0 }

func momentAtTime(clone *git.Clone, when time.Time) (Moment, error) {
	base, later, err := splitMainline(clone, when)
	if err != nil {
		return Moment{}, err
	}
	moment := Moment{Time: when, base: base}
	clock := newClock(clone)
	for _, commit := range slices.Backward(later) {
		included := provenance.ByMirror(commit) && !clock.timeOf(commit).After(when)
		if included && len(moment.after) == 0 {
			moment.base = commit
		} else {
			moment.after = append(moment.after, laterCommit{commit, included})
		}
	}
	for len(moment.after) > 0 && !moment.after[len(moment.after)-1].included {
		moment.after = moment.after[:len(moment.after)-1]
	}
	if moment.Newest() == nil {
		first := clock.timeOf(later[len(later)-1]).In(when.Location()).Format(time.RFC3339)
		return Moment{}, fmt.Errorf("%w, of %s", ErrBeforeFirstCommit, first)
	}
	return moment, nil
}

// splitMainline returns what the branch's tip was at a time, or nil, and the commits after that, newest first. The
// commits of a side branch count only from their merge on.
//
// A person's committer date may be too early. It is not believed if a mirror's commit before it was made after the
// time.
func splitMainline(clone *git.Clone, when time.Time) (tip *git.Revision, later []*git.Revision, _ error) {
	// early are the commits from the newest one that seems early enough.
	var early []*git.Revision
	commit, err := clone.Revision(clone.Tip)
	for ; err == nil && commit != nil && len(early) < lookBack; commit, err = MainlineParent(clone, commit) {
		isEarly, byMirror := !commit.Committed.After(when), provenance.ByMirror(commit)
		if isEarly || len(early) > 0 && !byMirror {
			early = append(early, commit)
		} else {
			later = append(append(later, early...), commit)
			early = nil
		}
		if isEarly && byMirror {
			break
		}
	}
	if len(early) == 0 || err != nil && !errors.Is(err, git.ErrShallow) {
		return nil, later, err
	}
	return early[0], later, nil
}
