package policycheck

import (
	"context"
	"time"

	"golang.org/x/sync/singleflight"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/backflow-hub/backflow/internal/policy/scan"
)

const (
	// searchLength is how long a worker searches the history before it looks for new commits again.
	searchLength = time.Second
	// originWait is how long the sinks' messages wait for a search, so that they can name commits and authors.
	originWait = time.Minute
)

// originSearch is a worker's search for the commits that brought its findings in.
type originSearch struct {
	// since is when the search began, and is zero if none is under way.
	since time.Time
	// deepened is nil unless the search waits for earlier commits. isDeepest is true if the last wait brought them all.
	deepened  <-chan singleflight.Result
	isDeepest bool
	retries   retries
}

func (s *originSearch) start(now time.Time) {
	if s.since.IsZero() {
		s.since = now
	}
}

func (s *originSearch) isDue(now time.Time) bool {
	return !s.since.IsZero() && s.deepened == nil && !now.Before(s.retries.next)
}

// holdsMessagesUntil is in the past unless the sinks should wait.
func (s *originSearch) holdsMessagesUntil() time.Time { return s.since.Add(originWait) }

func (s *originSearch) finishDeepening(more bool, err error, now time.Time) {
	s.deepened, s.isDeepest = nil, !more && err == nil
	s.retries.record(err, now)
}

// searchOrigins goes on with the search for a while.
func (w *worker) searchOrigins(ctx context.Context) {
	s := &w.judging.origins
	var progress scan.Progress
	err := w.checks.turns.run(ctx, func() error {
		clone, release, err := w.branch.Clone()
		if err != nil {
			return err
		}
		defer release()
		progress, err = w.judging.folder.Blame(ctx, clone, searchLength)
		return err
	})
	switch {
	case err != nil:
		if ctx.Err() == nil && s.retries.failures == 0 {
			log.FromContext(ctx).Error(err, "cannot find the commits that brought findings in",
				"gitTarget", w.target.name)
		}
		s.retries.record(err, time.Now())
	case progress == scan.NeedsHistory && !s.isDeepest:
		s.deepened = w.branch.deepen()
	case progress != scan.Unfinished:
		*s = originSearch{}
	}
}
