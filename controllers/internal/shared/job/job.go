// Package job runs a reconciler's slow work in the background.
package job

import (
	"context"
	"sync/atomic"
	"time"
)

// Job is work that waits for the network, and so must not occupy the reconciler's worker.
// A nil job has no result, and can be cancelled.
type Job[T any] struct {
	value atomic.Pointer[T]
	stop  func()
}

// Start runs work in the background, and calls done once there is a result. A cancelled job gets none.
func Start[T any](ctx context.Context, done func(), work func(context.Context) T) *Job[T] {
	ctx, stop := context.WithCancel(ctx)
	started := &Job[T]{stop: stop}
	go func() {
		defer stop()
		result := work(ctx)
		if ctx.Err() == nil {
			started.value.Store(&result)
			done()
		}
	}()
	return started
}

// Result returns nil until the work is done.
func (j *Job[T]) Result() *T {
	if j == nil {
		return nil
	}
	return j.value.Load()
}

// Cancel ends the work's context, and does not wait.
func (j *Job[T]) Cancel() {
	if j != nil {
		j.stop()
	}
}

// Backoff returns the pause after a number of failed jobs in a row. It doubles from a second to five minutes.
func Backoff(failures int) time.Duration {
	doublings := min(failures-1, 9)
	return min(time.Second<<doublings, 5*time.Minute)
}

// Earliest returns the earlier of two times. A zero time means never.
func Earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
