package clonecache

import (
	"context"
	"errors"
	"slices"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/remote"
)

// maxStep bounds the commits of one Deepen, and so the memory that indexing its pack takes.
const maxStep = 20_000

// nextDepth grows fast at first, because the host goes through all commits from the tip for each step.
func nextDepth(depth int) int { return depth + min(max(7*depth, firstDepth), maxStep) }

func (f *fetched) Deepen(ctx context.Context) (more bool, _ error) {
	if err := f.deepening.take(ctx); err != nil {
		return true, err
	}
	defer f.deepening.give()
	if !f.hasClone() {
		return true, f.Update(ctx)
	}
	// Another process may have brought more.
	have, err := f.store(ctx, pack{}, func(current state) state { return current })
	if err == nil && !have.isEmpty() {
		more, err = f.deepen(ctx, have)
	}
	if errors.Is(err, git.ErrDamaged) {
		f.folder.suspectDamage()
	}
	if errors.Is(err, git.ErrDamaged) || errors.Is(err, errRewritten) || errors.Is(err, ErrNoBranch) ||
		err == nil && have.isEmpty() {
		return true, f.Update(ctx)
	}
	return more || err != nil, err
}

func (f *fetched) deepen(ctx context.Context, have state) (more bool, _ error) {
	if have.Complete {
		return false, nil
	}
	if have.Copy == f.fullCopy.name {
		return true, f.fullCopy.err
	}
	fetch, err := f.startFetch(ctx)
	if err != nil {
		return true, err
	}
	defer fetch.Close()
	// A quarter is left for new commits, or the next Update would drop the copy.
	added, err := f.download(ctx, fetch, have, nextDepth(have.Depth), f.options.MaxBytes/4*3)
	if errors.Is(err, git.ErrLimit) {
		f.fullCopy = limitMet{have.Copy, err}
	}
	if err != nil {
		return true, err
	}
	deeper, err := f.measure(ctx, have, fetch, added)
	if err != nil {
		f.discard(added)
		return true, err
	}
	next, err := f.store(ctx, added, func(current state) state {
		if current.Copy != have.Copy || !slices.Equal(current.Shallow, have.Shallow) {
			return current
		}
		// New commits may have come meanwhile.
		current.Depth += deeper.Depth - have.Depth
		current.Shallow, current.Complete = deeper.Shallow, deeper.Complete
		return current.with(added)
	})
	return !next.Complete, err
}

// measure returns the state with the end that the history has once a pack is added.
func (f *fetched) measure(ctx context.Context, have state, fetch *remote.BranchFetch, added pack) (state, error) {
	clone, err := f.openWith(ctx, have.Copy, added)
	if err != nil || clone == nil {
		return have, err
	}
	defer clone.Close()
	deeper := have
	deeper.Shallow, deeper.Depth, err = findShallow(ctx, clone, have.Tip)
	deeper.Complete = endsAt(deeper.Shallow, fetch.HostShallow())
	switch {
	case err != nil, deeper.Complete, !slices.Equal(deeper.Shallow, have.Shallow):
		return deeper, err
	case fetch.Tip != have.Tip:
		// The depth counts from the host's tip, which is far ahead or on another history. An Update finds out which.
		return have, errRewritten
	}
	return have, errors.New("the Git host sends no earlier commits, although the branch has some")
}
