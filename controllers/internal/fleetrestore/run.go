package fleetrestore

import (
	"context"
	"slices"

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

// syncCluster applies a snapshot, and stores the record that results.
func syncCluster(ctx context.Context, records *store, request standby.Request, r record, settingsHash string) outcome {
	request.Inventory, request.IsProven = r.Inventory, r.Settings == settingsHash
	request.Save = func(ctx context.Context, inventory standby.Inventory) error {
		intended := r
		intended.Inventory = inventory
		return records.save(ctx, intended)
	}
	result := outcome{Result: standby.Sync(ctx, request), wasStopped: ctx.Err() != nil}
	next := r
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
