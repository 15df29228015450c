package local

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/internal/clonecache"
)

// How often the branch's tip is read.
const (
	// localInterval is for a repository on this machine, where that costs a few small files.
	localInterval = 100 * time.Millisecond
	// A Git host is asked at watchedInterval for watchLasts after someone has read the history.
	watchedInterval = 5 * time.Second
	idleInterval    = time.Minute
	watchLasts      = 30 * time.Second
	maxRetry        = 5 * time.Minute
)

// poller brings a branch's new commits.
type poller struct {
	branch   clonecache.Branch
	isRemote bool

	mu        sync.Mutex
	err       error
	watchedAt time.Time
}

// newPoller takes the result of the branch's first update.
func newPoller(branch clonecache.Branch, isRemote bool, first error) *poller {
	return &poller{branch: branch, isRemote: isRemote, err: first}
}

// watch notes that someone reads the history, and returns the result of the last update.
func (p *poller) watch(now time.Time) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.watchedAt = now
	return p.err
}

func (p *poller) run(ctx context.Context) {
	ticker := time.NewTicker(localInterval)
	defer ticker.Stop()
	last := attempt{ended: time.Now()}
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		p.mu.Lock()
		watchedAt := p.watchedAt
		p.mu.Unlock()
		if p.isRemote && !last.allowsAnother(time.Now(), watchedAt) {
			continue
		}
		err := p.branch.Update(ctx)
		last = last.next(time.Now(), err)
		p.mu.Lock()
		p.err = err
		p.mu.Unlock()
	}
}

// attempt is the last request to a Git host.
type attempt struct {
	ended time.Time
	// failures counts those that have failed in a row.
	failures int
	// retryAt is until when the host has asked to be left alone.
	retryAt time.Time
}

func (a attempt) next(ended time.Time, err error) attempt {
	if err == nil || errors.Is(err, clonecache.ErrNoBranch) {
		return attempt{ended: ended}
	}
	return attempt{ended: ended, failures: a.failures + 1, retryAt: remote.RetryAt(err)}
}

func (a attempt) allowsAnother(now, watchedAt time.Time) bool {
	pause := min(watchedInterval<<min(a.failures, 10), maxRetry)
	if now.Sub(watchedAt) > watchLasts {
		pause = max(pause, idleInterval)
	}
	return now.Sub(a.ended) >= pause && !now.Before(a.retryAt)
}
