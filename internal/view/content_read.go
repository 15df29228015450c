package view

import (
	"context"
	"fmt"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/internal/index"
)

// contentReader reads the versions of changes from their branches. What it returns is not masked.
type contentReader struct {
	ctx      context.Context
	access   Access
	branches map[string]openBranch
}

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
	return branch.rereader.Change(row.Locator)
}
