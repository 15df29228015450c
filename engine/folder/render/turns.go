package render

import (
	"context"

	"github.com/backflow-hub/backflow/engine/internal/semaphore"
)

// A build is small, medium or large by its estimate. A small one takes up to about half a second.
const (
	maxSmallWork  Work = 500_000
	maxMediumWork Work = 5_000_000
)

// Turns limits how many builds run at once. Go shares the cores equally among goroutines, so each further build slows
// down everything else in the process. Each size has its own limit, so that a small build never waits for a large one.
// It is safe for concurrent use. A nil Turns limits nothing.
type Turns struct{ small, medium, large semaphore.Semaphore }

// NewTurns lets so many builds of each size run at once.
func NewTurns(builds int) *Turns {
	return &Turns{small: semaphore.New(builds), medium: semaphore.New(builds), large: semaphore.New(builds)}
}

// Run waits until a build with that estimate may start, and returns the result of run.
func (t *Turns) Run(work Work, run func() *Build) (build *Build) {
	if t == nil {
		return run()
	}
	// A build cannot be interrupted, so neither can the wait for one, and this returns no error.
	_ = t.slotsFor(work).Do(context.Background(), func() error {
		build = run()
		return nil
	})
	return build
}

func (t *Turns) slotsFor(work Work) semaphore.Semaphore {
	switch {
	case work <= maxSmallWork:
		return t.small
	case work <= maxMediumWork:
		return t.medium
	}
	return t.large
}
