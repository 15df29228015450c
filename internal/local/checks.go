package local

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/internal/clonecache"
	"github.com/backflow-hub/backflow/internal/index"
	"github.com/backflow-hub/backflow/internal/policy"
	"github.com/backflow-hub/backflow/internal/policy/report"
	"github.com/backflow-hub/backflow/internal/policy/scan"
	"github.com/backflow-hub/backflow/internal/view"
)

const (
	// blameSlice is how long the search for a cluster's origins runs before its results are shown.
	blameSlice = 500 * time.Millisecond
	// checkRetry is the pause after a failure.
	checkRetry = 10 * time.Second
)

// Checks say which policy checks judge the folder.
type Checks struct {
	Checks     policy.Checks
	Exceptions policy.Exceptions
	// Mirrored is as in scan.Options.
	Mirrored []string
}

// checked is what the views show of the checks.
type checked struct {
	reports []report.Report
	notices []string
}

// checkRunner keeps the findings level with a branch's newest commit.
type checkRunner struct {
	branch     clonecache.Branch
	index      *index.Index
	checker    *view.Checker
	exceptions policy.Exceptions

	current atomic.Pointer[checked]
	// settled is closed when the first run has gone as far as it can.
	settled chan struct{}

	// Only run uses these. The tip is zero if the checker has no result.
	tip      git.Hash
	progress scan.Progress
	// indexChanged tells that the clone may have got deeper, since the index fetches earlier commits.
	indexChanged <-chan struct{}
	nextExpiry   time.Time
}

func newCheckRunner(source view.Source, changes *index.Index, checks Checks, namespace string) *checkRunner {
	r := &checkRunner{
		branch: source.Branch, index: changes, exceptions: checks.Exceptions, settled: make(chan struct{}),
		checker: view.NewChecker(scan.New(checks.Checks, scan.Limits{}), view.CheckQuery{
			Path: source.Folder.Path, Cluster: source.Cluster, Namespace: namespace,
			Sensitive: source.Sensitive, Mirrored: checks.Mirrored,
		}),
	}
	r.current.Store(&checked{notices: []string{"The checks are still running. Their findings are not known yet."}})
	return r
}

func (r *checkRunner) run(ctx context.Context) {
	settle := sync.OnceFunc(func() { close(r.settled) })
	defer settle()
	for ctx.Err() == nil {
		pause := localInterval
		switch err := r.step(ctx); {
		case errors.Is(err, clonecache.ErrNoBranch):
			r.fail("There is nothing to check, because the branch has no commit.")
		case err != nil:
			r.fail(fmt.Sprintf("The checks could not run: %v.", err))
			pause = checkRetry
		case r.progress == scan.Unfinished:
			continue
		}
		settle()
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}

// fail drops the findings, so that old ones do not pass for current.
func (r *checkRunner) fail(notice string) {
	r.tip = git.Hash{}
	r.current.Store(&checked{notices: []string{notice}})
}

// step does nothing if the findings are current.
func (r *checkRunner) step(ctx context.Context) error {
	mayBeDeeper := false
	select {
	case <-r.indexChanged:
		mayBeDeeper = true
	default:
	}
	r.indexChanged = r.index.Changed()
	clone, release, err := r.branch.Clone()
	if err != nil {
		return err
	}
	defer release()
	switch {
	case clone.Tip != r.tip, mayBeDeeper && r.checker.LacksCommits():
		err = r.checker.Update(ctx, clone, clone.Tip)
		r.tip, r.progress = clone.Tip, scan.Unfinished
	case r.progress == scan.Unfinished, mayBeDeeper && r.progress == scan.NeedsHistory:
		r.progress, err = r.checker.Blame(ctx, clone, blameSlice)
	case r.nextExpiry.IsZero() || time.Now().Before(r.nextExpiry):
		return nil
	}
	if err == nil {
		r.publish(time.Now())
	}
	return err
}

func (r *checkRunner) publish(now time.Time) {
	folders := r.checker.Folders()
	next := &checked{notices: view.UnmirroredNotes(folders)}
	for _, folder := range folders {
		found := report.FromScan(folder.Result, folder.Cluster, r.exceptions, now)
		found.Dir = folder.Path
		next.reports = append(next.reports, found)
	}
	if len(next.reports) == 0 {
		next.notices = []string{"There is nothing to check, because the folder has no Kubernetes object."}
	}
	r.nextExpiry = r.exceptions.NextExpiry(now)
	r.current.Store(next)
}
