package view

import (
	"context"
	"errors"
	"fmt"

	"github.com/backflow-hub/backflow/internal/clonecache"
	"github.com/backflow-hub/backflow/internal/index"
)

// readProgress comes before the query that it describes. The other way round, a list that was read while the index
// filled could pass for complete.
func (a Access) readProgress(ctx context.Context) (Progress, error) {
	statuses, err := a.readStatuses(ctx)
	if err != nil {
		return Progress{}, err
	}
	return a.newProgress(statuses), nil
}

func (a Access) readStatuses(ctx context.Context) ([]index.Status, error) {
	if a.Empty() {
		return nil, nil
	}
	folders := make([]index.Folder, len(a.Sources))
	for i, source := range a.Sources {
		folders[i] = source.Folder
	}
	return a.Index.Status(ctx, folders...)
}

// WaitUntilIndexed returns once the index has every commit that the sources' branches have, or cannot go on.
func WaitUntilIndexed(ctx context.Context, access Access) error {
	return access.waitForIndex(ctx, true)
}

// WaitUntilCurrent is WaitUntilIndexed for only the newest commits.
func WaitUntilCurrent(ctx context.Context, access Access) error {
	return access.waitForIndex(ctx, false)
}

func (a Access) waitForIndex(ctx context.Context, whole bool) error {
	for i := 0; i < len(a.Sources); {
		changed := a.Index.Changed()
		done, err := a.isIndexed(ctx, a.Sources[i], whole)
		if err != nil {
			return err
		}
		if done {
			i++
			continue
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

func (a Access) isIndexed(ctx context.Context, source Source, whole bool) (bool, error) {
	clone, release, err := source.Branch.Clone()
	if errors.Is(err, clonecache.ErrNoBranch) {
		return true, nil
	}
	if err != nil {
		return false, err
	}
	defer release()
	statuses, err := a.Index.Status(ctx, source.Folder)
	if err != nil {
		return false, err
	}
	status := statuses[0]
	if status.Err != nil {
		return false, fmt.Errorf("reading the history: %w", status.Err)
	}
	return status.Tip == clone.Tip && (!whole || !status.Filling), nil
}
