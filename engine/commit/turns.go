package commit

import (
	"context"
	"sync"
	"time"
)

// PushTurns keeps the writers of one repository to its minimum interval between pushes, whatever their branch or
// their credentials. They push in the order in which they asked. The zero value is ready to use.
type PushTurns struct {
	mu     sync.Mutex
	queues map[turnKey]*turnQueue
}

// turnKey has the interval, so that a long one of one tenant does not slow down another.
type turnKey struct {
	repository string
	interval   time.Duration
}

type turnQueue struct {
	// taken is full during a turn. Go serves a channel's senders in order.
	taken chan struct{}
	// users are the writers that wait for a turn or have one.
	users int
}

// await waits for a turn, and returns the function to call when the attempt is over: with the time of its last push,
// or zero if it sent none. It returns nil if ctx ends, or if either channel is ready first.
func (t *PushTurns) await(ctx context.Context, key turnKey, drain, reconfigured <-chan struct{}) func(time.Time) {
	queue := t.join(key)
	select {
	case queue.taken <- struct{}{}:
		// The turn ends even if the attempt hangs, which would otherwise stop every other branch.
		end := time.AfterFunc(key.interval, func() {
			<-queue.taken
			t.leave(key)
		})
		return func(pushedAt time.Time) {
			if end.Stop() {
				end.Reset(time.Until(pushedAt.Add(key.interval)))
			}
		}
	case <-ctx.Done():
	case <-drain:
	case <-reconfigured:
	}
	t.leave(key)
	return nil
}

func (t *PushTurns) join(key turnKey) *turnQueue {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.queues == nil {
		t.queues = map[turnKey]*turnQueue{}
	}
	if t.queues[key] == nil {
		t.queues[key] = &turnQueue{taken: make(chan struct{}, 1)}
	}
	t.queues[key].users++
	return t.queues[key]
}

func (t *PushTurns) leave(key turnKey) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.queues[key].users--; t.queues[key].users == 0 {
		delete(t.queues, key)
	}
}

// minInterval is zero while the repository cannot be used.
func (s Settings) minInterval() time.Duration {
	switch {
	case s.Remote == nil:
		return 0
	case s.MinInterval != nil:
		return *s.MinInterval
	}
	return s.Remote.DefaultMinInterval()
}

// attemptInTurn makes an attempt that keeps to the repository's minimum interval.
func (w *Writer) attemptInTurn(ctx context.Context, p *pace, s Settings, queued bool, drain <-chan struct{}) {
	if !queued {
		// This only fetches. What is queued meanwhile must wait for a turn.
		w.finish(ctx, p, time.Now(), 0, w.refresh(ctx, s))
		return
	}
	interval := s.minInterval()
	over := w.options.Turns.await(ctx, turnKey{s.Remote.Repository(), interval}, drain, w.reconfigured)
	if over == nil {
		return
	}
	before := s.Remote.LastPush(w.branch)
	w.attempt(ctx, p, false)
	pushedAt := s.Remote.LastPush(w.branch)
	if pushedAt.Equal(before) {
		over(time.Time{})
		return
	}
	over(pushedAt)
	// A slow attempt has outlasted its turn, and the branch still keeps its distance.
	p.notUntil(pushedAt.Add(interval))
}
