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

// catchUpWait is how long the first readers after a pause wait for the commits that were pushed meanwhile.
const catchUpWait = 5 * time.Second

// errCatchingUp means that those commits have not come in that time.
var errCatchingUp = errors.New("the Git host has not answered yet")

// poller brings a branch's new commits.
type poller struct {
	branch   clonecache.Branch
	isRemote bool
	// waitForIndex returns once the index has the branch's newest commits.
	waitForIndex func(context.Context) error

	mu          sync.Mutex
	catchUpWait time.Duration
	last        attempt
	err         error
	watchedAt   time.Time
	// catchUp is nil unless readers wait for an update.
	catchUp *catchUp
}

// catchUp is the first update after a pause. Its readers share one deadline, so a slow host does not hold up each anew.
type catchUp struct {
	done     chan struct{}
	deadline time.Time
}

// newPoller takes the result of the branch's first update.
func newPoller(branch clonecache.Branch, isRemote bool, first error, waitForIndex func(context.Context) error) *poller {
	return &poller{
		branch: branch, isRemote: isRemote, waitForIndex: waitForIndex,
		catchUpWait: catchUpWait, last: attempt{ended: time.Now()}, err: first,
	}
}

// watch notes that someone reads the history, and returns the result of the last update. After a pause it waits for
// the next update, because the last may be a minute old.
func (p *poller) watch(now time.Time) error {
	if pending := p.noteReader(now); pending != nil {
		select {
		case <-pending.done:
		case <-time.After(time.Until(pending.deadline)):
			return errCatchingUp
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.err
}

func (p *poller) noteReader(now time.Time) *catchUp {
	p.mu.Lock()
	defer p.mu.Unlock()
	// A host that has just failed is not waited for. The reader is told of that failure.
	isDue := p.isRemote && p.last.failures == 0 && p.last.allowsAnother(now, now)
	if isDue && now.Sub(p.watchedAt) > watchLasts && p.catchUp == nil {
		p.catchUp = &catchUp{done: make(chan struct{}), deadline: now.Add(p.catchUpWait)}
	}
	p.watchedAt = now
	return p.catchUp
}

func (p *poller) run(ctx context.Context) {
	ticker := time.NewTicker(localInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		p.mu.Lock()
		isDue := !p.isRemote || p.last.allowsAnother(time.Now(), p.watchedAt)
		p.mu.Unlock()
		if isDue {
			p.update(ctx)
		}
	}
}

func (p *poller) update(ctx context.Context) {
	err := p.branch.Update(ctx)
	p.mu.Lock()
	p.last, p.err = p.last.next(time.Now(), err), err
	pending := p.catchUp
	p.mu.Unlock()
	if pending == nil {
		return
	}
	waiting, cancel := context.WithDeadline(ctx, pending.deadline)
	defer cancel()
	// The views tell of an index that is slow or has failed.
	_ = p.waitForIndex(waiting)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.catchUp = nil
	close(pending.done)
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
