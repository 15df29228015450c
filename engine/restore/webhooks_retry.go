package restore

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/backflow-hub/backflow/engine/manifest"
)

const (
	// DefaultWebhookTimeout is Options.WebhookTimeout, if that is zero.
	DefaultWebhookTimeout = 5 * time.Minute

	firstRetryInterval = 100 * time.Millisecond
	maxRetryInterval   = 2 * time.Second
)

// retries are the custom resources that wait for a webhook. They hold up no other object, because that may be what
// the webhook needs in order to start.
type retries struct {
	tasks         []*task
	preconditions []precondition
	// deadline is set when the first wait starts.
	deadline time.Time
}

func (r *retries) isTimeUp() bool { return !r.deadline.IsZero() && time.Now().After(r.deadline) }

// Awaited names one thing that Apply or Wait is waiting for, such as "the webhook widgets.example.com", or is empty.
// It may be called while they run.
func (p *Plan) Awaited() string {
	awaited, _ := p.awaited.Load().(string)
	return awaited
}

// tryCustom takes the steps of some custom resources once, and keeps those that must wait for another try.
func (r run) tryCustom(ctx context.Context, tasks []*task) {
	if len(tasks) == 0 {
		return
	}
	r.dropMetPreconditions(ctx)
	// One request tells of all objects of a type in a namespace, and may take until the webhook's timeout.
	var unanswered sync.Map
	var mutex sync.Mutex
	var untried, failed []*task
	keep := func(list *[]*task, t *task) {
		mutex.Lock()
		defer mutex.Unlock()
		*list = append(*list, t)
	}
	forEach(tasks, func(t *task) {
		group := manifest.ID{Group: t.ID.Group, Kind: t.ID.Kind, Namespace: t.ID.Namespace}
		at := slices.IndexFunc(r.retries.preconditions, func(p precondition) bool { return p.appliesTo(t.Step) })
		if at >= 0 {
			t.awaited, t.unanswered = r.retries.preconditions[at].awaited, nil
			keep(&untried, t)
			return
		}
		if err, found := unanswered.Load(group); found {
			t.setUnanswered(err.(error))
			keep(&untried, t)
			return
		}
		if t.unanswered != nil && r.retries.isTimeUp() {
			keep(&untried, t)
			return
		}
		err := r.take(ctx, t)
		if unansweredWebhook(err) == "" {
			t.finish(err)
			r.done()
			return
		}
		unanswered.Store(group, err)
		t.setUnanswered(err)
		keep(&failed, t)
	})
	// A webhook's selector may spare some objects, so each gets its turn.
	r.retries.tasks = slices.Concat(r.retries.tasks, untried, failed)
}

func (t *task) setUnanswered(err error) { t.awaited, t.unanswered = unansweredWebhook(err), err }

// retryCustom tries the waiting custom resources until none is left, or the time is up.
func (r run) retryCustom(ctx context.Context) {
	if len(r.retries.tasks) == 0 {
		return
	}
	defer r.plan.awaited.Store("")
	timeout := cmp.Or(r.plan.options.WebhookTimeout, DefaultWebhookTimeout)
	if r.retries.deadline.IsZero() {
		r.retries.deadline = time.Now().Add(timeout)
	}
	interval := firstRetryInterval
	for len(r.retries.tasks) > 0 && ctx.Err() == nil && !r.retries.isTimeUp() {
		r.plan.awaited.Store(r.retries.tasks[0].awaited)
		pause(ctx, min(interval, time.Until(r.retries.deadline)))
		interval = min(2*interval, maxRetryInterval)
		r.tryCustom(ctx, r.takeWaiting())
	}
	forEach(r.takeWaiting(), func(t *task) {
		defer r.done()
		r.giveUp(ctx, t, timeout)
	})
}

func (r run) takeWaiting() []*task {
	tasks := r.retries.tasks
	r.retries.tasks = nil
	return tasks
}

// giveUp ends a step that still waits. One that waits only for a precondition is taken without it.
func (r run) giveUp(ctx context.Context, t *task, timeout time.Duration) {
	switch {
	case ctx.Err() != nil:
		t.finish(ctx.Err())
	case t.unanswered == nil:
		t.finish(r.take(ctx, t))
		t.Caveat = fmt.Sprintf("%s was not ready within %s, and may not have seen it", t.awaited, timeout)
	default:
		t.finish(t.unanswered)
		t.Err = fmt.Errorf("%s did not answer within %s; restore it again once it does: %w", t.awaited, timeout, t.Err)
	}
}
