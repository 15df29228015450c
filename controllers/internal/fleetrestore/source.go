package fleetrestore

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/fluxcd/pkg/apis/meta"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/controllers/internal/shared/branches"
	"github.com/backflow-hub/backflow/controllers/internal/shared/job"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/internal/clonecache"
	"github.com/backflow-hub/backflow/internal/standby"
)

// source is what a FleetRestore keeps of one branch.
type source struct {
	branch       *branches.Branch
	stopWatching func()
	// changed is true if the branch may have changed since the last read began.
	changed atomic.Bool
	// needsFetch is true if the next read must fetch first. wasFetched is false while the hub's copy may be one from
	// before a restart, which would take the clusters back.
	needsFetch, wasFetched bool
	// isFetching is true from the start of such a fetch to the end of the read after it.
	isFetching bool

	// reader belongs to the job reading while there is one.
	reader  *branchReader
	reading *job.Job[branchRead]
	// last is the result of the last read, and failures counts those in a row that failed.
	last     branchRead
	failures int
	nextRead time.Time
}

func openSource(ctx context.Context, set *branches.Set, key branches.Key, enqueue func()) (*source, error) {
	branch, err := set.Open(key)
	if err != nil {
		return nil, err
	}
	s := &source{branch: branch, needsFetch: true, reader: &branchReader{}}
	ctx, s.stopWatching = context.WithCancel(ctx)
	branch.OnChange(ctx, func() {
		s.changed.Store(true)
		enqueue()
	})
	return s, nil
}

func (s *source) close() {
	s.reading.Cancel()
	s.stopWatching()
	s.branch.Close()
}

// collect takes the result of a read that has ended, and returns its corrections.
func (s *source) collect(now time.Time) []standby.Correction {
	finished := s.reading.Result()
	if finished == nil {
		return nil
	}
	s.reading = nil
	if finished.wasFetch {
		s.wasFetched = s.wasFetched || finished.err == nil
		s.changed.Store(true)
		return nil
	}
	s.last, s.nextRead, s.isFetching = *finished, finished.nextDue, false
	if finished.err == nil {
		s.failures = 0
	} else {
		s.failures++
		s.nextRead = now.Add(job.Backoff(s.failures))
	}
	return finished.corrections
}

// start starts a fetch or a read, if one is due.
func (s *source) start(ctx context.Context, paths []string, delay standby.Delay, enqueue func(), now time.Time) {
	// This has the branch polled more often, for the pushes that the hub does not make itself.
	s.branch.Watch()
	s.wasFetched = s.wasFetched || !s.needsFetch && s.reading == nil && s.branch.Err() == nil
	branch, reader := s.branch, s.reader
	slices.Sort(paths)
	paths = slices.Compact(paths)
	isDue := !s.nextRead.IsZero() && !now.Before(s.nextRead)
	switch {
	case s.reading != nil:
	case s.needsFetch:
		s.needsFetch, s.isFetching = false, true
		s.reading = job.Start(ctx, enqueue, func(ctx context.Context) branchRead {
			return branchRead{wasFetch: true, err: branch.Update(ctx)}
		})
	case s.wasFetched && (s.changed.Swap(false) || isDue || !slices.Equal(paths, s.last.paths)):
		s.nextRead = time.Time{}
		s.reading = job.Start(ctx, enqueue, func(ctx context.Context) branchRead {
			return reader.read(ctx, branch, paths, delay)
		})
	}
}

// awaitsFetch reports whether the snapshots are from before a fetch that was asked for.
func (s *source) awaitsFetch() bool { return s.needsFetch || s.isFetching }

// snapshot returns a folder as it is due, or else why there is none to apply.
func (s *source) snapshot(folder location) (*standby.Snapshot, *status.Finding) {
	snapshot := s.last.snapshots[folder.path]
	switch {
	case errors.Is(s.branch.Err(), clonecache.ErrNoBranch):
		return nil, new(status.Stalled(fleetapi.FolderUnusableReason,
			"the repository has no branch %s; push it, or correct spec.source", folder.branch))
	case !s.wasFetched && s.outage() != nil:
		return nil, s.outage()
	case s.last.err != nil:
		return nil, new(status.Retrying(fleetapi.SourceUnavailableReason,
			"cannot read the branch %s: %v", folder.branch, s.last.err))
	case !slices.Contains(s.last.paths, folder.path):
		return nil, new(status.Pending(meta.ProgressingReason, "the branch %s is being read", folder.branch))
	case s.last.coming[folder.path]:
		return nil, new(status.Pending(fleetapi.WaitingForDelayReason,
			"no commit with the folder %s is as old as spec.delay yet", folder.path))
	case snapshot == nil:
		return nil, new(status.Stalled(fleetapi.FolderUnusableReason,
			"the branch %s has no folder %s; push it, or correct spec.source", folder.branch, folder.path))
	case snapshot.Err != nil:
		return nil, new(status.Stalled(fleetapi.FolderUnusableReason, "%v; nothing is written or pruned", snapshot.Err))
	}
	return snapshot, nil
}

// outage says why the branch cannot be fetched, or is nil.
func (s *source) outage() *status.Finding {
	err := s.branch.Err()
	if err == nil || errors.Is(err, clonecache.ErrNotFetched) || errors.Is(err, branches.ErrNotLoaded) {
		return nil
	}
	return new(status.Retrying(fleetapi.SourceUnavailableReason, "cannot fetch the branch: %v", err))
}

// closeUnused closes the sources whose key is not in a map.
func closeUnused(sources map[branches.Key]*source, used map[branches.Key][]string) {
	maps.DeleteFunc(sources, func(key branches.Key, s *source) bool {
		if used[key] == nil {
			s.close()
		}
		return used[key] == nil
	})
}
