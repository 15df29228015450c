package notify

import (
	"context"
	"time"

	"github.com/backflow-hub/backflow/controllers/internal/shared/job"
)

// maxStorageBackoff is short, because messages wait.
const maxStorageBackoff = 30 * time.Second

// storage is the state of a Notifier's requests to its Store. There is one at a time.
type storage struct {
	// running is nil unless a request is under way, or has a result that was not collected.
	running *job.Job[storageResult]
	// err is that of the last request, and failures counts those in a row that failed.
	err      error
	failures int
	retryAt  time.Time
}

type storageResult struct {
	// loaded is nil unless the request was a load that succeeded.
	loaded *ledger
	// unsaved are the pages that a save did not get to.
	unsaved []storedPage
	err     error
}

func (n *Notifier) collectStorage() {
	s := &n.storage
	finished := s.running.Result()
	if finished == nil {
		return
	}
	if finished.loaded != nil {
		n.ledger = finished.loaded
	}
	for _, unsaved := range finished.unsaved {
		n.ledger.pages.numbered(unsaved.Number).isChanged = true
	}
	if finished.err == nil {
		*s = storage{}
		return
	}
	s.running, s.err = nil, finished.err
	s.failures++
	s.retryAt = time.Now().Add(min(job.Backoff(s.failures), maxStorageBackoff))
}

// isStored reports whether a restart would find all that the sinks have been told.
func (n *Notifier) isStored() bool {
	return n.ledger != nil && n.storage.running == nil && !n.ledger.pages.anyChanged()
}

// startStorage loads the ledger, or saves what has changed in it. It returns when to try again, if that must wait.
func (n *Notifier) startStorage(ctx context.Context) time.Time {
	store, check := n.options.Store, n.check
	switch {
	case n.storage.running != nil || n.isStored():
	case time.Now().Before(n.storage.retryAt):
		return n.storage.retryAt
	case n.ledger == nil:
		n.storage.running = job.Start(ctx, n.enqueue, func(ctx context.Context) storageResult {
			stored, err := store.load(ctx, check)
			if err != nil {
				return storageResult{err: err}
			}
			return storageResult{loaded: newLedger(stored)}
		})
	default:
		changed := n.ledger.pages.takeChanged()
		n.storage.running = job.Start(ctx, n.enqueue, func(ctx context.Context) storageResult {
			for i, page := range changed {
				if err := store.save(ctx, check, page); err != nil {
					return storageResult{unsaved: changed[i:], err: err}
				}
			}
			return storageResult{}
		})
	}
	return time.Time{}
}
