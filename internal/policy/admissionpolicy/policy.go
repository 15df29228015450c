package admissionpolicy

import (
	"errors"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/matchconditions"
)

// Policy is a compiled ValidatingAdmissionPolicy with its bindings. It is safe for concurrent use.
type Policy struct {
	Name string
	// ParamKind is empty if the policy has none.
	ParamKind schema.GroupVersionKind

	spec        admissionv1.ValidatingAdmissionPolicySpec
	constraints criteria
	bindings    []binding
	conditions  matchconditions.Matcher
	validator   validating.Validator
	// fields holds, for each validation, the paths of the object that it reads.
	fields [][]path
	// tellsOperationsApart is true if an update that changes nothing may get another verdict than a create.
	tellsOperationsApart bool
}

type binding struct {
	resources criteria
	paramRef  *ParamRef
}

// ParamRef says which objects are a binding's params.
type ParamRef struct {
	// Namespace is empty for that of the object which is judged, and for a cluster-scoped kind.
	Namespace string
	// Name is empty if Selector applies.
	Name     string
	Selector labels.Selector
	// Required is true if the policy cannot run without a param. Otherwise the object then passes.
	Required bool
}

func (p *Policy) bind(spec admissionv1.ValidatingAdmissionPolicyBindingSpec) (err error) {
	var b binding
	if b.resources, err = newCriteria(spec.MatchResources); err != nil {
		return err
	}
	if ref := spec.ParamRef; ref != nil && !p.ParamKind.Empty() {
		required := *ref.ParameterNotFoundAction == admissionv1.DenyAction
		b.paramRef = &ParamRef{Namespace: ref.Namespace, Name: ref.Name, Required: required}
		if b.paramRef.Selector, err = metav1.LabelSelectorAsSelector(ref.Selector); err != nil {
			return err
		}
	}
	p.bindings = append(p.bindings, b)
	return nil
}

// bindIfUnbound makes a policy with no binding apply to all that it matches. An API server would ignore it, but whoever
// gives it to a check wants it to run.
func (p *Policy) bindIfUnbound() error {
	switch {
	case len(p.bindings) > 0:
		return nil
	case !p.ParamKind.Empty():
		return errors.New("it has a paramKind, so it needs a binding that names its params")
	}
	return p.bind(admissionv1.ValidatingAdmissionPolicyBindingSpec{})
}
