package policycheck

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
)

const (
	// stuckAfter is how long one turn may take before its PolicyCheck is stopped.
	stuckAfter = time.Minute
	// stuckPause is how long after the end of that turn the same checks are tried again.
	stuckPause = 10 * time.Minute
)

// checkTurns are those of one version of a PolicyCheck's checks. It has one turn at a time, also if that overruns. The
// next version has its own, so that a corrected policy does not wait for the one that is stuck.
type checkTurns struct {
	namespace *namespaceTurns
	running   *semaphore.Weighted
	// Each of these has an element while a worker judges a whole folder, or searches its history. Only one does either
	// at a time, so that a new commit does not wait behind a thousand of them.
	firstScan, search chan struct{}

	// end ends the present turn. It belongs to whoever has that.
	end func()
	// started is nil between turns. stoppedUntil is nil unless a turn has taken stuckAfter.
	started, stoppedUntil atomic.Pointer[time.Time]
}

func (n *namespaceTurns) forChecks() *checkTurns {
	return &checkTurns{
		namespace: n, running: semaphore.NewWeighted(1),
		firstScan: make(chan struct{}, 1), search: make(chan struct{}, 1),
	}
}

// run waits for a turn, and calls work in it. Work that may take long must call pause often.
func (c *checkTurns) run(ctx context.Context, work func() error) error {
	if err := c.take(ctx); err != nil {
		return err
	}
	defer c.release()
	return work()
}

// pause lets the others that wait go first, if the caller's turn is over. The caller has a turn again afterwards, even
// if there is an error.
func (c *checkTurns) pause(ctx context.Context) error {
	if ctx.Err() == nil && time.Since(*c.started.Load()) >= turnLength {
		c.release()
		_ = c.take(context.WithoutCancel(ctx))
	}
	return ctx.Err()
}

func (c *checkTurns) take(ctx context.Context) error {
	if err := c.running.Acquire(ctx, 1); err != nil {
		return err
	}
	end, err := c.namespace.take(ctx)
	if err != nil {
		c.running.Release(1)
		return err
	}
	c.end = end
	c.started.Store(new(time.Now()))
	return nil
}

func (c *checkTurns) release() {
	if isStuck(c.started.Load()) {
		c.stoppedUntil.Store(new(time.Now().Add(stuckPause)))
	}
	c.started.Store(nil)
	c.end()
	c.running.Release(1)
}

func isStuck(since *time.Time) bool { return since != nil && time.Since(*since) >= stuckAfter }

// problem is zero unless the checks must not run now. Their last results would otherwise stand, however old.
func (c *checkTurns) problem() status.Finding {
	isRunning := isStuck(c.started.Load())
	until := c.stoppedUntil.Load()
	switch {
	case isRunning || until != nil && time.Now().Before(*until):
		return status.Stalled(fleetapi.CheckStuckReason, "the checks are stopped, because one object, Kustomize build "+
			"or policy has taken more than a minute; make the policies cheaper, or select other targets")
	case isStuck(c.namespace.blockedSince.Load()):
		return status.Stalled(fleetapi.CheckStuckReason, "the checks cannot run, because %d others in this namespace "+
			"are stuck; correct those, and restart the hub if they do not end", maxOverruns+1)
	}
	return status.Finding{}
}
