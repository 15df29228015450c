package index

import (
	"cmp"
	"context"
	"slices"

	"github.com/backflow-hub/backflow/engine/git"
)

// fill adds one batch of older commits. The folders that have the fewest go first, and no further than the next ones
// have got. So folders that were added at different times soon share one walk.
func (s *step) fill(ctx context.Context, filling []*folderRow, interrupt <-chan struct{}) error {
	least := slices.MinFunc(filling, func(a, b *folderRow) int { return cmp.Compare(a.Commits, b.Commits) })
	limit := maxBatchCommits
	var rows []*folderRow
	for _, f := range filling {
		if slices.Equal(f.Pending, least.Pending) {
			rows = append(rows, f)
		} else if f.Commits > least.Commits {
			limit = min(limit, f.Commits-least.Commits)
		}
	}
	steps, err := s.walker.Steps(ctx, s.clone, convertHashes[git.Hash](least.Pending), limit)
	if err != nil {
		return err
	}
	b, err := s.readBatch(ctx, rows, steps, s.deepest, interrupt)
	if err != nil {
		return err
	}
	pending := convertHashes[storedHash](steps[len(b.commits)-1].Pending)
	_, err = s.store(ctx, rows, b, func(p *progress) { p.Pending, p.Commits = pending, p.Commits+len(b.commits) })
	return err
}
