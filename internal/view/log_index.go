package view

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/backflow-hub/backflow/internal/index"
	"github.com/backflow-hub/backflow/internal/repository"
)

// catchUpWait is how long a search waits for an index that lacks only new commits. If they are very many, a search
// without the index is sooner done.
const catchUpWait = 2 * time.Second

// stopWait is how long Close waits for the indexing to stop. That cannot be interrupted while it reads a large commit,
// or while a process that was suspended holds the index's lock.
const stopWait = 500 * time.Millisecond

// LogIndex is a folder's index, which is brought up to date in the background.
type LogIndex struct {
	index  *index.Index
	folder index.Folder
	// wasFilled is true if an earlier run has indexed the folder back to its first commit.
	wasFilled bool

	// start begins the indexing, and does nothing the next time.
	start, stop func()
	// err may be read once synced is closed.
	synced chan struct{}
	err    error
	// failure is why a search did without an index that was up to date.
	failure atomic.Pointer[error]
}

// OpenLogIndex opens a history's index. It returns nil if the history has no place for an index, or if it ends before
// the branch's tip. The caller must close the result before the history.
//
// An index that lacks only new commits starts on those at once. Any other is of no use to this run's search and would
// slow it down, so it fills only from the first call of Fill or Wait.
func OpenLogIndex(ctx context.Context, repo *repository.Repository, commits *repository.History) (*LogIndex, error) {
	if commits.IndexDir == "" || commits.Head.Hash != commits.Clone.Tip {
		return nil, nil
	}
	changes, err := index.Open(commits.IndexDir)
	if err != nil {
		return nil, err
	}
	x := &LogIndex{
		index: changes, folder: index.Folder{Branch: repository.IndexBranch, Path: repo.Path},
		synced: make(chan struct{}),
	}
	status, err := x.status(ctx)
	if err != nil {
		changes.Close()
		return nil, err
	}
	x.wasFilled = !status.Filling

	follower := changes.Follow(x.folder.Branch, commits.Source)
	follower.SetFolders(index.FolderSpec{Path: repo.Path, Sensitive: repo.SensitiveTypes()})
	ctx, x.stop = context.WithCancel(ctx)
	x.start = sync.OnceFunc(func() {
		go func() {
			defer close(x.synced)
			x.err = follower.Sync(ctx)
		}()
	})
	if x.wasFilled {
		x.start()
	}
	return x, nil
}

func (x *LogIndex) status(ctx context.Context) (index.Status, error) {
	statuses, err := x.index.Status(ctx, x.folder)
	if err != nil {
		return index.Status{}, err
	}
	return statuses[0], nil
}

// isUsable waits a little for the index, unless that has yet to be filled. It accepts a nil index.
func (x *LogIndex) isUsable(ctx context.Context) bool {
	if x == nil || !x.wasFilled {
		return false
	}
	select {
	case <-x.synced:
	case <-time.After(catchUpWait):
		return false
	}
	status, err := x.status(ctx)
	// The index passes over a commit that it cannot read, and a search must report it.
	return x.err == nil && err == nil && status.Unread == 0
}

// noteFailure keeps an error for Wait. An index that another process has moved on has not failed.
func (x *LogIndex) noteFailure(err error) {
	if !errors.Is(err, index.ErrIncomplete) {
		x.failure.Store(&err)
	}
}

// Indexed returns how many commits the index has so far.
func (x *LogIndex) Indexed(ctx context.Context) int {
	status, _ := x.status(ctx)
	return status.Commits
}

// Fill starts the indexing, and returns a channel that is closed when Wait would return.
func (x *LogIndex) Fill() <-chan struct{} {
	x.start()
	return x.synced
}

// Wait returns once the index is complete, or cannot go on. If the context of OpenLogIndex ends first, the next run
// goes on from there.
func (x *LogIndex) Wait() error {
	<-x.Fill()
	if failure := x.failure.Load(); x.err == nil && failure != nil {
		return *failure
	}
	return x.err
}

// Close stops the indexing, and frees the index. What has been indexed stays. If stopping is slow, it goes on in the
// background, and the process may exit meanwhile.
func (x *LogIndex) Close() {
	x.stop()
	select {
	// Indexing that starts after stop ends at once.
	case <-x.Fill():
		x.index.Close()
	case <-time.After(stopWait):
		go func() {
			<-x.synced
			x.index.Close()
		}()
	}
}
