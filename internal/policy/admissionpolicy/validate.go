package admissionpolicy

import (
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// The API server's own validation is in k8s.io/kubernetes, which cannot be imported. This file repeats the rules
// without which a mistake would make a policy match nothing, or mean something else.

func validatePolicy(spec admissionv1.ValidatingAdmissionPolicySpec) error {
	path := field.NewPath("spec")
	errs := oneOf(path.Child("failurePolicy"), spec.FailurePolicy, admissionv1.Fail, admissionv1.Ignore)
	errs = append(errs, validateMatchResources(path.Child("matchConstraints"), spec.MatchConstraints)...)
	if spec.MatchConstraints == nil || len(spec.MatchConstraints.ResourceRules) == 0 {
		errs = append(errs, field.Required(path.Child("matchConstraints", "resourceRules"), ""))
	}
	if len(spec.Validations)+len(spec.AuditAnnotations) == 0 {
		errs = append(errs, field.Required(path.Child("validations"), ""))
	}
	if kind := spec.ParamKind; kind != nil {
		if version, err := schema.ParseGroupVersion(kind.APIVersion); err != nil || version.Version == "" {
			errs = append(errs, field.Invalid(path.Child("paramKind", "apiVersion"), kind.APIVersion,
				"must be a version, or group/version"))
		}
		if kind.Kind == "" {
			errs = append(errs, field.Required(path.Child("paramKind", "kind"), ""))
		}
	}
	return errs.ToAggregate()
}

func validateBinding(spec admissionv1.ValidatingAdmissionPolicyBindingSpec) error {
	path := field.NewPath("spec")
	errs := validateMatchResources(path.Child("matchResources"), spec.MatchResources)
	errs = append(errs, someOf(path.Child("validationActions"), spec.ValidationActions,
		admissionv1.Deny, admissionv1.Warn, admissionv1.Audit)...)
	if ref := spec.ParamRef; ref != nil {
		path := path.Child("paramRef")
		if (ref.Name == "") == (ref.Selector == nil) {
			errs = append(errs, field.Required(path, "set either name or selector"))
		}
		action := path.Child("parameterNotFoundAction")
		if ref.ParameterNotFoundAction == nil {
			errs = append(errs, field.Required(action, "set it to Allow or Deny"))
		}
		errs = append(errs,
			oneOf(action, ref.ParameterNotFoundAction, admissionv1.AllowAction, admissionv1.DenyAction)...)
		errs = append(errs, validateSelector(path.Child("selector"), ref.Selector)...)
	}
	return errs.ToAggregate()
}

func validateMatchResources(path *field.Path, match *admissionv1.MatchResources) field.ErrorList {
	if match == nil {
		return nil
	}
	return slices.Concat(
		oneOf(path.Child("matchPolicy"), match.MatchPolicy, admissionv1.Exact, admissionv1.Equivalent),
		validateSelector(path.Child("namespaceSelector"), match.NamespaceSelector),
		validateSelector(path.Child("objectSelector"), match.ObjectSelector),
		validateRules(path.Child("resourceRules"), match.ResourceRules),
		validateRules(path.Child("excludeResourceRules"), match.ExcludeResourceRules),
	)
}

func validateRules(path *field.Path, rules []admissionv1.NamedRuleWithOperations) (errs field.ErrorList) {
	for i, rule := range rules {
		path := path.Index(i)
		errs = slices.Concat(errs,
			someOf(path.Child("operations"), rule.Operations, admissionv1.OperationAll,
				admissionv1.Create, admissionv1.Update, admissionv1.Delete, admissionv1.Connect),
			oneOf(path.Child("scope"), rule.Scope,
				admissionv1.AllScopes, admissionv1.ClusterScope, admissionv1.NamespacedScope),
			validateNames(path.Child("apiGroups"), rule.APIGroups),
			validateNames(path.Child("apiVersions"), rule.APIVersions),
			validateNames(path.Child("resources"), rule.Resources),
		)
	}
	return errs
}

func validateNames(path *field.Path, names []string) (errs field.ErrorList) {
	if len(names) == 0 {
		return field.ErrorList{field.Required(path, "")}
	}
	for i, name := range names {
		// An API server accepts such a rule, and never matches it.
		if name != strings.ToLower(strings.TrimSpace(name)) {
			errs = append(errs, field.Invalid(path.Index(i), name, "must be in lower case, with no spaces"))
		}
	}
	return errs
}

func validateSelector(path *field.Path, selector *metav1.LabelSelector) field.ErrorList {
	return metavalidation.ValidateLabelSelector(selector, metavalidation.LabelSelectorValidationOptions{}, path)
}

// oneOf accepts nil.
func oneOf[T ~string](path *field.Path, value *T, allowed ...T) field.ErrorList {
	if value == nil || slices.Contains(allowed, *value) {
		return nil
	}
	return field.ErrorList{field.NotSupported(path, *value, allowed)}
}

// someOf refuses an empty list.
func someOf[T ~string](path *field.Path, values []T, allowed ...T) (errs field.ErrorList) {
	if len(values) == 0 {
		return field.ErrorList{field.Required(path, "")}
	}
	for i := range values {
		errs = append(errs, oneOf(path.Index(i), &values[i], allowed...)...)
	}
	return errs
}
