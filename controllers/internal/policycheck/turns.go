package policycheck

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/semaphore"
)

const (
	// coresPerTurn is how many objects a turn reads or judges at once.
	coresPerTurn = 2
	// turnLength is how long a worker computes before it lets another go first.
	turnLength = 20 * time.Millisecond
	// overrunAfter is how long the others wait for a turn to end. CEL cannot always be interrupted, so a longer turn
	// goes on beside theirs.
	overrunAfter = time.Second
	// maxOverruns is how many such turns a namespace may have and still get others.
	maxOverruns = 2
)

// turns lets one worker of the hub compute at a time, so that checks take coresPerTurn, apart from overruns.
type turns struct {
	cores *semaphore.Weighted
	busy  prometheus.Counter
}

// namespaceTurns gives a namespace one place in the queue for turns, however many PolicyChecks and targets it has.
type namespaceTurns struct {
	turns
	place, overruns *semaphore.Weighted
	// blockedSince is nil unless a turn keeps the place because the namespace has too many overruns.
	blockedSince atomic.Pointer[time.Time]
}

func (t turns) forNamespace() *namespaceTurns {
	return &namespaceTurns{turns: t, place: semaphore.NewWeighted(1), overruns: semaphore.NewWeighted(maxOverruns)}
}

// take waits for a turn, and returns the function that ends it.
func (n *namespaceTurns) take(ctx context.Context) (release func(), _ error) {
	if err := n.place.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	if err := n.cores.Acquire(ctx, 1); err != nil {
		n.place.Release(1)
		return nil, err
	}
	started, ended := time.Now(), make(chan struct{})
	overrun := time.AfterFunc(overrunAfter, func() { n.overrun(started, ended) })
	return func() {
		n.busy.Add(time.Since(started).Seconds())
		close(ended)
		if overrun.Stop() {
			n.cores.Release(1)
			n.place.Release(1)
		}
	}, nil
}

// overrun gives up the cores of a turn that goes on, and its place too if the namespace may have another overrun.
func (n *namespaceTurns) overrun(started time.Time, ended <-chan struct{}) {
	n.cores.Release(1)
	if n.overruns.TryAcquire(1) {
		n.place.Release(1)
		<-ended
		n.overruns.Release(1)
		return
	}
	n.blockedSince.Store(&started)
	<-ended
	n.blockedSince.Store(nil)
	n.place.Release(1)
}
