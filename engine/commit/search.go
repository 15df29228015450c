package commit

import (
	"errors"
	"time"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/internal/cause"
)

// A remote that rejects a push does not say, in any form that all hosts share, which part it objects to. The writer
// first pushes an empty commit. If that is rejected too, the branch is closed, and the queue waits whole. Otherwise
// the writer halves the suspects with each push, first by commits and then by objects, until one is rejected alone.

const (
	// probeInterval is how long a closed branch that keeps giving the same answer goes without another empty commit.
	probeInterval = 30 * time.Minute
	// maxInARow is how many objects are set aside with no change accepted in between. A rule that refuses
	// every file but lets empty commits pass must not cost a search for each object.
	maxInARow = 10
)

type objectKey struct {
	target *Target
	id     manifest.ID
}

// trial says what the next push holds. The zero trial is the whole queue.
type trial struct {
	// probe is an empty commit and nothing else.
	probe bool
	// commits, unless zero, is how many of the queue's first commits go.
	commits int
	// objects, unless nil, are the only ones that the one commit may change.
	objects []objectKey
}

// rejection is a push that the remote turned down.
type rejection struct {
	trial   trial
	err     error
	at      time.Time
	commits int
	// objects are those that the first commit changes.
	objects []objectKey
	// earlier is set if the push was only a new version of a refused object. It is the refusal of the last one.
	earlier error
}

// conclusion is what follows from a rejection.
type conclusion uint8

const (
	keepSearching conclusion = iota
	// objectRefused blames the push's only object.
	objectRefused
	// branchClosed means that no part of the queue is to blame.
	branchClosed
)

// search is how far the writer is in finding what the remote refuses. The zero search is not under way.
type search struct {
	// The suspects are the queue's first commits. Once that is one commit, they are objects of it.
	commits int
	objects []objectKey
	// open is true once the branch has taken the empty commit.
	open bool

	// closedBy is the answer to the whole queue when the branch was last found closed.
	closedBy error
	probedAt time.Time
	inARow   int
}

func (s *search) next() trial {
	switch {
	case s.commits == 0:
		return trial{}
	case !s.open:
		return trial{probe: true}
	case s.commits > 1:
		return trial{commits: s.commits / 2}
	case len(s.objects) > 1:
		return trial{commits: 1, objects: s.objects[:len(s.objects)/2]}
	}
	return trial{commits: 1, objects: s.objects}
}

func (s *search) stop() { s.commits, s.objects, s.open = 0, nil, false }

// accepted takes account of a trial that the remote holds. It may have needed no commit.
func (s *search) accepted(t trial, commits int) {
	switch {
	case t.probe:
		s.open, s.closedBy = true, nil
		return
	case t.objects != nil && len(t.objects) < len(s.objects):
		s.objects = s.objects[len(t.objects):]
	case t.objects == nil && 0 < t.commits && t.commits < s.commits:
		s.commits, s.objects = s.commits-t.commits, nil
	default:
		s.stop()
	}
	if commits > 0 {
		s.closedBy, s.inARow = nil, 0
	} else {
		s.stop()
	}
}

func (s *search) rejected(r rejection) conclusion {
	switch {
	case r.trial.probe || errors.Is(r.err, remote.ErrProtected):
		s.stop()
		return branchClosed
	case r.commits == 1 && len(r.objects) == 0:
		// The commit changes only a file that is no object's, such as .sops.yaml.
		s.stop()
		return branchClosed
	case len(r.trial.objects) > 0 && len(r.objects) == 1:
		s.stop()
		s.inARow++
		return objectRefused
	case r.earlier != nil && cause.Same(r.err, r.earlier):
		return objectRefused
	}
	if r.trial.commits == 0 {
		probedLately := r.at.Sub(s.probedAt) < probeInterval
		if probedLately && (s.inARow >= maxInARow || cause.Same(r.err, s.closedBy)) {
			return branchClosed
		}
		s.open, s.closedBy, s.probedAt = false, r.err, r.at
	}
	s.commits, s.objects = r.commits, nil
	if r.commits == 1 {
		s.objects = r.objects
	}
	return keepSearching
}
