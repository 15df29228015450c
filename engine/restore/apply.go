package restore

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
)

// task is a step while it is taken.
type task struct {
	*Step
	// wanted is the object to create, also in a replacement. change is the one to make in a live object.
	wanted manifest.Map
	change change
	// failure is the step's Err before a sensitive object's values were taken out of it.
	failure error
	// replaced is the object that a replacement has deleted.
	replaced *unstructured.Unstructured
	// withheld are the limits that a ResourceQuota gets only after the workloads.
	withheld manifest.Map
	// awaitsCA is true for a CRD that is not served until it has a valid CA.
	awaitsCA bool
	// awaited is what a custom resource waits for, and unanswered the error of its last request if that said so.
	awaited    string
	unanswered error
}

func newTask(s *Step) *task {
	t := &task{Step: s, change: change{from: s.Contents.Theirs, to: s.Contents.Ours}, failure: s.Err}
	if s.Err == nil && (s.Action == Create || s.Action == Replace) {
		t.wanted = s.Wanted()
	}
	return t
}

// isSensitive also checks the well-known types, since only objects.Load marks objects.
func (t *task) isSensitive() bool {
	return t.Sensitive || catalog.Sensitive().HasKind(objects.KindOf(t.ID))
}

func (t *task) finish(err error) {
	t.failure = err
	t.Err = redact(err, t.isSensitive())
}

// isWritten reports whether a step that ended with this error has done what the plan showed.
func isWritten(err error) bool { return err == nil || errors.As(err, &handoverError{}) }

// Apply takes each step that has no Err, and sets the Err of one that fails. It deletes nothing once a create, an
// update or a replacement has an Err. It calls done after each step, from any goroutine.
func (p *Plan) Apply(ctx context.Context, done func()) {
	r := run{writer: newWriter(p.cluster, p.options), plan: p, retries: &retries{}, done: done}
	creates := 0
	for _, stage := range splitStages(p.Steps) {
		var tasks []*task
		for _, s := range stage {
			tasks = append(tasks, newTask(s))
			if s.Action == Create {
				creates++
			}
		}
		r.stages = append(r.stages, tasks)
	}
	r.createsAsApplier = creates > maxHandedOverCreates
	for i, stage := range r.stages {
		r.takeStage(ctx, stage)
		next := stageCount
		if i+1 < len(r.stages) {
			next = r.stages[i+1][0].stage
		}
		if next > stageAdmitted {
			r.retryCustom(ctx)
		}
		// A webhook for every type may refuse the quotas, so they wait for it only if objects that they count do.
		if next > stageAdmittedLast || next > stageAdmitted && len(r.stepsIn(stageAdmittedLast)) == 0 {
			r.completeQuotas(ctx)
		}
	}
}

// run is one call of Plan.Apply.
type run struct {
	writer
	plan    *Plan
	stages  [][]*task
	retries *retries
	done    func()
}

// tasksIn returns the tasks of the stages from first to last.
func (r run) tasksIn(first, last int) []*task {
	var tasks []*task
	for _, stage := range r.stages {
		if first <= stage[0].stage && stage[0].stage <= last {
			tasks = append(tasks, stage...)
		}
	}
	return tasks
}

func (r run) stepsIn(stage int) []*Step {
	var steps []*Step
	for _, t := range r.tasksIn(stage, stage) {
		steps = append(steps, t.Step)
	}
	return steps
}

func (r run) takeStage(ctx context.Context, stage []*task) {
	if stage[0].Action == Delete {
		refuseDeletes(stage, r.tasksIn(0, stageCount-1))
	}
	var unwritten []*Step
	for _, t := range r.tasksIn(stageDefinitions, stageDefinitions) {
		if !isWritten(t.failure) {
			unwritten = append(unwritten, t.Step)
		}
	}
	var builtIn, custom []*task
	for _, t := range stage {
		switch {
		case t.Err != nil:
			r.done()
		case t.Action != Delete && lacksPrerequisite(t.Step, unwritten):
			// This saves retries that cannot succeed.
			t.finish(errors.New("its namespace or its CRD could not be made"))
			r.done()
		case t.Action != Delete && isCustom(t.Step):
			custom = append(custom, t)
		default:
			builtIn = append(builtIn, t)
		}
	}
	forEach(builtIn, func(t *task) {
		t.finish(r.take(ctx, t))
		r.done()
	})
	r.tryCustom(ctx, custom)
	switch stage[0].stage {
	case stageDefinitions:
		r.addCAPreconditions(stage)
	case stageLimits:
		r.awaitQuotas(ctx, stage)
		r.retryOverLimit(ctx, stage)
	case stageOperatorWebhooks, stageAdmission:
		r.awaitWebhooks(ctx, stage)
	}
}

func (r run) take(ctx context.Context, t *task) error {
	if t.release != nil {
		return r.takeRelease(ctx, t)
	}
	if t.Action == Delete {
		return r.delete(ctx, t)
	}
	if isQuota(t.ID) {
		r.withholdCounts(ctx, t)
	}
	if isWebhookConfiguration(t.ID) && t.Action == Create {
		if err := r.awaitOwnPods(ctx, t); err != nil {
			return err
		}
	}
	switch t.Action {
	case Update:
		return r.update(ctx, t)
	case Replace:
		return r.replace(ctx, t)
	}
	return r.create(ctx, t)
}

// refuseDeletes keeps the extra objects if any other could not be written. One of them may be what it was to replace.
func refuseDeletes(deletes, writes []*task) {
	at := slices.IndexFunc(writes, func(t *task) bool { return t.Err != nil })
	if at < 0 {
		return
	}
	for _, t := range deletes {
		if t.Err == nil {
			t.finish(fmt.Errorf("nothing is deleted, because %s could not be restored", writes[at].ID))
		}
	}
}

func forEach[T any](items []T, do func(T)) {
	var running errgroup.Group
	running.SetLimit(concurrency)
	for _, item := range items {
		running.Go(func() error {
			do(item)
			return nil
		})
	}
	_ = running.Wait()
}
