package index

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/history"
)

// maxFollowed is the most new commits to add. They go in oldest first, so with more it is better to fill anew.
const maxFollowed = 20_000

// follow adds the commits that are new to some folders of one tip.
func (s *step) follow(ctx context.Context, rows []*folderRow) error {
	commits, err := s.newCommits(rows[0].progress)
	if errors.Is(err, history.ErrRewritten) {
		return s.startOver(ctx, rows)
	}
	if err != nil {
		return err
	}
	// Without a merge, each commit is a tip to go on from.
	merged := slices.ContainsFunc(commits, func(c *git.Revision) bool { return len(c.Parents) > 1 })
	var steps []history.Step
	for _, commit := range slices.Backward(commits) {
		steps = append(steps, history.Step{Hash: commit.Hash, Commit: commit})
	}
	uncounted := 0
	for len(steps) > 0 {
		b, err := s.readBatch(ctx, batchRequest{
			rows: rows, steps: steps[:min(len(steps), maxBatchCommits)],
			readers: []*history.Reader{s.readers.forFollowing()},
			// New commits do not wait for a fetch that fails.
			deepest: s.deepest || s.stuck,
		})
		if err != nil {
			return err
		}
		last := steps[len(b.commits)-1].Commit
		steps, uncounted = steps[len(b.commits):], uncounted+len(b.commits)
		b.arriving, b.merged = true, merged
		slices.Reverse(b.commits)
		isTip := !merged || len(steps) == 0
		rows, err = s.store(ctx, rows, b, func(p *progress) {
			p.NextTip = storedHash(s.clone.Tip)
			if isTip {
				p.Tip, p.TipTime, p.Commits = storedHash(last.Hash), last.Committed.Unix(), p.Commits+uncounted
				p.NextTip = storedHash{}
			}
		})
		if err != nil {
			return err
		}
		if isTip {
			uncounted = 0
		}
	}
	return nil
}

// prepareToFollow has the reader of new commits list the folders' files, so that the next commit need not wait.
func (f *Follower) prepareToFollow() {
	if f.readers.following != nil || len(f.readers.paths) == 0 {
		return
	}
	clone, release, err := f.branch.Clone()
	if err != nil {
		return
	}
	defer release()
	if tip, err := clone.Revision(clone.Tip); err == nil {
		f.readers.forFollowing().Prepare(clone, tip, f.readers.paths)
	}
}

func (s *step) newCommits(p progress) ([]*git.Revision, error) {
	if s.clone == nil {
		return nil, history.ErrRewritten
	}
	commits, err := history.CommitsAfter(s.clone, git.Hash(p.Tip), time.Unix(p.TipTime, 0), maxFollowed)
	if err != nil && (!errors.Is(err, git.ErrShallow) || s.deepest) {
		// Filling gets past a commit that cannot be read, and reports it.
		return nil, history.ErrRewritten
	}
	isNextTip := func(c *git.Revision) bool { return storedHash(c.Hash) == p.NextTip }
	if err == nil && p.NextTip != (storedHash{}) && !slices.ContainsFunc(commits, isNextTip) {
		// The folders have part of a merge that the branch has lost since.
		return nil, history.ErrRewritten
	}
	return commits, err
}

// startOver drops folders whose tip the branch no longer has. First it makes sure that the clone is not just behind
// that of another process.
func (s *step) startOver(ctx context.Context, rows []*folderRow) error {
	if s.suspected != nil && *s.suspected == rows[0].Tip {
		return s.drop(ctx, rows)
	}
	if err := s.branch.Update(ctx); err != nil && !errors.Is(err, git.ErrNoBranch) {
		return fmt.Errorf("the branch seems to have been rewritten, and cannot be fetched again: %w", err)
	}
	s.suspected = &rows[0].Tip
	return nil
}
