package commit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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
		p, err := w.plan(s, w.search.next())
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
			} else if errors.Is(err, remote.ErrRejected) && w.searchOn(p, err) {
				// The remote's last answer stands until it has taken something.
				return true, w.lastRejection()
			} else {
				w.failRequests(err)
			}
			return false, err
		}
	}
	return false, fmt.Errorf("%w: others keep pushing to the branch first", remote.ErrTemporary)
}

// searchOn takes account of a rejected plan, and reports whether the next push will be another one.
func (w *Writer) searchOn(p *plan, err error) bool {
	r := rejection{trial: p.trial, err: err, at: time.Now(), commits: p.commits}
	first := p.firstCommit()
	for _, st := range p.steps {
		for _, c := range st.written {
			r.last = objectKey{st.target, st.idOf(c.object)}
			if st == first {
				r.objects = append(r.objects, r.last)
			}
		}
	}
	if first != nil && first.batch.retest && len(r.objects) == 1 {
		earlier, _ := first.target.records[r.objects[0].id].refusal()
		r.earlier = &earlier
	}
	switch w.search.rejected(r) {
	case branchClosed:
		w.waitWhole()
		return false
	case objectRefused:
		w.refuse(p, err)
	case configRefused:
		w.refuseConfig(first.target, err)
	}
	w.count("failure")
	return true
}

// lastRejection returns the error in the status, if that is a rejected push.
func (w *Writer) lastRejection() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if errors.Is(w.err, remote.ErrRejected) {
		return w.err
	}
	return nil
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
	w.search.accepted(p.trial, p.commits)
	done, now := map[*batch]bool{}, time.Now()
	for _, st := range p.steps {
		w.settleCommit(st, now)
		if p.partial() {
			st.origins[0].partCommit = cmp.Or(st.commit, st.origins[0].partCommit)
			continue
		}
		st.settleBatch(p.tip.Hash, now)
		for _, b := range st.origins {
			done[b] = true
		}
	}
	w.dequeue(func(b *batch) bool { return done[b] })
	for t, d := range p.drafts {
		if !p.partial() {
			w.settleDraft(d)
		}
		t.inspect()
	}
	if w.paused && len(p.steps) > 0 && w.backlog <= w.options.MaxBacklog {
		w.paused, w.floor = false, 0
		w.notifyAll()
	}
}

func (w *Writer) settleCommit(st *step, now time.Time) {
	if st.commit.IsZero() {
		return
	}
	status := &st.target.status
	status.Commit, status.PushedAt = st.commit, now
	status.Written.add(st.written)
	if st.batch.retest {
		st.target.refusals.retestPause = firstRetest
	}
	for _, c := range st.written {
		if w.options.Meter != nil && !c.since.IsZero() {
			w.options.Meter.Delivered(now.Sub(c.since))
		}
	}
}

// settleBatch takes account of a step that leaves the queue.
func (st *step) settleBatch(tip remote.Hash, now time.Time) {
	if status := &st.target.status; st.batch.snapshot != nil && len(st.batch.snapshot.Listed) > 0 && st.foreign == nil {
		status.Compared, status.Commit = now, cmp.Or(status.Commit, tip)
	}
	outcome := Outcome{State: AlreadyPresent}
	if commit := cmp.Or(st.commit, st.batch.partCommit); !commit.IsZero() {
		outcome = Outcome{State: Committed, Commit: commit}
	} else if st.err != nil {
		outcome = Outcome{State: Failed, Err: st.err}
	}
	for _, r := range st.batch.requests {
		r.settle(outcome)
	}
}

func (w *Writer) settleDraft(d *draft) {
	t := d.target
	objectsWent := false
	for id, r := range d.records {
		objectsWent = objectsWent || r.object == nil && r.failure == nil
		t.set(id, r)
	}
	if objectsWent {
		t.retryParents()
	}
	if d.slow {
		w.catchUp(t)
	}
	t.scheduleRetest()
}

// failRequests settles the requests in the queue of a remote that turns it down. Their changes stay queued.
func (w *Writer) failRequests(err error) {
	if !isRefusal(err) {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, b := range w.queue {
		for _, r := range b.requests {
			r.settle(Outcome{State: Failed, Err: errors.Join(err, errors.New("the changes stay queued"))})
		}
	}
}
