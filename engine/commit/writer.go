package commit

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/crypto/ssh"

	"github.com/backflow-hub/backflow/engine/internal/wake"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/internal/cause"
)

// Options are the same for every writer.
type Options struct {
	// PushInterval is the least time between the starts of two pushes.
	PushInterval time.Duration
	// Turns is shared by the writers that keep to one Settings.MinInterval together. It may be nil.
	Turns *PushTurns
	// MaxBacklog is the bytes of history that may wait.
	MaxBacklog int64
	// Fence, if set, returns an error while this process may have lost its targets
	// to another. It closes those that it did lose before it returns nil again.
	Fence func() error
	// Meter may be nil.
	Meter Meter
}

// Meter takes measurements. It must not block.
type Meter interface {
	// Pushed takes the result of an attempt: success, conflict or failure.
	Pushed(result string)
	// Delivered takes how long a live change waited until the remote held it.
	Delivered(time.Duration)
}

func (w *Writer) count(result string) {
	if w.options.Meter != nil {
		w.options.Meter.Pushed(result)
	}
}

// Settings are a repository's, and may change at any time.
type Settings struct {
	// Remote is nil while the repository cannot be used, and Unusable says why.
	Remote    *remote.Remote
	Unusable  error
	Window    time.Duration
	Committer remote.Person
	Templates Templates
	Signer    ssh.Signer
	// FormerCommitter, unless zero, is an earlier identity of the Committer. Its commits count as the writer's own.
	FormerCommitter remote.Person
	// MinInterval is the least time between two pushes to the repository, on any branch. Nil is the host's default.
	MinInterval *time.Duration
}

func (s Settings) committers() []remote.Person {
	return []remote.Person{s.Committer, cmp.Or(s.FormerCommitter, s.Committer)}
}

// Writer is the only one to write its targets' folders on a branch.
type Writer struct {
	branch  string
	options Options
	wake    wake.Signal
	// reconfigured ends the wait for a turn, which new settings may make needless.
	reconfigured wake.Signal

	mu       sync.Mutex
	settings Settings
	targets  map[*Target]struct{}
	queue    []*batch
	seq      uint64
	// backlog is the size of the windows and the queue, and floor what of it cannot be given up.
	backlog, floor int64
	paused         bool
	err            error

	// The rest is changed only by the writer's goroutine, which may read it unlocked.
	head remote.Head
	// following holds back checkpoints until the snapshots that others' commits call for are queued.
	following bool
	// doubts are pushes that failed, and may have landed all the same.
	doubts []*plan
	stale  bool
	search search
}

// NewWriter returns a writer that does nothing until it is configured and run.
func NewWriter(branch string, options Options) *Writer {
	if options.Turns == nil {
		options.Turns = &PushTurns{}
	}
	return &Writer{branch: branch, options: options, wake: wake.New(), reconfigured: wake.New(),
		targets: map[*Target]struct{}{}, stale: true}
}

// Configure changes the settings.
func (w *Writer) Configure(s Settings) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.settings = s
	w.wake.Send()
	w.reconfigured.Send()
}

func (w *Writer) notifyAll() {
	for t := range w.targets {
		t.options.Notify()
	}
}

// Run writes until ctx ends. Once drain is closed, it closes all windows, and
// returns as soon as the remote holds everything.
func (w *Writer) Run(ctx context.Context, drain <-chan struct{}) {
	var p pace
	var tried Settings
	for draining := false; ctx.Err() == nil; {
		w.mu.Lock()
		for t := range w.targets {
			if draining {
				t.flush()
			}
			w.stale = w.stale || !t.joined
		}
		queued := len(w.queue) > 0
		// New credentials are tried at once, and a shorter interval holds at once.
		if w.settings.Remote != tried.Remote && w.err != nil || w.settings.minInterval() < tried.minInterval() {
			p = pace{}
		}
		tried = w.settings
		w.mu.Unlock()
		if draining && !queued {
			return
		}

		select {
		case <-ctx.Done():
		case <-drain:
			drain, draining, p = nil, true, pace{}
		case <-w.wake:
		case <-time.After(p.pause(queued || w.stale)):
			w.stale = w.stale || !queued
			// The last push before a stop waits for no turn, since the process would not live to see it.
			if tried.minInterval() > 0 && !draining {
				w.attemptInTurn(ctx, &p, tried, queued, drain)
			} else {
				w.attempt(ctx, &p, draining)
			}
		}
	}
}

func (w *Writer) attempt(ctx context.Context, p *pace, hurry bool) {
	started, head := time.Now(), w.head.Hash
	pushed, err := w.sync(ctx)
	var interval time.Duration
	if pushed && !hurry {
		interval = w.options.PushInterval
	}
	if err == nil && w.head.Hash != head {
		p.rejectedPause = 0
	}
	w.finish(ctx, p, started, interval, err)
}

// finish reports an attempt's result, and sets the time of the next.
func (w *Writer) finish(ctx context.Context, p *pace, started time.Time, interval time.Duration, err error) {
	switch w.report(ctx, err); {
	case errors.Is(err, remote.ErrRejected):
		w.count("failure")
		p.rejected()
		p.notUntil(started.Add(w.options.PushInterval))
	case err != nil:
		w.count("failure")
		p.failed(errors.Is(err, remote.ErrLimit))
	default:
		p.succeeded(started, interval)
	}
}

func (w *Writer) report(ctx context.Context, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	// The words may hold a port or a commit that differs each time, so the first ones stay.
	same := cause.Same(err, w.err) && isRefusal(err) == isRefusal(w.err) &&
		errors.Is(err, remote.ErrTemporary) == errors.Is(w.err, remote.ErrTemporary) &&
		remote.RetryAt(err).Equal(remote.RetryAt(w.err))
	if same || ctx.Err() != nil {
		return
	}
	if w.err = err; err != nil {
		logr.FromContextOrDiscard(ctx).Info("cannot write the branch; changes stay queued", "error", err.Error())
	}
	w.notifyAll()
}

func isRefusal(err error) bool {
	_, ok := errors.AsType[remote.Refusal](err)
	return ok
}
