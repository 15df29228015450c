package engine

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// Flush gets a cluster's changes so far onto the remote, and stores its checkpoints.
// Its mirrors go on: what comes later is for whoever resumes from those checkpoints.
func (e *Engine) Flush(ctx context.Context, name string) error {
	c := e.cluster(name)
	if c == nil {
		return nil
	}
	mirrors := c.all()
	marks := make([]chan uint64, len(mirrors))
	for i, m := range mirrors {
		marks[i] = make(chan uint64, 1)
		m.line.After(func() { marks[i] <- m.target.Flush() })
	}
	for i, m := range mirrors {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case mark := <-marks[i]:
			reached := func(context.Context) (bool, error) { return m.target.Reached(mark), nil }
			if err := wait.PollUntilContextCancel(ctx, 20*time.Millisecond, true, reached); err != nil {
				return err
			}
		}
	}
	if err := c.checkpoint(ctx, true); err != nil {
		return fmt.Errorf("storing the checkpoint: %w", err)
	}
	return nil
}

// Drop stops a cluster's mirrors and forgets all about it, so that it comes back from its stored checkpoints.
func (e *Engine) Drop(name string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if c := e.clusters[name]; c != nil {
		delete(e.clusters, name)
		for _, m := range c.all() {
			e.remove(m.key)
		}
	}
}
