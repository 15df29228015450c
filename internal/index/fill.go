package index

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/backflow-hub/backflow/engine/git"
)

// maxFillTime is how long filling goes on before the follower looks for other work, such as a new folder.
const maxFillTime = 500 * time.Millisecond

// fill adds older commits for a while. It writes each batch while it reads the next.
func (s *step) fill(ctx context.Context, filling []*folderRow, interrupt <-chan struct{}) error {
	rows, room := leastFilled(filling)
	pending := convertHashes[git.Hash](rows[0].Pending)
	var writing errgroup.Group
	// current has the rows as the last write left them. Only the writes use it.
	current := rows
	for deadline := time.Now().Add(maxFillTime); ; {
		var b batch
		steps, err := s.walker.Steps(ctx, s.clone, pending, min(room, maxBatchCommits))
		if err == nil {
			b, err = s.readBatch(ctx, batchRequest{
				rows: rows, steps: steps, readers: s.readers.forFilling(), deepest: s.deepest, interrupt: interrupt,
			})
		}
		if err := cmp.Or(writing.Wait(), err); err != nil {
			return err
		}
		pending, room = steps[len(b.commits)-1].Pending, room-len(b.commits)
		reached := convertHashes[storedHash](pending)
		writing.Go(func() (err error) {
			current, err = s.store(ctx, current, b, func(p *progress) {
				p.Pending, p.Commits = reached, p.Commits+len(b.commits)
			})
			return err
		})
		if len(pending) == 0 || room == 0 || isClosed(interrupt) || time.Now().After(deadline) {
			return writing.Wait()
		}
	}
}

// leastFilled returns the folders to go on with, and how many commits the next ones are ahead of them. By stopping
// there, folders that were added at different times soon share one walk.
func leastFilled(filling []*folderRow) (rows []*folderRow, behind int) {
	least := slices.MinFunc(filling, func(a, b *folderRow) int { return cmp.Compare(a.Commits, b.Commits) })
	behind = math.MaxInt
	for _, f := range filling {
		if slices.Equal(f.Pending, least.Pending) {
			rows = append(rows, f)
		} else if f.Commits > least.Commits {
			behind = min(behind, f.Commits-least.Commits)
		}
	}
	return rows, behind
}

func isClosed(channel <-chan struct{}) bool {
	select {
	case <-channel:
		return true
	default:
		return false
	}
}
