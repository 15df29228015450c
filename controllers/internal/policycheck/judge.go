package policycheck

import (
	"context"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/backflow-hub/backflow/controllers/internal/policycheck/source"
	"github.com/backflow-hub/backflow/controllers/internal/shared/job"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/internal/cause"
	"github.com/backflow-hub/backflow/internal/policy/scan"
)

const (
	// answerWait is how long a verdict waits for the cluster, so that it is not Unknown for a moment.
	answerWait = 3 * time.Second
	// maxRetryPause is short, because findings wait.
	maxRetryPause = 30 * time.Second
)

// judging is a worker's progress with its folder.
type judging struct {
	// folder and source are nil until the branch has been fetched.
	folder *scan.Folder
	source *source.Source
	// mirrored is what source was last given, and namespace is that of the folder's documents that state none.
	mirrored  *source.Target
	namespace string
	// commit is the one that was judged, or zero. isOutdated is true if the source may say something else now.
	commit     git.Hash
	isOutdated bool
	// version is the folder's after the last scan.
	version int

	// err is that of the last fetch or scan.
	err     error
	retries retries
	// answers is nil unless the cluster is being asked. askErr is the error of the last time that it was.
	answers           chan answered
	askErr, loggedErr error

	origins originSearch
}

type answered struct {
	round *source.Round
	err   error
}

// retries spaces out the attempts at something that fails.
type retries struct {
	failures int
	// next is zero unless the last attempt failed.
	next time.Time
}

func (r *retries) record(err error, now time.Time) {
	if err == nil {
		*r = retries{}
		return
	}
	r.failures++
	r.next = now.Add(min(job.Backoff(r.failures), maxRetryPause))
}

// judge brings the folder's verdicts up to the branch's tip. It returns when to call it again, if nothing happens.
func (w *worker) judge(ctx context.Context) time.Time {
	j := &w.judging
	switch {
	case j.folder == nil && w.settings.outage != "":
		// The branch is fetched again and again in any case.
		return time.Time{}
	case time.Now().Before(j.retries.next):
		return j.retries.next
	}
	j.err = w.scanAndAsk(ctx)
	j.retries.record(j.err, time.Now())
	if j.err != nil {
		return j.retries.next
	}
	next := w.ask(ctx)
	if retryAt := j.origins.retries.next; time.Now().Before(retryAt) {
		next = job.Earliest(next, retryAt)
	}
	return next
}

func (w *worker) scanAndAsk(ctx context.Context) error {
	j := &w.judging
	if j.folder == nil {
		// The hub's copy may be from before a restart, or from before the target's first commit.
		if err := w.branch.fetch(ctx); err != nil {
			return err
		}
		j.source = source.New()
	}
	if j.mirrored != w.settings.mirrored {
		j.mirrored, j.isOutdated = w.settings.mirrored, true
		j.source.SetTarget(*j.mirrored)
	}
	if namespace := j.source.SoleNamespace(); j.folder == nil || namespace != j.namespace {
		j.folder = w.checks.scanner.Folder(scan.Options{
			Path: w.target.path, Namespace: namespace, Sensitive: w.group.sensitive, Source: j.source,
		})
		j.namespace, j.commit, j.isOutdated, j.origins = namespace, git.Hash{}, true, originSearch{}
	}
	if err := w.scan(ctx); err != nil {
		return err
	}
	// A cluster that failed last time is not waited for.
	for deadline := time.After(answerWait); j.source.HasNewQuestions() && j.askErr == nil; {
		w.ask(ctx)
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-deadline:
			return nil
		case round := <-j.answers:
			w.takeAnswers(ctx, round)
		}
		if err := w.scan(ctx); err != nil {
			return err
		}
	}
	return nil
}

// scan does nothing if neither the branch nor the source's answers have changed.
func (w *worker) scan(ctx context.Context) error {
	j := &w.judging
	if j.commit.IsZero() {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case w.checks.turns.firstScan <- struct{}{}:
			defer func() { <-w.checks.turns.firstScan }()
		}
	} else if !j.isOutdated && w.branch.isAt(j.commit) {
		return nil
	}
	return w.checks.turns.run(ctx, func() error {
		// The tip is taken only now, so that one scan covers all that came during the wait.
		clone, release, err := w.branch.Clone()
		if err != nil {
			return err
		}
		defer release()
		wasOutdated := j.isOutdated
		j.commit, j.isOutdated = git.Hash{}, false
		if err := j.folder.Scan(ctx, clone, clone.Tip); err != nil {
			return err
		}
		j.commit = clone.Tip
		if j.folder.Version() == j.version && !wasOutdated {
			return nil
		}
		j.source.SetLacking(j.folder.Lacking())
		// This reads one commit at most. Mostly, the scan has found every origin.
		if progress, err := j.folder.Blame(ctx, clone, time.Nanosecond); err != nil || progress != scan.Done {
			j.origins.start(time.Now())
		}
		j.version = j.folder.Version()
		return nil
	})
}

// ask starts the requests to the cluster that are due, unless some are under way. It returns when the next are due.
func (w *worker) ask(ctx context.Context) time.Time {
	j := &w.judging
	if j.answers != nil {
		return time.Time{}
	}
	round, next := j.source.NextRound(time.Now())
	if round == nil {
		return next
	}
	answers := make(chan answered, 1)
	j.answers = answers
	go func() { answers <- answered{round, round.Run(ctx, w.group.connect)} }()
	return time.Time{}
}

func (w *worker) takeAnswers(ctx context.Context, finished answered) {
	j := &w.judging
	j.source.Take(finished.round, time.Now())
	j.answers, j.askErr, j.isOutdated = nil, finished.err, true
	if finished.err != nil && ctx.Err() == nil && !cause.Same(j.loggedErr, finished.err) {
		j.loggedErr = finished.err
		log.FromContext(ctx).Error(finished.err, "cannot ask a cluster about what Git lacks, so results are Unknown",
			"gitTarget", w.target.name, "cluster", w.target.cluster)
	}
}
