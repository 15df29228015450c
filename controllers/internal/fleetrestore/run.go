package fleetrestore

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/backflow-hub/backflow/controllers/internal/shared/job"
	"github.com/backflow-hub/backflow/internal/standby"
)

// run is a sync or a rehearsal that is under way, or has an outcome that was not collected.
type run struct {
	job *job.Job[outcome]
	// stop ends the work, but not the job, which must still store what was written.
	stop              func()
	trigger           trigger
	mayWrite, isWhole bool
	// base is the snapshot that the cluster had before, or nil. Due is when the next comparison was due then.
	base *standby.Snapshot
	due  time.Time

	// isDecided is set by whichever comes first: abandon, or the end of the work.
	isDecided atomic.Bool
	// release frees the cluster for another run.
	release func()
}

// abandon ends a run that cannot write, without waiting for it. It stores nothing then. It reports false if the run
// has ended already.
func (r *run) abandon() bool {
	if r.isDecided.Swap(true) {
		return false
	}
	r.stop()
	r.release()
	return true
}

// outcome is how a run ended.
type outcome struct {
	standby.Result
	// commit is set only for a rehearsal, which has no record.
	commit     string
	rehearsed  bool
	wasStopped bool
}

// isUnreachable reports whether the run failed only because the cluster did not answer.
func (o outcome) isUnreachable() bool {
	return len(o.Failures) > 0 && !slices.ContainsFunc(o.Failures, func(err error) bool {
		return !standby.IsUnreachable(err)
	})
}

// stopsRollout reports whether the folder may be at fault. A cluster that went away before anything was written costs
// only itself.
func (o outcome) stopsRollout() bool { return len(o.Failures) > 0 && (o.Started || !o.isUnreachable()) }

// needsRetry reports whether the next run should come before the interval is over.
func (o outcome) needsRetry() bool {
	if o.rehearsed {
		return o.isUnreachable()
	}
	return len(o.Failures) > 0 || o.PruneErr != nil
}

// sync applies a snapshot, and stores the record that results.
func (r *run) sync(
	ctx context.Context, records *store, request standby.Request, last record, settingsHash string,
) outcome {
	request.Inventory, request.IsProven = last.Inventory, last.Settings == settingsHash
	request.Save = func(ctx context.Context, inventory standby.Inventory) error {
		intended := last
		intended.Inventory = inventory
		return records.save(ctx, intended)
	}
	result := outcome{Result: standby.Sync(ctx, request), wasStopped: ctx.Err() != nil}
	if r.isDecided.Swap(true) {
		return result
	}
	defer r.release()
	next := last
	next.Inventory = result.Inventory
	switch {
	case result.wasStopped, result.NeedsWrite:
	case result.stopsRollout():
		next.Failed = true
	case len(result.Failures) == 0:
		if next.Folder != request.Snapshot.Version {
			next.Commit = request.Snapshot.Commit.String()
		}
		next.Folder, next.Settings, next.Failed = request.Snapshot.Version, settingsHash, false
	}
	if err := records.save(context.WithoutCancel(ctx), next); err != nil {
		result.Failures = append(result.Failures, err)
	}
	return result
}

func rehearse(ctx context.Context, request standby.Request) outcome {
	result := standby.Rehearse(ctx, request.Cluster, request.Snapshot, request.Settings)
	return outcome{
		Result: result, commit: request.Snapshot.Commit.String(), rehearsed: true, wasStopped: ctx.Err() != nil,
	}
}
