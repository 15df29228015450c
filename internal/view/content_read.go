package view

import (
	"context"
	"fmt"
	"time"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/internal/index"
)

// contentReader reads the versions of changes from their branches. What it returns is not masked.
type contentReader struct {
	ctx      context.Context
	access   Access
	branches map[string]openBranch

	// last is the change with the key lastKey. A version's change is read for its diff, and again for its lines.
	lastKey string
	last    history.Change
	// buildTime is spent on changes that take a Kustomize build, whose cost no size tells in advance.
	buildTime time.Duration
}

// maxBuildTime is how long a search of many changes may spend on Kustomize builds.
const maxBuildTime = 3 * time.Second

type openBranch struct {
	clone    *git.Clone
	release  func()
	rereader *history.Rereader
}

// newContentReader returns a reader for one request, which the caller must close.
func (a Access) newContentReader(ctx context.Context) *contentReader {
	return &contentReader{ctx: ctx, access: a, branches: map[string]openBranch{}}
}

func (r *contentReader) close() {
	for _, branch := range r.branches {
		branch.release()
	}
}

func (r *contentReader) open(row index.Change) (openBranch, error) {
	branch, isOpen := r.branches[row.Folder.Branch]
	if !isOpen {
		clone, release, err := r.access.Sources[row.Area].Branch.Clone()
		if err != nil {
			return openBranch{}, fmt.Errorf("opening the branch: %w", err)
		}
		branch = openBranch{clone: clone, release: release, rereader: history.NewRereader(clone)}
		r.branches[row.Folder.Branch] = branch
	}
	return branch, r.ctx.Err()
}

func (r *contentReader) read(row index.Change) (history.Change, error) {
	branch, err := r.open(row)
	if err != nil {
		return history.Change{}, err
	}
	if row.Key == r.lastKey {
		return r.last, nil
	}
	started := time.Now()
	change, err := branch.rereader.Change(row.Locator)
	if row.Indirect {
		r.buildTime += time.Since(started)
	}
	if err == nil {
		r.lastKey, r.last = row.Key, change
	}
	return change, err
}
