package index

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/history"
)

// A batch is one transaction. It is small, since a new commit waits until it is written.
const (
	maxBatchCommits = 256
	maxBatchChanges = 1024
	maxBatchTime    = 250 * time.Millisecond
	// chunkSize keeps neighbouring commits, which share trees, with one reader.
	chunkSize = 16
)

// batch is some commits that have been read, newest first.
type batch struct {
	commits []readCommit
	// arriving is true for new commits, and merged if they came with a merge.
	arriving, merged bool
}

type readCommit struct {
	hash git.Hash
	// err says why nothing is known of the commit.
	err error
	// records and problems are by the path of their folder.
	records  map[string]*commitRecord
	problems map[string][]error
}

// batchRequest says what to read.
type batchRequest struct {
	rows    []*folderRow
	steps   []history.Step
	readers []*history.Reader
	// deepest is true if the clone will get no earlier commits.
	deepest bool
	// interrupt ends the batch early once it is closed.
	interrupt <-chan struct{}
}

// readBatch reads the first of some steps, and at least one, with a goroutine for each reader. Unless the clone is as
// deep as it gets, the batch ends before a commit that needs earlier ones. If that is the first, the error is
// git.ErrShallow.
func (s *step) readBatch(ctx context.Context, request batchRequest) (batch, error) {
	job := &batchJob{
		batchRequest: request, step: s, masks: map[string]catalog.Names{},
		deadline: time.Now().Add(maxBatchTime), commits: make([]readCommit, len(request.steps)),
	}
	for _, f := range request.rows {
		job.paths, job.masks[f.Path] = append(job.paths, f.Path), splitNames(f.sensitive)
	}
	var running sync.WaitGroup
	for _, reader := range request.readers {
		running.Go(func() { job.work(ctx, reader) })
	}
	running.Wait()
	commits := job.commits
	// What comes after a gap is read again with the next batch.
	end := slices.IndexFunc(commits, func(c readCommit) bool {
		return c.hash.IsZero() || !request.deepest && errors.Is(c.err, git.ErrShallow)
	})
	switch {
	case end == 0:
		return batch{}, git.ErrShallow
	case end > 0:
		commits = commits[:end]
	}
	return batch{commits: commits}, nil
}

// batchJob is what the workers of a batch share.
type batchJob struct {
	batchRequest
	step     *step
	paths    []string
	masks    map[string]catalog.Names
	deadline time.Time

	// commits has the result of each step. taken counts the steps that workers have taken, and changes what they found.
	commits        []readCommit
	taken, changes atomic.Int64
}

// work reads chunks of steps. It finishes a chunk if it can, so as to leave no gap before that of another worker.
func (j *batchJob) work(ctx context.Context, reader *history.Reader) {
	for j.taken.Load() == 0 || j.changes.Load() < maxBatchChanges && time.Now().Before(j.deadline) {
		end := int(j.taken.Add(chunkSize))
		for i := end - chunkSize; i < end; i++ {
			if i >= len(j.steps) || i > 0 && j.mustStop(ctx) {
				return
			}
			j.commits[i] = j.read(reader, j.steps[i])
		}
	}
}

func (j *batchJob) mustStop(ctx context.Context) bool {
	return isClosed(j.interrupt) || ctx.Err() != nil || j.changes.Load() > chunkSize*maxBatchChanges
}

func (j *batchJob) read(reader *history.Reader, at history.Step) readCommit {
	read := readCommit{hash: at.Hash, err: at.Err}
	if read.err != nil {
		return read
	}
	var commit history.Reading
	if commit, read.err = reader.Read(j.step.clone, at.Commit, j.paths, j.deepest); len(commit.Folders) == 0 {
		return read
	}
	read.records, read.problems = map[string]*commitRecord{}, map[string][]error{}
	touched := joinNames(touchedDirectories(commit.Touched))
	for _, in := range commit.Folders {
		if slices.ContainsFunc(in.Changes, isListed) {
			record := recordOf(Folder{j.step.name, in.Path}, j.masks[in.Path], commit, in)
			record.touched, read.records[in.Path] = touched, record
			j.changes.Add(int64(len(in.Changes)))
		}
		if len(in.Problems) > 0 {
			read.problems[in.Path] = in.Problems
		}
	}
	return read
}
