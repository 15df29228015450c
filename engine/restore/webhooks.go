package restore

import (
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
)

// webhook is one webhook of a configuration that a plan writes. A mutating one has the same fields, and one more.
type webhook struct {
	admissionv1.ValidatingWebhook
	configuration *Step
}

func isWebhookConfiguration(id manifest.ID) bool {
	return id.Group == admissionv1.GroupName &&
		(id.Kind == "MutatingWebhookConfiguration" || id.Kind == "ValidatingWebhookConfiguration")
}

// writesObject reports whether a step is not refused, and is no delete.
func writesObject(s *Step) bool { return s.Err == nil && s.Action != Delete }

// webhooksOf returns the webhooks that some steps write.
func webhooksOf(steps ...*Step) []webhook {
	var hooks []webhook
	for _, s := range steps {
		if isWebhookConfiguration(s.ID) && writesObject(s) {
			for _, hook := range webhooksIn(contentOf(s.Ours)) {
				hooks = append(hooks, webhook{hook, s})
			}
		}
	}
	return hooks
}

// webhooksIn returns what it could read of a malformed document. The server refuses that one anyway.
func webhooksIn(content manifest.Map) []admissionv1.ValidatingWebhook {
	var configuration admissionv1.ValidatingWebhookConfiguration
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(content, &configuration)
	return configuration.Webhooks
}

// isCustom reports whether a step is about a custom resource.
func isCustom(s *Step) bool {
	return s.typ != nil && manifest.IsCustom(s.typ) && !catalog.IsDerived(s.typ.GroupKind())
}

// failsClosed reports whether the API server refuses a request while the webhook does not answer.
func (w webhook) failsClosed() bool {
	return w.FailurePolicy == nil || *w.FailurePolicy != admissionv1.Ignore
}

// isOperatorOf reports whether the webhook names the group or the type of a custom resource that a step writes. One
// that takes every type is a policy, and knows nothing of that resource.
func (w webhook) isOperatorOf(s *Step) bool {
	if !isCustom(s) || !writesObject(s) {
		return false
	}
	operation := admissionv1.Create
	if s.Action == Update {
		operation = admissionv1.Update
	}
	return slices.ContainsFunc(w.Rules, func(rule admissionv1.RuleWithOperations) bool {
		isNamed := slices.Contains(rule.APIGroups, s.typ.Group) || slices.Contains(rule.Resources, s.typ.Resource)
		return isNamed && covers(rule, operation, s.typ.Group, s.typ.Resource)
	})
}

// blocksEveryType reports whether no object of any type can be created while the webhook does not answer.
func (w webhook) blocksEveryType() bool { return w.blocksCreating("*", "*") }

func (w webhook) blocksCreating(group, resource string) bool {
	return w.failsClosed() && slices.ContainsFunc(w.Rules, func(rule admissionv1.RuleWithOperations) bool {
		return covers(rule, admissionv1.Create, group, resource)
	})
}

// covers leaves out the versions, since a rule also matches the other versions of its types by default.
func covers(rule admissionv1.RuleWithOperations, operation admissionv1.OperationType, group, resource string) bool {
	return containsAny(rule.Operations, operation, admissionv1.OperationAll) &&
		containsAny(rule.APIGroups, group, "*") && containsAny(rule.Resources, resource, resource+"/*", "*", "*/*")
}

func containsAny[T comparable](list []T, values ...T) bool {
	return slices.ContainsFunc(values, func(value T) bool { return slices.Contains(list, value) })
}

// orderAdmission puts each custom resource after the webhooks of its operator, which would otherwise neither change
// nor check it. The steps have their stages already.
func orderAdmission(steps []*Step) {
	hooks := webhooksOf(steps...)
	// Such a configuration would also block the Certificate that its own operator needs in order to start.
	blocking := map[*Step]bool{}
	for _, hook := range hooks {
		blocking[hook.configuration] = blocking[hook.configuration] || hook.blocksEveryType()
	}
	for _, hook := range hooks {
		for _, s := range steps {
			switch {
			case !hook.isOperatorOf(s):
			case !blocking[hook.configuration]:
				hook.configuration.stage, s.stage = stageOperatorWebhooks, stageAdmitted
			case s.stage != stageAdmitted:
				s.stage = stageAdmittedLast
			}
		}
	}
}
