package engine

import (
	"context"

	"github.com/go-logr/logr"

	"github.com/backflow-hub/backflow/engine/commit"
)

type branchKey struct{ repository, branch string }

// branch is a writer, which runs for as long as a mirror uses it.
type branch struct {
	*commit.Writer
	settings *commit.Settings
	users    int
	stop     func()
}

func (e *Engine) acquireBranch(spec Spec) *branch {
	key := branchKey{spec.Repository, spec.Branch}
	b := e.branches[key]
	if b == nil {
		ctx, stop := context.WithCancel(logr.NewContext(e.ctx, e.options.Log.WithValues("branch", spec.Branch)))
		if e.options.Commit.Turns == nil {
			e.options.Commit.Turns = &commit.PushTurns{}
		}
		b = &branch{Writer: commit.NewWriter(spec.Branch, e.options.Commit), settings: spec.Settings, stop: stop}
		b.Configure(*spec.Settings)
		e.branches[key] = b
		e.writing.Go(func() { b.Run(ctx, e.drain) })
	}
	b.users++
	return b
}

func (e *Engine) releaseBranch(m *Mirror) {
	if m.branch.users--; m.branch.users == 0 {
		m.branch.stop()
		delete(e.branches, branchKey{m.place.Repository, m.place.Branch})
	}
}
