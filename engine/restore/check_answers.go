package restore

import (
	"cmp"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
)

// earlierSteps knows what a plan writes. A dry run meets the cluster without any of that.
type earlierSteps struct {
	actions map[manifest.ID]Action
	// limits has a ResourceQuota or a LimitRange for each namespace in which one is written.
	limits map[string]manifest.ID
}

func newEarlierSteps(steps []*Step) earlierSteps {
	e := earlierSteps{actions: map[manifest.ID]Action{}, limits: map[string]manifest.ID{}}
	for _, s := range steps {
		if writesObject(s) {
			e.actions[objects.Key(s.ID)] = s.Action
			if stageOfObject(s.ID, nil) == stageLimits {
				e.limits[s.ID.Namespace] = s.ID
			}
		}
	}
	return e
}

func (e earlierSteps) creates(key manifest.ID) bool { return e.actions[key] == Create }

// judgeAnswer decides what the answer to a step's dry run says of the step itself.
func (e earlierSteps) judgeAnswer(t *task, err error) verdict {
	if err == nil || t.Action == Create && apierrors.IsAlreadyExists(err) {
		return verdict{}
	}
	if needed, found := e.mayRemoveCause(t, err); found {
		return unchecked(CauseAdmission, fmt.Sprintf("the cluster can judge it only once the %s is restored", needed))
	}
	message := redact(err, t.isSensitive()).Error()
	if webhook := unansweredWebhook(err); webhook != "" {
		return problem(CauseAdmission, webhook+" does not answer: "+message)
	}
	if isBusy(err) {
		return unchecked(CauseAdmission, "the cluster did not judge it: "+message)
	}
	return problem(CauseAdmission, message)
}

// mayRemoveCause returns the object of the plan that a refusal may be for want of.
func (e earlierSteps) mayRemoveCause(t *task, err error) (needed manifest.ID, found bool) {
	if t.Action == Delete || isDenied(err) {
		return manifest.ID{}, false
	}
	content := contentOf(t.Ours)
	text := func(holder, key string) string {
		value, _ := mapAt(content, holder)[key].(string)
		return value
	}
	switch {
	case mentions(err, "error looking up service account"):
		name := cmp.Or(text("spec", "serviceAccountName"), "default")
		needed = manifest.ID{Kind: "ServiceAccount", Namespace: t.ID.Namespace, Name: name}
	case mentions(err, "no PriorityClass with name"):
		needed = manifest.ID{Group: "scheduling.k8s.io", Kind: "PriorityClass", Name: text("spec", "priorityClassName")}
	case apierrors.IsForbidden(err) && mentions(err, "RuntimeClass"):
		needed = manifest.ID{Group: "node.k8s.io", Kind: "RuntimeClass", Name: text("spec", "runtimeClassName")}
	case apierrors.IsForbidden(err) && mentions(err, "violates PodSecurity"):
		needed = manifest.ID{Kind: "Namespace", Name: t.ID.Namespace}
	case isOverLimit(err):
		needed = e.limits[t.ID.Namespace]
	case apierrors.IsNotFound(err) && content["roleRef"] != nil:
		needed = manifest.ID{Group: t.ID.Group, Kind: text("roleRef", "kind"), Name: text("roleRef", "name")}
		if needed.Kind == "Role" {
			needed.Namespace = t.ID.Namespace
		}
	case isCustom(t.Step) && (apierrors.IsInvalid(err) || apierrors.IsBadRequest(err)):
		name := t.typ.QualifiedName()
		needed = manifest.ID{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition", Name: name}
	}
	_, found = e.actions[objects.Key(needed)]
	return needed, found
}
