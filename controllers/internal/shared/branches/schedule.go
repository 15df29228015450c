package branches

import (
	"time"

	"github.com/backflow-hub/backflow/controllers/internal/shared/job"
)

const (
	// The hub learns of its own pushes at once. Polls find those of people and of other hubs.
	idleInterval    = 30 * time.Second
	watchedInterval = 5 * time.Second
	// pollGap keeps the polls of all of a provider's branches to five a second.
	pollGap = 200 * time.Millisecond
	// watchLasts is longer than an open page takes to ask for its reader's access again.
	watchLasts = 30 * time.Second
	// leastGap joins the fetches that a burst of pushes asks for.
	leastGap   = 200 * time.Millisecond
	firstRetry = time.Second
	maxRetry   = time.Minute
)

// fetchResult is what the time of the next fetch depends on.
type fetchResult struct {
	// failures counts the fetches that have failed in a row.
	failures int
	took     time.Duration
	// hostsPause is how long the host has asked to be left alone. It may be negative.
	hostsPause time.Duration
	watched    bool
	// branches counts those of the provider that are in use.
	branches int
}

// delays say when the next fetch starts: at the earliest if one is asked for, and at the latest if none is.
type delays struct{ earliest, latest time.Duration }

func nextFetch(last fetchResult) delays {
	next := delays{earliest: max(leastGap-last.took, 0), latest: idleInterval}
	switch {
	case last.failures > 0:
		// A push or a new credential suggests that the failure has ended, and need not wait for the whole backoff.
		next = delays{earliest: firstRetry, latest: min(job.Backoff(last.failures), maxRetry)}
	case last.watched:
		next.latest = watchedInterval
	}
	next.latest = max(next.latest, time.Duration(last.branches)*pollGap)
	return delays{earliest: max(next.earliest, last.hostsPause), latest: max(next.latest, last.hostsPause)}
}
