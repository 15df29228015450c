package index

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/backflow-hub/backflow/engine/git"
)

// store writes a batch to some folders, lets advance say how far they are now, and returns their new rows.
func (s *step) store(ctx context.Context, rows []*folderRow, b batch, advance func(*progress)) ([]*folderRow, error) {
	var updated []*folderRow
	err := s.index.write(ctx, func(w *writer) error {
		updated = nil
		byPath := map[string]*folderRow{}
		for _, f := range rows {
			if err := w.check(f); err != nil {
				return err
			}
			row := *f
			row.version = w.version
			updated, byPath[f.Path] = append(updated, &row), &row
		}
		id := w.reserve(b.changes(), b.arriving)
		for _, c := range b.commits {
			for _, path := range slices.Sorted(maps.Keys(c.records)) {
				r := c.records[path]
				r.merged = b.merged
				if w.addCommit(byPath[path].id, id, r) {
					byPath[path].Changes += len(r.changes)
				}
				id += int32(len(r.changes))
			}
			c.noteProblems(byPath)
		}
		for _, f := range updated {
			advance(&f.progress)
			w.setProgress(f, f.progress)
		}
		return nil
	})
	return updated, err
}

func (b batch) changes() (count int) {
	for _, c := range b.commits {
		for _, r := range c.records {
			count += len(r.changes)
		}
	}
	return count
}

func (c readCommit) noteProblems(byPath map[string]*folderRow) {
	for path, problems := range c.problems {
		for _, problem := range problems {
			byPath[path].addProblem(c.hash, problem)
		}
	}
	if c.err == nil {
		return
	}
	for _, f := range byPath {
		if !errors.Is(c.err, git.ErrShallow) {
			f.addProblem(c.hash, c.err)
		} else if !slices.Contains(f.Edge, storedHash(c.hash)) {
			f.Edge = append(slices.Clip(f.Edge), storedHash(c.hash))
		}
	}
}
