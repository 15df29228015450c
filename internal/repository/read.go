package repository

import (
	"context"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/engine/remote"
)

// The depths of a fetch, in commits.
const (
	headOnly      = 1
	recentHistory = 256
	longHistory   = 8192
	wholeHistory  = 0
)

// Reader reads a folder and its history. From a Git host it downloads only as many commits as a question needs, and
// keeps them for the next. It is not safe for concurrent use.
type Reader struct {
	*Repository

	// clone is nil until something is read. It has the branch and alsoRef, to a depth.
	clone   *git.Clone
	depth   int
	alsoRef string
}

// NewReader returns a reader, which the caller must close. It reads nothing yet.
func (r *Repository) NewReader() *Reader { return &Reader{Repository: r} }

// Close frees the reader's files.
func (r *Reader) Close() {
	if r.clone != nil {
		r.clone.Close()
		r.clone = nil
	}
}

// State is the repository at a moment. Its methods need the reader to be open.
type State struct {
	// Commit has all the files of the moment. Its hash is that of a commit with the same folder, unless Composed.
	Commit git.Commit
	// Composed is true if no commit has the folder in this state, because later changes were pushed before earlier
	// ones. The hash is then that of the last commit that has one of the state's changes.
	Composed bool
	// Time is zero unless a time or an age was asked for.
	Time time.Time

	reader *Reader
	at     string
}

// MomentError means that the repository was read, and has no such moment.
type MomentError struct{ error }

func (e MomentError) Unwrap() error { return e.error }

// Read returns the state at a revision, a time or an age. If at is empty, that is the tip of the branch.
func (r *Reader) Read(ctx context.Context, at string) (*State, error) {
	moment, err := r.findMoment(ctx, at, fetchDepths(at, r.remote == nil))
	if err != nil {
		return nil, err
	}
	commit, exact, err := moment.Read(r.clone, r.Path)
	if err != nil {
		return nil, err
	}
	return &State{Commit: commit, Composed: !exact, Time: moment.Time, reader: r, at: at}, nil
}

// ReadCommit is Read for a caller that has no further question.
func (r *Repository) ReadCommit(ctx context.Context, at string) (git.Commit, error) {
	reader := r.NewReader()
	defer reader.Close()
	state, err := reader.Read(ctx, at)
	if err != nil {
		return git.Commit{}, err
	}
	return state.Commit, nil
}

// Lag says how far a local clone is behind its remote-tracking branch. It is zero until something has been read.
func (r *Reader) Lag() (history.Lag, error) {
	if r.clone == nil {
		return history.Lag{}, nil
	}
	return history.LagOf(r.clone)
}

// LagWarning words the result of Lag, as a sentence without its full stop. It is empty for a clone that is not behind.
func LagWarning(lag history.Lag, err error) string {
	switch {
	case err != nil:
		return fmt.Sprintf("Warning: cannot tell whether the clone is behind its remote branch: %v", err)
	case lag.Commits > 0:
		return fmt.Sprintf("Warning: the clone's %s is %d commit(s) behind %s, and its tip is %s old; run git pull",
			lag.Branch, lag.Commits, lag.Upstream, duration.HumanDuration(max(0, time.Since(lag.Tip))))
	}
	return ""
}

func (r *Reader) findMoment(ctx context.Context, at string, depths []int) (moment history.Moment, _ error) {
	at = strings.TrimSpace(at)
	now := time.Now()
	var notFound error
	err := r.search(ctx, at, depths, func(clone *git.Clone) (bool, error) {
		moment, notFound = history.MomentAt(clone, at, now)
		return notFound == nil, nil
	})
	switch {
	case err != nil:
		return history.Moment{}, err
	case notFound != nil && at != "":
		return history.Moment{}, MomentError{notFound}
	}
	return moment, notFound
}

// fetchDepths returns the depths to try, in order. People mostly ask for a recent commit, so the whole history is
// downloaded only if a short one lacks it. A local clone is read in place, whatever the depth.
func fetchDepths(at string, isLocal bool) []int {
	if at == "" || isLocal {
		return []int{headOnly}
	}
	return []int{recentHistory, wholeHistory}
}

// search asks a question of more and more of the history, until it is answered. At names a revision that it needs.
func (r *Reader) search(
	ctx context.Context, at string, depths []int, ask func(*git.Clone) (answered bool, _ error),
) error {
	var asked *git.Clone
	for _, depth := range depths {
		if err := r.fetch(ctx, depth, history.Base(at)); err != nil {
			return err
		}
		if r.clone == asked {
			continue
		}
		asked = r.clone
		if answered, err := ask(r.clone); answered || err != nil {
			return err
		}
	}
	return nil
}

// fetch downloads the branch, and a tag or another branch, unless the reader has them to that depth. It opens a local
// clone instead.
func (r *Reader) fetch(ctx context.Context, depth int, alsoRef string) error {
	if r.has(depth, alsoRef) {
		return nil
	}
	var clone *git.Clone
	var err error
	if r.remote == nil {
		clone, err = r.openLocal()
	} else {
		clone, err = r.remote.Clone(ctx, r.Branch, depth, alsoRef)
	}
	if err != nil {
		return err
	}
	r.Close()
	r.clone, r.depth, r.alsoRef = clone, depth, alsoRef
	return nil
}

func (r *Reader) has(depth int, alsoRef string) bool {
	if r.clone == nil || r.remote == nil {
		return r.clone != nil
	}
	_, isRef := r.clone.Ref(alsoRef)
	isDeepEnough := r.depth == wholeHistory || depth != wholeHistory && r.depth >= depth
	return isDeepEnough && (!isRef || alsoRef == r.alsoRef)
}

func (r *Repository) openLocal() (*git.Clone, error) {
	if err := r.checkLocalRoot(); err != nil {
		return nil, err
	}
	return git.OpenClone(r.LocalDir, r.Branch)
}

// checkLocalRoot refuses a subfolder of a clone that comes with no path. Whoever names one means that subfolder, and
// not the whole repository.
func (r *Repository) checkLocalRoot() error {
	if r.pathGiven {
		return nil
	}
	return remote.CheckRoot(r.LocalDir)
}
