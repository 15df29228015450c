package clonecache

import (
	"context"
	"errors"
	"slices"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/remote"
)

const (
	// firstDepth is how many commits the first fetch brings, and how many new ones an Update expects at most.
	firstDepth = 256
	// wholeHistory is the depth that has no limit.
	wholeHistory = 0
	// maxPasses bounds how often an Update starts again, because it or another process has changed the state.
	maxPasses = 8
)

var errStartAgain = errors.New("other processes keep changing the branch's copy")

func (f *fetched) Update(ctx context.Context) (err error) {
	if err := f.updating.take(ctx); err != nil {
		return err
	}
	defer f.updating.give()
	if err := f.checkIfSuspect(ctx); err != nil {
		return err
	}
	for range maxPasses {
		if err = f.updateOnce(ctx); !errors.Is(err, errStartAgain) {
			break
		}
	}
	if err == nil {
		f.compact(ctx)
	}
	return err
}

func (f *fetched) updateOnce(ctx context.Context) error {
	// The state is read first, so that it is never newer than the refs.
	have, err := f.readState(ctx)
	if err != nil {
		return err
	}
	fetch, err := f.startFetch(ctx)
	if errors.Is(err, ErrNoBranch) {
		return f.forget(ctx, err)
	}
	if err != nil {
		return err
	}
	defer fetch.Close()
	if have.isEmpty() {
		return f.fetchAnew(ctx, fetch)
	}
	if fetch.Tip == have.Tip {
		err = f.advance(ctx, have, fetch, pack{}, newCommits{})
	} else {
		err = f.fetchNewCommits(ctx, fetch, have)
	}
	if errors.Is(err, errRewritten) || errors.Is(err, git.ErrDamaged) || errors.Is(err, git.ErrLimit) {
		if err := f.drop(ctx, have.Copy); err != nil {
			return err
		}
		return errStartAgain
	}
	return err
}

// forget removes the copy of a branch that is gone, and returns the cause.
func (f *fetched) forget(ctx context.Context, cause error) error {
	err := f.locked(ctx, func(current state) error {
		f.shown = state{}
		f.publishError(cause)
		if current.isEmpty() {
			return nil
		}
		return f.folder.replaceState(current, state{})
	})
	if err != nil {
		return err
	}
	return cause
}

func (f *fetched) fetchAnew(ctx context.Context, fetch *remote.BranchFetch) error {
	if fetch.Tip.String() == f.oversizedTip.name {
		return f.oversizedTip.err
	}
	added, err := f.download(ctx, fetch, state{}, firstDepth, f.options.MaxBytes)
	if errors.Is(err, git.ErrLimit) {
		f.oversizedTip = limitMet{fetch.Tip.String(), err}
	}
	if err != nil {
		return err
	}
	first := state{Copy: newName(), Branch: fetch.Branch, Tip: fetch.Tip}.with(added)
	clone, err := f.folder.open(first)
	if err == nil {
		first.Shallow, first.Depth, err = findShallow(ctx, clone, first.Tip)
		first.Complete = endsAt(first.Shallow, fetch.HostShallow())
		clone.Close()
	}
	if err != nil {
		f.discard(added)
		return err
	}
	next, err := f.store(ctx, added, func(current state) state {
		if current.isEmpty() {
			return first
		}
		return current
	})
	if err == nil && next.Tip != fetch.Tip {
		return errStartAgain
	}
	return err
}

var errRewritten = errors.New("the branch was rewritten")

// fetchNewCommits asks for a few commits first, so that a rewritten branch does not come as a whole.
func (f *fetched) fetchNewCommits(ctx context.Context, fetch *remote.BranchFetch, have state) error {
	added, found, err := f.downloadNewCommits(ctx, fetch, have, firstDepth)
	if err == nil && len(found.shallow) > 0 {
		f.discard(added)
		if fetch, err = f.startFetchUnlessRewritten(ctx, have.Tip); err != nil {
			return err
		}
		defer fetch.Close()
		added, found, err = f.downloadNewCommits(ctx, fetch, have, wholeHistory)
	}
	if err != nil {
		return err
	}
	if !found.reachOldTip {
		f.discard(added)
		return errRewritten
	}
	return f.advance(ctx, have, fetch, added, found)
}

func (f *fetched) startFetchUnlessRewritten(ctx context.Context, oldTip git.Hash) (*remote.BranchFetch, error) {
	question, err := f.startFetch(ctx)
	if err != nil {
		return nil, err
	}
	lost, err := question.Lost(oldTip)
	question.Close()
	if err != nil {
		return nil, err
	}
	if lost {
		return nil, errRewritten
	}
	return f.startFetch(ctx)
}

func (f *fetched) downloadNewCommits(
	ctx context.Context, fetch *remote.BranchFetch, have state, depth int,
) (_ pack, _ newCommits, err error) {
	added, err := f.download(ctx, fetch, have, depth, f.options.MaxBytes)
	if err != nil {
		return pack{}, newCommits{}, err
	}
	defer func() {
		if err != nil {
			f.discard(added)
		}
	}()
	fresh, err := f.folder.open(state{}.with(added))
	if err != nil {
		return pack{}, newCommits{}, err
	}
	defer fresh.Close()
	all, err := f.openWith(ctx, have.Copy, added)
	if err == nil && all == nil {
		err = errStartAgain
	}
	if err != nil {
		return pack{}, newCommits{}, err
	}
	defer all.Close()
	found, err := findNewCommits(ctx, fresh, all, fetch.Tip, have)
	return added, found, err
}

// advance moves the stored tip to that of a fetch, unless another process has moved it.
func (f *fetched) advance(
	ctx context.Context, have state, fetch *remote.BranchFetch, added pack, found newCommits,
) error {
	next, err := f.store(ctx, added, func(current state) state {
		if current.Copy != have.Copy || current.Tip != have.Tip {
			return current
		}
		current.Branch, current.Tip = fetch.Branch, fetch.Tip
		current.Depth += found.count
		current.Shallow = slices.Concat(current.Shallow, found.shallow)
		return current.with(added)
	})
	// Another process that has moved the tip may have read the refs earlier than this one.
	if err == nil && next.Tip != fetch.Tip {
		return errStartAgain
	}
	return err
}
