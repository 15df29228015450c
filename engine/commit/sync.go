package commit

import (
	"context"
	"errors"
	"fmt"

	"github.com/backflow-hub/backflow/engine/commit/internal/bisect"
	"github.com/backflow-hub/backflow/engine/remote"
)

const (
	// maxRaces is how many lost races in a row are retried with no pause.
	maxRaces = 8
	// maxUnacknowledged is how many failed pushes are looked for on the branch.
	maxUnacknowledged = 4
)

var errTargetClosed = errors.New("a target was closed")

// syncer gets a writer's queue onto the remote. It belongs to the writer's goroutine, and its methods are called
// without the lock.
type syncer struct {
	writer   *Writer
	schedule schedule
	// needsFetch is true if the next attempt has to read the branch before it plans.
	needsFetch bool
	// unacknowledged are the latest pushes that failed, oldest first. Any of them may have landed all the same.
	unacknowledged []*plan
	// bisection looks for the object that the remote refuses.
	bisection bisect.Search[objectKey]
}

// sync plans the queue and pushes it, and does so again for as long as others get their commits in first.
func (s *syncer) sync(ctx context.Context) (pushed bool, err error) {
	w := s.writer
	settings := w.currentSettings()
	if settings.Remote == nil {
		s.needsFetch = true
		return false, settings.Unusable
	}
	fetched := false
	if s.needsFetch {
		if err := s.fetch(ctx, settings); err != nil {
			return false, err
		}
		fetched = true
	}

	for range maxRaces {
		p, err := w.plan(ctx, settings, s.bisection.Next())
		if err != nil {
			// Planning may read the history of a head that the remote no longer offers.
			s.needsFetch = true
			return false, err
		}
		result := s.push(ctx, settings, p)
		next := decideAfterPush(result, fetched)
		if next == fetchBranch {
			plannedOn := w.head
			if err := s.fetch(ctx, settings); err != nil {
				return false, err
			}
			fetched = true
			next = decideAfterFetch(result, plannedOn, w.head)
		}

		switch next {
		case acknowledgePlan:
			s.acknowledge(p)
			return result.hadCommits, nil
		case bisectRejection:
			return s.handleRejection(p, result.err)
		case reportFailure:
			w.failRequests(result.err)
			return false, result.err
		}
	}
	return false, fmt.Errorf("%w: others keep pushing to the branch first", remote.ErrTemporary)
}

// push sends a plan's commits, if it has any.
func (s *syncer) push(ctx context.Context, settings Settings, p *plan) pushResult {
	if p.pack.Empty() {
		return pushResult{}
	}
	w := s.writer
	err := settings.Remote.Push(ctx, w.branch, w.head, p.pack, func() error { return w.checkBeforePush(p) })
	p.pack = nil
	switch {
	case err == nil:
		w.options.countPush(resultSuccess)
		if w.options.Pushed != nil {
			w.options.Pushed(settings.Remote.Repository(), w.branch)
		}
	case errors.Is(err, errTargetClosed):
		// Nothing was sent.
	case errors.Is(err, remote.ErrMoved):
		w.options.countPush(resultConflict)
		s.addUnacknowledged(p)
	default:
		s.addUnacknowledged(p)
	}
	return pushResult{hadCommits: true, err: err}
}

func (s *syncer) addUnacknowledged(p *plan) {
	expired := max(0, len(s.unacknowledged)+1-maxUnacknowledged)
	s.unacknowledged = append(s.unacknowledged[expired:], p)
}

// checkBeforePush runs just before a plan is sent. Compare-and-swap alone is no fence: a process that wakes from a
// pause would lose the swap, fetch, and then win with stale changes.
func (w *Writer) checkBeforePush(p *plan) error {
	if err := w.options.checkFence(); err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for t := range p.targets {
		if t.closed {
			return errTargetClosed
		}
	}
	return nil
}

// failRequests ends the requests in the queue if err will last until a person acts. Their changes stay queued.
func (w *Writer) failRequests(err error) {
	if !isRefusal(err) {
		return
	}
	outcome := Outcome{State: Failed, Err: errors.Join(err, errors.New("the changes stay queued"))}
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, b := range w.queue.batches {
		b.finishRequests(outcome)
	}
}
