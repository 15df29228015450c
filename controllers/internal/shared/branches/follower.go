package branches

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/internal/cause"
	"github.com/backflow-hub/backflow/internal/clonecache"
)

// follower fetches one branch for all of its users.
type follower struct {
	key     Key
	clones  clonecache.Branch
	log     logr.Logger
	limits  *providerLimits
	metrics *metrics
	stop    func()
	wake    chan struct{}
	// users is guarded by Set.mu.
	users int

	mu        sync.Mutex
	fetched   bool
	err       error
	watchedAt time.Time
}

func (f *follower) run(ctx context.Context) {
	failures := 0
	for ctx.Err() == nil {
		started := time.Now()
		err := f.update(ctx)
		failures++
		if !isFailure(err) {
			failures = 0
		}
		now := time.Now()
		next := nextFetch(fetchResult{
			failures:   failures,
			took:       now.Sub(started),
			hostsPause: remote.RetryAt(err).Sub(now),
			watched:    f.isWatched(now),
			branches:   int(f.limits.branches.Load()),
		})
		latest := time.After(wait.Jitter(next.latest, 0.1))
		select {
		case <-ctx.Done():
		case <-time.After(next.earliest):
		}
		select {
		case <-ctx.Done():
		case <-f.wake:
		case <-latest:
		}
	}
}

// update fetches once, and records the result.
func (f *follower) update(ctx context.Context) error {
	if err := f.limits.updates.Acquire(ctx, 1); err != nil {
		return err
	}
	err := f.clones.Update(ctx)
	f.limits.updates.Release(1)
	if ctx.Err() != nil {
		return err
	}
	f.mu.Lock()
	previous := f.err
	f.fetched, f.err = true, err
	f.mu.Unlock()
	if errors.Is(err, ErrNotLoaded) {
		return err
	}
	f.metrics.countFetch(isFailure(err))
	if isFailure(err) && !cause.Same(previous, err) {
		f.log.Error(err, "cannot fetch the branch's history")
	}
	return err
}

// isFailure is false for a branch that does not exist. That is an answer, and a target's first push will make it.
func isFailure(err error) bool { return err != nil && !errors.Is(err, clonecache.ErrNoBranch) }

func (f *follower) lastError() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.fetched {
		return clonecache.ErrNotFetched
	}
	return f.err
}

// hasTip is true after the fetch that this replica's own push asked for, so that the push's status asks for no other.
func (f *follower) hasTip(commit string) bool {
	clone, release, err := f.clones.Clone()
	if err != nil {
		return false
	}
	defer release()
	return clone.Tip.String() == commit
}

// refresh asks for a fetch. If one is under way, another follows it, because that one may have read the ref already.
func (f *follower) refresh() {
	select {
	case f.wake <- struct{}{}:
	default:
	}
}

func (f *follower) watch(now time.Time) {
	f.mu.Lock()
	wasWatched := now.Sub(f.watchedAt) < watchLasts
	f.watchedAt = now
	f.mu.Unlock()
	if !wasWatched {
		f.refresh()
	}
}

func (f *follower) isWatched(now time.Time) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return now.Sub(f.watchedAt) < watchLasts
}
