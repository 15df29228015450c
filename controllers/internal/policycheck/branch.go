package policycheck

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"

	"github.com/backflow-hub/backflow/controllers/internal/shared/branches"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/internal/clonecache"
	"github.com/backflow-hub/backflow/internal/escape"
)

// branch is one that some targets of a PolicyCheck share. It joins their workers' requests to the Git host.
type branch struct {
	*branches.Branch
	key branches.Key
	// ctx ends when the branch is closed. A request uses it, so that it outlasts the worker which made it.
	ctx    context.Context
	cancel context.CancelFunc

	// fetching guards the start and the result of the last fetch.
	fetching   *semaphore.Weighted
	fetchStart time.Time
	fetchErr   error
	deepening  singleflight.Group
}

func openBranch(ctx context.Context, set *branches.Set, key branches.Key) (*branch, error) {
	opened, err := set.Open(key)
	if err != nil {
		return nil, err
	}
	b := &branch{Branch: opened, key: key, fetching: semaphore.NewWeighted(1)}
	b.ctx, b.cancel = context.WithCancel(ctx)
	return b, nil
}

func (b *branch) close() {
	b.cancel()
	b.Close()
}

// fetch returns the result of a fetch that began after the call did.
func (b *branch) fetch(ctx context.Context) error {
	called := time.Now()
	if err := b.fetching.Acquire(ctx, 1); err != nil {
		return err
	}
	defer b.fetching.Release(1)
	if b.fetchStart.Before(called) {
		b.fetchStart = time.Now()
		b.fetchErr = b.Update(b.ctx)
	}
	return b.fetchErr
}

func (b *branch) isAt(commit git.Hash) bool {
	clone, release, err := b.Clone()
	if err != nil {
		return false
	}
	defer release()
	return clone.Tip == commit
}

// deepen has earlier commits fetched in the background. The result's value says whether there are still more.
func (b *branch) deepen() <-chan singleflight.Result {
	return b.deepening.DoChan("", func() (any, error) { return b.Deepen(b.ctx) })
}

// outage says why the hub's copy may be out of date. It is empty if nothing suggests that.
func (b *branch) outage() string {
	if err := b.Err(); err != nil && !isEarly(err) {
		return describeFailure(b.key, err)
	}
	return ""
}

// isEarly reports whether an error only means that the hub has just started.
func isEarly(err error) bool {
	return errors.Is(err, clonecache.ErrNotFetched) || errors.Is(err, branches.ErrNotLoaded)
}

func describeFailure(key branches.Key, err error) string {
	return fmt.Sprintf("the branch %s of the GitProvider %s cannot be read: %s",
		key.Branch, key.Provider.Name, escape.Message(err.Error()))
}
