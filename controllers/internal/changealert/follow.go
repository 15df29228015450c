package changealert

import (
	"context"
	"errors"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/controllers/internal/shared/job"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/internal/clonecache"
)

// follow collects each branch's finished step, and starts its next one.
func (r *Reconciler) follow(ctx context.Context, alert *fleetapi.ChangeAlert, state *alertState, selected selection) {
	for id, branch := range state.branches {
		if finished := branch.step.Result(); finished != nil {
			r.collect(alert, state, id, *finished)
		}
		if branch.step != nil || time.Now().Before(branch.retryAt) {
			continue
		}
		if err := r.startStep(ctx, state, id, selected.sources[id]); err != nil {
			r.collect(alert, state, id, stepResult{err: err})
		}
	}
}

func (r *Reconciler) collect(alert *fleetapi.ChangeAlert, state *alertState, id branchID, finished stepResult) {
	now, branch := time.Now(), state.branches[id]
	if pause := branch.finishStep(finished, now); pause > 0 {
		state.enqueue(pause)
	}
	found := finished.found
	if found == nil {
		return
	}
	state.take(id, *found, now)
	if _, anyBehind := state.behind(id, found.to.commit); !anyBehind {
		state.noteUpToDate(id)
	}
	if found.rewritten {
		state.lastRewrite = status.Time(now)
		r.Events.Eventf(alert, nil, corev1.EventTypeWarning, fleetapi.BranchRewrittenReason, "Read", "%s",
			status.Text(found.notices[0]))
	}
}

// startStep starts nothing if every sink is at the branch's tip.
func (r *Reconciler) startStep(ctx context.Context, state *alertState, id branchID, from *source) error {
	branch := state.branches[id]
	enqueue := func() { state.enqueue(0) }
	if branch.branch == nil {
		if err := branch.open(ctx, r.Branches, from.key, enqueue); err != nil {
			return err
		}
	}
	copied := branch.branch
	if branch.needsFetch {
		branch.needsFetch = false
		branch.step = job.Start(ctx, enqueue, func(ctx context.Context) stepResult {
			return stepResult{wasFetch: true, err: ignoreMissing(copied.Update(ctx))}
		})
		return nil
	}

	// The clone is taken here, so that it has no commit of a target that the selection does not have yet.
	clone, release, err := copied.Clone()
	if ignoreMissing(err) != nil {
		return err
	}
	if err != nil {
		state.noteMissing(id, time.Now())
		state.noteUpToDate(id)
		return nil
	}
	at, anyBehind := state.behind(id, clone.Tip)
	if !anyBehind {
		release()
		state.noteUpToDate(id)
		return nil
	}
	next := search{
		source: from, from: at, joined: maps.Clone(branch.joined), deepest: branch.deepest,
		filter: state.filter, sensitive: r.Sensitive, uiURL: r.UIURL,
	}
	branch.step = job.Start(ctx, enqueue, func(ctx context.Context) stepResult {
		found, err := r.read(ctx, next, clone)
		release()
		switch {
		case err == nil:
			return stepResult{found: &found}
		case errors.Is(err, git.ErrShallow) && !next.deepest:
			more, err := copied.Deepen(ctx)
			return stepResult{deepest: !more && err == nil, err: err}
		}
		return stepResult{err: err}
	})
	return nil
}

// read waits until fewer than maxReads are under way.
func (r *Reconciler) read(ctx context.Context, next search, clone *git.Clone) (result, error) {
	select {
	case <-ctx.Done():
		return result{}, ctx.Err()
	case r.reads <- struct{}{}:
		defer func() { <-r.reads }()
		return next.run(ctx, clone, time.Now())
	}
}

// ignoreMissing returns nil for a branch that does not exist. A target's first push will make it.
func ignoreMissing(err error) error {
	if errors.Is(err, clonecache.ErrNoBranch) {
		return nil
	}
	return err
}
