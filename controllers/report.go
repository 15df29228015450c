package controllers

import (
	"context"
	"slices"
	"time"

	"github.com/fluxcd/pkg/apis/meta"
	"github.com/fluxcd/pkg/runtime/conditions"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backflow-hub/backflow/internal/escape"
)

const (
	sampleSize = 5
	// maxMessage keeps a status small. An Event's note may have 1 KiB.
	maxMessage = 1000

	// Each object passes several steps on its way to Ready. When a whole fleet starts
	// at once, writing them all would take the API server longer than the mirroring.
	progressRate, progressBurst = 5, 30
	progressRetry               = 3 * time.Second
)

// report gathers an object's conditions, from which Ready, Reconciling and
// Stalled are then derived together.
type report struct {
	obj, before conditions.Setter
	types       []string
	// ready is the first of the worst findings, or what is said when there is none.
	ready finding
	// queue, if set, brings the object back when news of mere progress has to wait.
	queue *waker
}

func newReport(obj conditions.Setter, success string) *report {
	before, _ := obj.DeepCopyObject().(conditions.Setter)
	return &report{obj: obj, before: before, ready: holds(meta.SucceededReason, "%s", success)}
}

func (r *report) set(condition string, f finding) {
	r.types = append(r.types, condition)
	conditions.Set(r.obj, &metav1.Condition{Type: condition, Status: f.status, Reason: f.reason, Message: f.message})
	r.note(f)
}

// note takes a finding that has no condition of its own.
func (r *report) note(f finding) {
	if f.effect > r.ready.effect {
		r.ready = f
		r.ready.status = metav1.ConditionFalse
	}
}

// publish writes the status if it has changed, in one request, so that no reader
// sees the conditions without the fields that they speak of.
func (h *hub) publish(ctx context.Context, r *report) error {
	ready := r.ready
	r.set(meta.ReadyCondition, ready)
	for condition, e := range map[string]effect{meta.ReconcilingCondition: waiting, meta.StalledCondition: stalled} {
		f := lacks(ready.reason, "")
		if ready.effect == e {
			f = holds(ready.reason, "%s", ready.message)
		}
		r.set(condition, f)
	}
	r.obj.SetConditions(slices.DeleteFunc(r.obj.GetConditions(), func(c metav1.Condition) bool { return !slices.Contains(r.types, c.Type) }))
	if equality.Semantic.DeepEqual(r.before, r.obj) {
		return nil
	}
	if r.queue != nil && ready.isProgress() && !h.progress.Allow() {
		r.queue.wakeAfter(client.ObjectKeyFromObject(r.obj), wait.Jitter(progressRetry, 1))
		return nil
	}
	// After a conflict, the newer version is on its way and brings another reconcile.
	if err := h.Status().Update(ctx, r.obj); apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return nil
	} else if err != nil {
		return err
	}
	if old := conditions.Get(r.before, meta.ReadyCondition); old == nil || old.Status != ready.status || old.Reason != ready.reason {
		kind := corev1.EventTypeNormal
		if ready.effect == stalled || ready.effect == waiting && old != nil && old.Status == metav1.ConditionTrue {
			kind = corev1.EventTypeWarning
		}
		h.events.Eventf(r.obj, nil, kind, ready.reason, "Reconcile", "%s", ready.message)
	}
	return nil
}

// sample returns the first few of a list, escaped.
func sample(list []string) (shown []string) {
	for _, text := range list[:min(len(list), sampleSize)] {
		shown = append(shown, escape.Line(text))
	}
	return shown
}

// inSeconds rounds as the API server does, so that an unchanged time compares equal.
func inSeconds(t time.Time) metav1.Time { return metav1.NewTime(t.Truncate(time.Second)) }
