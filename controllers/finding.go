package controllers

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/apis/meta"
	"github.com/fluxcd/pkg/runtime/conditions"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/internal/escape"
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
	args = slices.Clone(args)
	for i, arg := range args {
		// A joined error or a hook's reply has several lines, which read best with spaces between them.
		if err, ok := arg.(error); ok {
			args[i] = escape.Message(err.Error())
		}
	}
	message := escape.Line(fmt.Sprintf(format, args...))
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

// ifMissing turns the error of a read into a refusal, if the object does not exist.
func ifMissing(err error, reason, format string, args ...any) error {
	if apierrors.IsNotFound(err) {
		return refused(reason, format, args...)
	}
	return err
}

// isTrue reports whether a condition holds for the object's current generation.
func isTrue(obj conditions.Getter, condition string) bool {
	return findingOf(obj, condition).status == metav1.ConditionTrue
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
