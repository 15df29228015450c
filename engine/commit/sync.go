package commit

import (
	"context"
	"errors"
	"time"

	"github.com/backflow-hub/backflow/engine/remote"
)

// maxRaces is how many lost races in a row are retried with no pause.
const maxRaces = 8

// sync gets the queue, as it stands, onto the remote.
func (w *Writer) sync(ctx context.Context) (pushed bool, err error) {
	w.mu.Lock()
	s := w.settings
	w.mu.Unlock()
	if s.Remote == nil {
		w.stale = true
		return false, s.Unusable
	}
	fresh := w.stale
	if w.stale {
		if err := w.refresh(ctx, s); err != nil {
			return false, err
		}
	}
	for range maxRaces {
		p, err := w.plan(s)
		if err != nil {
			return false, err
		}
		if !p.pack.Empty() {
			switch err = s.Remote.Push(ctx, w.branch, w.head, p.pack, func() error { return w.mayPush(p) }); {
			case err == nil:
				w.count("success")
				w.settle(p)
				return true, nil
			case errors.Is(err, errTargetClosed):
				continue
			case errors.Is(err, remote.ErrMoved):
				w.count("conflict")
			}
			p.pack = nil
			w.doubts = append(w.doubts[max(0, len(w.doubts)-3):], p)
		} else if fresh {
			w.settle(p)
			return false, nil
		}
		// Also a plan with no commit holds only if the remote is where we thought.
		base := w.head
		if refreshErr := w.refresh(ctx, s); refreshErr != nil {
			return false, refreshErr
		}
		if fresh = true; w.head.Hash == base.Hash && w.head.Exists == base.Exists {
			if err == nil {
				w.settle(p)
			} else {
				w.failRequests(p, err)
			}
			return false, err
		}
	}
	return false, errors.New("others keep pushing to the branch first")
}

var errTargetClosed = errors.New("a target was closed")

// mayPush is the last check before a plan is sent. Compare-and-swap alone is no
// fence: a process that wakes from a pause would lose it, fetch, and win with stale changes.
func (w *Writer) mayPush(p *plan) error {
	if w.options.Fence != nil {
		if err := w.options.Fence(); err != nil {
			return err
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for t := range p.drafts {
		if t.closed {
			return errTargetClosed
		}
	}
	return nil
}

// settle takes account of a plan that the remote holds.
func (w *Writer) settle(p *plan) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if p.tip.Hash != w.head.Hash {
		w.head, w.doubts = remote.Head{Commit: p.tip, Exists: true}, nil
	}
	done, now := map[*batch]bool{}, time.Now()
	for _, st := range p.steps {
		done[st.origin] = true
		outcome, status := Outcome{State: AlreadyPresent}, &st.target.status
		if !st.commit.IsZero() {
			outcome = Outcome{State: Committed, Commit: st.commit}
			status.Commit, status.PushedAt = st.commit, now
			status.Written.add(st.written)
		} else if st.err != nil {
			outcome = Outcome{State: Failed, Err: st.err}
		}
		if st.batch.snapshot != nil && len(st.batch.snapshot.Listed) > 0 {
			if status.Compared = now; status.Commit.IsZero() {
				status.Commit = p.tip.Hash
			}
		}
		for _, c := range st.written {
			if w.options.Meter != nil && !c.since.IsZero() {
				w.options.Meter.Delivered(now.Sub(c.since))
			}
		}
		for _, r := range st.batch.requests {
			r.settle(outcome)
		}
	}
	w.dequeue(func(b *batch) bool { return done[b] })
	for t, d := range p.drafts {
		for id, r := range d.records {
			t.set(id, r)
		}
		t.inspect()
	}
	if w.paused && len(p.steps) > 0 && w.backlog <= w.options.MaxBacklog {
		w.paused, w.floor = false, 0
		w.notifyAll()
	}
}

// failRequests settles the requests of a plan that the remote turned down. Their
// changes stay queued.
func (w *Writer) failRequests(p *plan, err error) {
	if !isRefusal(err) {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, st := range p.steps {
		for _, r := range st.batch.requests {
			r.settle(Outcome{State: Failed, Err: errors.Join(err, errors.New("the changes stay queued"))})
		}
	}
}
