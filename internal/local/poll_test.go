package local

import (
	"errors"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/clonecache"
)

func TestWhenAGitHostIsAskedAgain(t *testing.T) {
	ended := time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)
	failed := attempt{}.next(ended, errors.New("refused"))
	for name, test := range map[string]struct {
		last    attempt
		watched bool
		want    time.Duration
	}{
		"while someone reads":     {attempt{ended: ended}, true, 5 * time.Second},
		"while nobody does":       {attempt{ended: ended}, false, time.Minute},
		"after a failure":         {failed, true, 10 * time.Second},
		"after many failures":     {attempt{ended: ended, failures: 100}, true, 5 * time.Minute},
		"after a success":         {failed.next(ended, nil), true, 5 * time.Second},
		"with no branch yet":      {failed.next(ended, clonecache.ErrNoBranch), true, 5 * time.Second},
		"when the host says when": {attempt{ended: ended, retryAt: ended.Add(time.Hour)}, true, time.Hour},
	} {
		allowsAfter := func(pause time.Duration) bool {
			now, watchedAt := ended.Add(pause), time.Time{}
			if test.watched {
				watchedAt = now
			}
			return test.last.allowsAnother(now, watchedAt)
		}
		g := NewWithT(t)
		g.Expect(allowsAfter(test.want-time.Millisecond)).To(BeFalse(), name)
		g.Expect(allowsAfter(test.want)).To(BeTrue(), name)
	}
}

func TestWhoWaitsForAnUpdate(t *testing.T) {
	now := time.Now()
	old := attempt{ended: now.Add(-50 * time.Second)}
	for name, test := range map[string]struct {
		poller *poller
		waits  bool
	}{
		"the first reader after a pause": {&poller{isRemote: true, last: old}, true},
		"one who keeps reading":          {&poller{isRemote: true, last: old, watchedAt: now}, false},
		"just after an update":           {&poller{isRemote: true, last: attempt{ended: now}}, false},
		"after a failure":                {&poller{isRemote: true, last: attempt{failures: 1}}, false},
		"with a local repository":        {&poller{last: old}, false},
	} {
		// No update comes, and there is no time to wait. The next reader is told the same.
		for range 2 {
			NewWithT(t).Expect(errors.Is(test.poller.watch(now), errCatchingUp)).To(Equal(test.waits), name)
		}
	}
}
