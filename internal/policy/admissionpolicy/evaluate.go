package admissionpolicy

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
)

// Verdict is a reason for which an API server would refuse an object, or for which that is not known.
type Verdict struct {
	// Expression is the validation's. It is empty if the verdict is that of the whole policy.
	Expression     string
	Field, Message string
	Unknown        bool
}

// Evaluate runs the policy under the API server's cost limits, and returns no verdict if the object passes. The param's
// value is nil for none.
func (p *Policy) Evaluate(ctx context.Context, m Match, param Document) []Verdict {
	r := m.request
	if m.version != r.Type.Version && !r.SameInAllVersions {
		return []Verdict{{Unknown: true, Message: fmt.Sprintf(
			"the policy reads the version %s, and only an API server can convert the file's %s",
			m.version, r.Type.Version)}}
	}
	in := &inputs{request: r, attributes: r.versioned(m.operation, m.version), param: param, gaps: map[string]gap{}}
	ctx = context.WithValue(ctx, inputsKey{}, in)

	// The matcher takes a condition with an unknown result to hold.
	conditions := p.conditions.Match(ctx, in.attributes, nil, nil)
	for _, condition := range p.spec.MatchConditions {
		if g, isUnknown := in.gaps[condition.Expression]; isUnknown {
			m.doubt = cmp.Or(m.doubt, g.String())
		}
	}
	var verdicts []Verdict
	switch {
	case conditions.Error != nil:
		verdicts = []Verdict{p.errorVerdict(conditions.Error.Error(), in.isSensitive())}
	case conditions.Matches:
		verdicts = p.validate(ctx, in)
	}
	for i := range verdicts {
		verdicts[i] = m.weaken(verdicts[i])
	}
	return verdicts
}

// Misconfigured returns the verdict of a binding that cannot run, such as for lack of its params.
func (p *Policy) Misconfigured(m Match, cause string) Verdict {
	return m.weaken(p.errorVerdict(cause, false))
}

// weaken makes a refusal unknown if the binding may not apply. An object that passes does so either way.
func (m Match) weaken(v Verdict) Verdict {
	v.Message = strings.Join(strings.Fields(v.Message), " ")
	if m.doubt != "" && !v.Unknown {
		v.Unknown = true
		v.Message = fmt.Sprintf("whether the policy applies depends on %s. If it does: %s", m.doubt, v.Message)
	}
	return v
}

func (p *Policy) validate(ctx context.Context, in *inputs) (verdicts []Verdict) {
	var namespace *corev1.Namespace
	if in.request.Type.Namespaced {
		// The activation gives its content, once an expression reads it.
		namespace = &corev1.Namespace{}
	}
	resource := in.attributes.GetResource().GroupResource().WithVersion(in.attributes.VersionedKind.Version)
	result := p.validator.Validate(ctx, resource, in.attributes, nil, namespace, celconfig.RuntimeCELCostBudget, nil)
	if len(result.Decisions) != len(p.spec.Validations) {
		// The validator stopped early, and gives one decision for all.
		return []Verdict{p.errorVerdict(result.Decisions[0].Message, in.isSensitive())}
	}
	for i, decision := range result.Decisions {
		if decision.Action == validating.ActionDeny {
			v := p.verdictOf(p.spec.Validations[i], decision, in)
			v.Expression, v.Field = p.spec.Validations[i].Expression, blamedField(p.fields[i], in.request.Object.Value)
			verdicts = append(verdicts, v)
		}
	}
	// An annotation that fails refuses the request too. One that only records what a file lacks does not.
	for i, annotation := range result.AuditAnnotations {
		expression := p.spec.AuditAnnotations[i].ValueExpression
		if annotation.Action == validating.AuditAnnotationActionError && in.gaps[expression] == 0 {
			v := p.errorVerdict(annotation.Error, in.isSensitive())
			v.Expression = expression
			verdicts = append(verdicts, v)
		}
	}
	return verdicts
}

func (p *Policy) verdictOf(validation admissionv1.Validation, decision validating.PolicyDecision, in *inputs) Verdict {
	stated := cmp.Or(validation.Message, "failed expression: "+validation.Expression)
	g, isUnknown := in.gaps[validation.Expression]
	switch {
	case isUnknown:
		return Verdict{Unknown: true, Message: fmt.Sprintf("%s depends on %s", validation.Expression, g)}
	case decision.Evaluation == validating.EvalError:
		return p.errorVerdict(decision.Message, in.isSensitive())
	case in.isSensitive():
		return Verdict{Message: stated}
	}
	return Verdict{Message: decision.Message}
}

// errorVerdict applies the failure policy. An error that the API server would ignore is still no pass.
func (p *Policy) errorVerdict(message string, sensitive bool) Verdict {
	// The validator gives its errors as text.
	isTooCostly := slices.ContainsFunc([]string{costLimitExceeded, "running out of cost budget"},
		func(text string) bool { return strings.Contains(message, text) })
	switch {
	case isTooCostly:
		message = "the policy exceeds the API server's cost limit"
	case sensitive:
		message = "an expression resulted in an error, which is not shown for a sensitive object"
	}
	if p.spec.FailurePolicy != nil && *p.spec.FailurePolicy == admissionv1.Ignore {
		return Verdict{Unknown: true, Message: message + "; with failurePolicy Ignore, an API server admits the object"}
	}
	message += "; with failurePolicy Fail, an API server refuses the object"
	return Verdict{Unknown: isTooCostly, Message: message}
}
