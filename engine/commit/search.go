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
	maxInARow = 20
	// maxProbed is how many versions of one object are each refused with an empty commit. An object that keeps
	// changing must not fill the history with those.
	maxProbed = 3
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
	// sample is an object that is no suspect. It shows whether the remote takes any file.
	sample bool
}

// rejection is a push that the remote turned down.
type rejection struct {
	trial   trial
	err     error
	at      time.Time
	commits int
	// objects are those that the first commit changes, and last is the one that the push changes last.
	objects []objectKey
	last    objectKey
	// earlier is set if the push was only a new version of a refused object. It is the refusal of the last one.
	earlier *refusedError
}

// conclusion is what follows from a rejection.
type conclusion uint8

const (
	keepSearching conclusion = iota
	// objectRefused blames the push's only object.
	objectRefused
	// configRefused blames a commit that changes only .sops.yaml.
	configRefused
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

	// inARow counts the objects that were set aside since a change was accepted.
	inARow int
	// sample is the object that was last picked as one, and sampling is true until it has been pushed.
	sample   objectKey
	sampling bool
}

func (s *search) next() trial {
	switch {
	case s.sampling:
		return trial{commits: 1, objects: []objectKey{s.sample}, sample: true}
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

func (s *search) stop() { s.commits, s.objects, s.open, s.sampling = 0, nil, false, false }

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
	case r.trial.probe || r.trial.sample || errors.Is(r.err, remote.ErrProtected):
		s.stop()
		return branchClosed
	case r.trial.commits == 0:
		return s.start(r)
	case r.commits == 1 && len(r.objects) == 0:
		s.stop()
		return configRefused
	case r.trial.objects != nil && len(r.objects) == 1:
		s.stop()
		if r.earlier == nil {
			s.inARow++
		}
		return objectRefused
	}
	s.suspect(r)
	return keepSearching
}

// start decides whether a push that was rejected outside a search is worth one.
func (s *search) start(r rejection) conclusion {
	probedLately := r.at.Sub(s.probedAt) < probeInterval
	tooMany := probedLately && s.inARow >= maxInARow && r.earlier == nil
	switch {
	case probedLately && cause.Same(r.err, s.closedBy):
		return branchClosed
	case r.earlier != nil && r.earlier.count >= maxProbed && cause.Same(r.err, r.earlier.answer):
		return objectRefused
	case tooMany && r.last == s.sample:
		return branchClosed
	case tooMany:
		// The newest change is the least likely to share the fault of those that were set aside.
		s.sample, s.sampling = r.last, true
		return keepSearching
	}
	s.closedBy, s.probedAt = r.err, r.at
	s.suspect(r)
	return keepSearching
}

func (s *search) suspect(r rejection) {
	s.commits, s.objects = r.commits, nil
	if r.commits == 1 {
		s.objects = r.objects
	}
}
