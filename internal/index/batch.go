package index

import (
	"context"
	"errors"
	"maps"
	"runtime"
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
	chunkSize  = 16
	maxWorkers = 4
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

// readers has a history.Reader for each worker.
type readers struct {
	all []*history.Reader
	// paths are those that the readers may know.
	paths []string
}

func (r *readers) first() *history.Reader { return r.take(1)[0] }

func (r *readers) take(count int) []*history.Reader {
	for len(r.all) < count {
		r.all = append(r.all, history.NewReader())
	}
	return r.all[:count]
}

func (r *readers) keepFirst() { r.all = slices.Clone(r.all[:min(1, len(r.all))]) }

// keepOnly frees what the readers know, if some of it is about other folders.
func (r *readers) keepOnly(wanted map[string]catalog.Names) {
	if slices.ContainsFunc(r.paths, func(path string) bool { _, found := wanted[path]; return !found }) {
		r.all = nil
	}
	r.paths = slices.AppendSeq(r.paths[:0], maps.Keys(wanted))
}

// readBatch reads the first of some steps, and at least one, on all cores. Unless the clone is as deep as it gets, the
// batch ends before a commit that needs earlier ones. If that is the first, the error is git.ErrShallow.
func (s *step) readBatch(
	ctx context.Context, rows []*folderRow, steps []history.Step, deepest bool, interrupt <-chan struct{},
) (batch, error) {
	job := &batchJob{step: s, deepest: deepest, masks: map[string]catalog.Names{}}
	for _, f := range rows {
		job.paths, job.masks[f.Path] = append(job.paths, f.Path), splitNames(f.sensitive)
	}
	workers := min(runtime.GOMAXPROCS(0), maxWorkers, (len(steps)+chunkSize-1)/chunkSize)
	if s.readers.first().ReadsWholeFolders() {
		// Each reader would keep the repository's files in memory.
		workers = 1
		s.readers.keepFirst()
	}
	job.steps, job.commits = steps, make([]readCommit, len(steps))
	job.interrupt, job.deadline = interrupt, time.Now().Add(maxBatchTime)
	var running sync.WaitGroup
	for _, reader := range s.readers.take(workers) {
		running.Go(func() { job.work(ctx, reader) })
	}
	running.Wait()
	commits := job.commits
	// What comes after a gap is read again with the next batch.
	end := slices.IndexFunc(commits, func(c readCommit) bool {
		return c.hash.IsZero() || !deepest && errors.Is(c.err, git.ErrShallow)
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
	step    *step
	paths   []string
	masks   map[string]catalog.Names
	deepest bool

	interrupt <-chan struct{}
	deadline  time.Time

	// commits has the result of each step. taken counts the steps that workers have taken, and changes what they found.
	steps          []history.Step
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
	select {
	case <-j.interrupt:
		return true
	default:
		return ctx.Err() != nil || j.changes.Load() > chunkSize*maxBatchChanges
	}
}

func (j *batchJob) read(reader *history.Reader, at history.Step) readCommit {
	read := readCommit{hash: at.Hash, err: at.Err}
	if read.err != nil {
		return read
	}
	var commit history.Reading
	if commit, read.err = reader.Read(j.step.clone, at.Commit, j.paths, j.deepest); len(commit.Folders) > 0 {
		read.records, read.problems = map[string]*commitRecord{}, map[string][]error{}
	}
	for _, in := range commit.Folders {
		if len(in.Changes) > 0 {
			read.records[in.Path] = recordOf(Folder{j.step.name, in.Path}, j.masks[in.Path], commit, in)
			j.changes.Add(int64(len(in.Changes)))
		}
		if len(in.Problems) > 0 {
			read.problems[in.Path] = in.Problems
		}
	}
	return read
}
