package controllers

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fluxcd/pkg/apis/meta"
	"github.com/fluxcd/pkg/runtime/conditions"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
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

// effect is what a finding means for Ready. A greater one wins.
type effect uint8

const (
	harmless effect = iota
	// waiting ends by itself.
	waiting
	// stalled needs a person.
	stalled
)

// finding is the state of one condition. As an error, it is the problem that it describes.
type finding struct {
	status          metav1.ConditionStatus
	reason, message string
	effect          effect
}

func (f finding) Error() string { return f.message }

// isProgress reports whether a finding is only a step on the way to Ready.
func (f finding) isProgress() bool {
	return f.effect == waiting && slices.Contains([]string{meta.ProgressingReason, meta.DependencyNotReadyReason,
		api.ReplayingReason, api.InitialReplayReason, api.ResumeReplayReason}, f.reason)
}

func newFinding(status metav1.ConditionStatus, e effect, reason, format string, args ...any) finding {
	message := fmt.Sprintf(format, args...)
	if len(message) > maxMessage {
		message = strings.ToValidUTF8(message[:maxMessage], "") + "…"
	}
	return finding{status, reason, message, e}
}

func holds(reason, format string, args ...any) finding {
	return newFinding(metav1.ConditionTrue, harmless, reason, format, args...)
}

func lacks(reason, format string, args ...any) finding {
	return newFinding(metav1.ConditionFalse, harmless, reason, format, args...)
}

func pending(reason, format string, args ...any) finding {
	return newFinding(metav1.ConditionUnknown, waiting, reason, format, args...)
}

func retrying(reason, format string, args ...any) finding {
	return newFinding(metav1.ConditionFalse, waiting, reason, format, args...)
}

func refused(reason, format string, args ...any) finding {
	return newFinding(metav1.ConditionFalse, stalled, reason, format, args...)
}

// findingOf reads another object's condition, as of its current generation.
func findingOf(obj conditions.Getter, condition string) finding {
	c := conditions.Get(obj, condition)
	if c == nil || c.ObservedGeneration != obj.GetGeneration() {
		return pending(meta.ProgressingReason, "%s has not been checked yet", obj.GetName())
	}
	f := finding{c.Status, c.Reason, c.Message, waiting}
	if c.Status == metav1.ConditionTrue {
		f.effect = harmless
	} else if conditions.IsStalled(obj) {
		f.effect = stalled
	}
	return f
}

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

// isCurrent reports whether the status describes the object's generation.
func isCurrent(obj conditions.Getter) bool {
	return conditions.Has(obj, meta.ReadyCondition) && conditions.GetObservedGeneration(obj, meta.ReadyCondition) == obj.GetGeneration()
}
