package scan

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/manifest"
)

// Progress says what is left after a call of Blame.
type Progress uint8

const (
	// Done means that no origin is searched for.
	Done Progress = iota
	// Unfinished means that the time was up.
	Unfinished
	// NeedsHistory means that only origins which are CutShort are left. A deeper clone lets their searches go on.
	NeedsHistory
)

// Blame searches the history for the origins that Scan left open. It stops after the first commit that it reads past a
// time limit, unless that is 0. The next call goes on from there, also after an error.
func (f *Folder) Blame(ctx context.Context, clone *git.Clone, limit time.Duration) (Progress, error) {
	f.dropCleared()
	started := time.Now()
	var cutShort []*search
	defer func() { f.searches = append(cutShort, f.searches...) }()
	// The newest search goes first, because it is mostly the shortest.
	for len(f.searches) > 0 {
		if f.past == nil {
			f.past = f.index.fork()
		}
		s := f.searches[len(f.searches)-1]
		forks, err := s.step(ctx, f.past, clone, f.source)
		f.past.forgetTexts()
		isCutShort := errors.Is(err, git.ErrShallow)
		if err != nil && !isCutShort {
			return Unfinished, err
		}
		if isCutShort {
			s.markCutShort()
			cutShort = append(cutShort, s)
		}
		if s.changedOrigins {
			f.version, s.changedOrigins = f.version+1, false
		}
		if isCutShort || s.isDone() {
			f.searches = f.searches[:len(f.searches)-1]
		}
		f.addSearches(forks...)
		if limit > 0 && !isCutShort && len(f.searches) > 0 && time.Since(started) >= limit {
			return Unfinished, nil
		}
	}
	f.past = nil
	if len(cutShort) > 0 {
		return NeedsHistory, nil
	}
	return Done, nil
}

func (f *Folder) addSearches(searches ...*search) {
	for _, s := range searches {
		if !s.isDone() {
			f.searches = append(f.searches, s)
		}
	}
}

// dropCleared ends the search for findings that the folder no longer has.
func (f *Folder) dropCleared() {
	f.searches = slices.DeleteFunc(f.searches, func(s *search) bool {
		s.remove(func(key manifest.ID, t *traced) bool { return f.origins[key].of(t.finding) != t.origin })
		return s.isDone()
	})
}
