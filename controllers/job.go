package controllers

import (
	"context"
	"sync/atomic"
	"time"
)

// job is work that waits on a stranger, away from a reconciler's workers. A nil one has no result.
type job[T any] struct {
	value atomic.Pointer[T]
	stop  func()
}

func startJob[T any](ctx context.Context, done func(), work func(context.Context) T) *job[T] {
	ctx, stop := context.WithCancel(ctx)
	j := &job[T]{stop: stop}
	go func() {
		defer stop()
		if result := work(ctx); ctx.Err() == nil {
			j.value.Store(&result)
			done()
		}
	}()
	return j
}

// result is nil until the work is done.
func (j *job[T]) result() *T {
	if j == nil {
		return nil
	}
	return j.value.Load()
}

func (j *job[T]) cancel() {
	if j != nil {
		j.stop()
	}
}

// backoff is the pause after a number of failures in a row.
func backoff(failures int) time.Duration {
	return min(time.Second<<min(failures-1, 9), 5*time.Minute)
}
