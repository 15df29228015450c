package fleetrestore

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/internal/clonecache"
	"github.com/backflow-hub/backflow/internal/standby"
)

// branchReader reads the folders of one branch at the commit that is due.
type branchReader struct {
	timeline standby.Timeline
	// due is kept whole, since a branch that was rewritten no longer has it.
	due     git.Commit
	folders map[string]*standby.Reader
}

// branchRead is the result of a read, or of a fetch.
type branchRead struct {
	wasFetch bool
	err      error
	paths    []string
	// snapshots are by path. There are none while no commit is due.
	snapshots map[string]*standby.Snapshot
	// coming has the paths whose folder the due commit lacks, and the tip has.
	coming map[string]bool
	// nextDue is zero unless a commit waits for the delay.
	nextDue     time.Time
	corrections []standby.Correction
}

func (r *branchReader) read(
	ctx context.Context, branch clonecache.Branch, paths []string, delay standby.Delay,
) branchRead {
	result := branchRead{paths: paths}
	result.err = r.advance(branch, delay, &result)
	for errors.Is(result.err, git.ErrShallow) && !delay.IsDeepest {
		var more bool
		if more, result.err = branch.Deepen(ctx); result.err == nil {
			delay.IsDeepest = !more
			result.err = r.advance(branch, delay, &result)
		}
	}
	result.nextDue = r.timeline.NextDue(delay.Duration)
	if result.err == nil && !result.nextDue.IsZero() {
		result.coming, result.err = r.findComing(branch, paths)
	}
	if result.err != nil || r.due.Hash.IsZero() {
		return result
	}
	folders := make(map[string]*standby.Reader, len(paths))
	result.snapshots = make(map[string]*standby.Snapshot, len(paths))
	for _, path := range paths {
		if folders[path] = r.folders[path]; folders[path] == nil {
			folders[path] = standby.NewReader(path)
		}
		result.snapshots[path] = folders[path].Read(r.due)
	}
	r.folders = folders
	return result
}

// advance finds the commit that is due, and reads its tree.
func (r *branchReader) advance(branch clonecache.Branch, delay standby.Delay, result *branchRead) error {
	clone, release, err := branch.Clone()
	if err != nil {
		return err
	}
	defer release()
	timeline, corrections, err := r.timeline.Follow(clone, delay, time.Now())
	if err != nil {
		return err
	}
	r.timeline = timeline
	result.corrections = append(result.corrections, corrections...)
	if timeline.Due() == r.due.Hash {
		return nil
	}
	tree, err := r.readTree(clone, timeline.Due())
	if err != nil {
		return err
	}
	r.due = git.Commit{Hash: timeline.Due(), Tree: tree}
	return nil
}

// findComing tells a folder that waits for the delay from a wrong path. On a busy branch some commit always waits.
func (r *branchReader) findComing(branch clonecache.Branch, paths []string) (map[string]bool, error) {
	isDue := func(path string) bool { return r.due.Tree != nil && r.due.Tree.Dir(path) != nil }
	missing := slices.DeleteFunc(slices.Clone(paths), isDue)
	if len(missing) == 0 {
		return nil, nil
	}
	clone, release, err := branch.Clone()
	if err != nil {
		return nil, err
	}
	defer release()
	tip, err := r.readTree(clone, clone.Tip)
	if err != nil {
		return nil, err
	}
	coming := map[string]bool{}
	for _, path := range missing {
		coming[path] = tip.Dir(path) != nil
	}
	return coming, nil
}

func (r *branchReader) readTree(clone *git.Clone, commit git.Hash) (*git.Tree, error) {
	// Unlike Revision, this tells of a commit that is only not fetched yet.
	revision, err := clone.Parent(commit)
	if err != nil {
		return nil, err
	}
	return clone.Tree(revision.Tree, r.due.Tree)
}
