package policycheck

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/controllers/internal/policycheck/source"
	"github.com/backflow-hub/backflow/controllers/internal/shared/job"
	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/internal/policy"
)

// workerGroup is what the workers of one PolicyCheck share.
type workerGroup struct {
	// check gives only the PolicyCheck's identity.
	check   *fleetapi.PolicyCheck
	enqueue func()
	turns   *namespaceTurns

	connect   source.Connector
	reports   *reportWriter
	sensitive catalog.Names
}

// assignment is what a worker judges. Another one needs another worker.
type assignment struct {
	target target
	checks *compiledChecks
	// problem says why the target is not judged at all. If it is empty, branch is not nil.
	problem string
	branch  *branch
}

// settings can change while a worker runs. What they point to does not.
type settings struct {
	exceptions *policy.Exceptions
	mirrored   *source.Target
	// outage says why the branch cannot be fetched, if so.
	outage string
}

// worker judges one target in a goroutine of its own. Other goroutines use only the first group of fields.
type worker struct {
	assignment
	stop   context.CancelFunc
	wakeUp chan struct{}
	wanted atomic.Pointer[settings]
	// outcome is nil until there is a first one.
	outcome atomic.Pointer[outcome]
	// reportChanged is true if the target's Report may no longer be what was written.
	reportChanged atomic.Bool
	// reportErr is that of the last write of the Report, and may be nil.
	reportErr atomic.Pointer[error]

	group    *workerGroup
	settings settings
	judging  judging
	writing  writing
}

func (g *workerGroup) startWorker(ctx context.Context, assigned assignment, initial settings) *worker {
	w := &worker{assignment: assigned, group: g, wakeUp: make(chan struct{}, 1)}
	ctx, w.stop = context.WithCancel(ctx)
	w.wanted.Store(&initial)
	go w.run(ctx)
	return w
}

func (w *worker) setSettings(wanted settings) {
	if *w.wanted.Load() != wanted {
		w.wanted.Store(&wanted)
		w.wake()
	}
}

// checkReport has the Report written again, unless it is as it should be.
func (w *worker) checkReport() {
	w.reportChanged.Store(true)
	w.wake()
}

func (w *worker) wake() {
	select {
	case w.wakeUp <- struct{}{}:
	default:
	}
}

func (w *worker) run(ctx context.Context) {
	for ctx.Err() == nil {
		w.settings = *w.wanted.Load()
		var changed <-chan struct{}
		var next time.Time
		if w.problem == "" {
			changed = w.branch.Changed()
			next = w.judge(ctx)
		}
		next = job.Earliest(next, w.publish(ctx))
		next = job.Earliest(next, w.writeReport(ctx))
		w.wait(ctx, changed, next)
	}
}

// wait returns once there may be something to do. If nothing else is, that is a part of the search for origins.
func (w *worker) wait(ctx context.Context, branchChanged <-chan struct{}, until time.Time) {
	var timeout <-chan time.Time
	if !until.IsZero() {
		timeout = time.After(time.Until(until))
	}
	var search chan<- struct{}
	var deepened <-chan singleflight.Result
	if origins := &w.judging.origins; origins.isDue(time.Now()) {
		search = w.checks.turns.search
	} else {
		deepened = origins.deepened
	}
	select {
	case <-ctx.Done():
	case <-w.wakeUp:
	case <-branchChanged:
	case <-timeout:
	case round := <-w.judging.answers:
		w.takeAnswers(ctx, round)
	case result := <-deepened:
		more, _ := result.Val.(bool)
		w.judging.origins.finishDeepening(more, result.Err, time.Now())
	case search <- struct{}{}:
		w.searchOrigins(ctx)
		<-w.checks.turns.search
	}
}
