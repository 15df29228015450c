package policycheck

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/semaphore"
)

// turnLength is how long a worker computes before it lets another go first.
const turnLength = 20 * time.Millisecond

// turns lets one worker of the hub compute at a time, so that checks take one core at most.
type turns struct {
	core *semaphore.Weighted
	busy prometheus.Counter
}

// namespaceTurns gives a namespace one place in the queue for turns, however many PolicyChecks and targets it has.
type namespaceTurns struct {
	turns
	place *semaphore.Weighted
	// started is when the present turn did. It belongs to whoever has the place.
	started time.Time
}

func (t turns) forNamespace() *namespaceTurns {
	return &namespaceTurns{turns: t, place: semaphore.NewWeighted(1)}
}

// run waits for a turn, and calls work in it. Work that may take long must call pause often.
func (n *namespaceTurns) run(ctx context.Context, work func() error) error {
	if err := n.take(ctx); err != nil {
		return err
	}
	defer n.release()
	return work()
}

// pause lets the others that wait go first, if the caller's turn is over. The caller has a turn again afterwards, even
// if there is an error.
func (n *namespaceTurns) pause(ctx context.Context) error {
	if time.Since(n.started) >= turnLength {
		n.release()
		_ = n.take(context.WithoutCancel(ctx))
	}
	return ctx.Err()
}

func (n *namespaceTurns) take(ctx context.Context) error {
	if err := n.place.Acquire(ctx, 1); err != nil {
		return err
	}
	if err := n.core.Acquire(ctx, 1); err != nil {
		n.place.Release(1)
		return err
	}
	n.started = time.Now()
	return nil
}

func (n *namespaceTurns) release() {
	n.busy.Add(time.Since(n.started).Seconds())
	n.core.Release(1)
	n.place.Release(1)
}
