package policy

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/policy/admissionpolicy"
)

// admission reports the objects that some ValidatingAdmissionPolicies would refuse. A finding's rule is the policy's
// name.
type admission struct {
	policies []*admissionpolicy.Policy
	// bundled are the other objects of the policies' files. They would be applied too, so they hide the folder's.
	bundled []*Object
	// named holds the resources and the versions that rules name, by group. The group may be "*".
	named map[string]ruleNames
}

func newAdmission(files []File, sensitive catalog.Names) (Check, error) {
	var texts []admissionpolicy.File
	for _, file := range files {
		texts = append(texts, admissionpolicy.File(file))
	}
	set, err := admissionpolicy.Read(texts)
	if err != nil {
		return nil, err
	}
	a := &admission{policies: set.Policies, named: namesInRules(set.Policies)}
	for _, doc := range set.Objects {
		id, _ := manifest.Identify(doc)
		if manifest.IsBuiltInClusterScoped(id) {
			id.Namespace = ""
		}
		a.bundled = append(a.bundled, NewObject(id, doc, IsNamedSensitive(sensitive, objects.KindOf(id))))
	}
	return a, nil
}

func (*admission) Name() string { return CheckPolicyRef }

func (a *admission) AppliesTo(id manifest.ID) bool {
	if catalog.IsDerived(objects.KindOf(id)) || isAdmissionPolicy(id) {
		return false
	}
	resource := builtInResource(objects.KindOf(id))
	return slices.ContainsFunc(a.policies, func(p *admissionpolicy.Policy) bool {
		return p.MayMatch(id.Group, resource)
	})
}

// isAdmissionPolicy reports whether an API server exempts a kind, so that no policy can prevent its own repair.
func isAdmissionPolicy(id manifest.ID) bool {
	return id.Group == "admissionregistration.k8s.io" && slices.Contains([]string{
		"ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding",
		"MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding",
	}, id.Kind)
}

func (a *admission) Judge(ctx context.Context, o *Object, folder Folder) (findings []Finding) {
	bundled := withBundled{folder, a.bundled}
	requests := a.requestsFor(o, bundled)
	for _, p := range a.policies {
		byRequest := make([][]Finding, len(requests))
		for i, request := range requests {
			for _, match := range p.Bound(request) {
				for _, v := range evaluate(ctx, p, match, request, bundled) {
					byRequest[i] = append(byRequest[i], findingOfVerdict(p.Name, v))
				}
			}
		}
		findings = append(findings, reconcilePlurals(requests, byRequest)...)
	}
	return findings
}

// reconcilePlurals makes a failure unknown unless it holds for each plural that the object's kind may have.
func reconcilePlurals(requests []*admissionpolicy.Request, byRequest [][]Finding) (findings []Finding) {
	for i, found := range byRequest {
		for _, f := range found {
			lacksIt := func(others []Finding) bool { return !slices.Contains(others, f) }
			if t := requests[i].Type; f.Result == Fail && slices.ContainsFunc(byRequest, lacksIt) {
				f.Result = Unknown
				f.Message = fmt.Sprintf("the plural of %s is not known; mirror its CustomResourceDefinition, or put "+
					"that beside the policy. If it is %s: %s", t.Kind, t.Resource, f.Message)
			}
			findings = append(findings, f)
		}
	}
	return findings
}

// findingOfVerdict leaves the binding and the param out of the subject, so an object breaks each validation once.
func findingOfVerdict(policy string, v admissionpolicy.Verdict) Finding {
	finding := Finding{Rule: policy, Subject: v.Expression, Field: v.Field, Message: v.Message, Result: Fail}
	if v.Unknown {
		finding.Result = Unknown
	}
	return finding
}

// evaluate runs a policy once for each of a binding's params.
func evaluate(
	ctx context.Context, p *admissionpolicy.Policy, match admissionpolicy.Match, r *admissionpolicy.Request,
	folder Folder,
) (verdicts []admissionpolicy.Verdict) {
	if match.ParamRef == nil {
		return p.Evaluate(ctx, match, admissionpolicy.Document{})
	}
	params, err := findParams(p.ParamKind, *match.ParamRef, r, folder)
	if refused, isRefused := errors.AsType[misconfigured](err); isRefused {
		return append(verdicts, p.Misconfigured(match, refused.Error()))
	}
	if err != nil {
		return append(verdicts, admissionpolicy.Verdict{Unknown: true, Message: err.Error()})
	}
	for _, param := range params {
		if ctx.Err() != nil {
			break
		}
		verdicts = append(verdicts, p.Evaluate(ctx, match, documentOf(param, folder))...)
	}
	return verdicts
}

func documentOf(o *Object, folder Folder) admissionpolicy.Document {
	return admissionpolicy.Document{Value: o.WithDefaults(folder), Sensitive: o.Sensitive}
}
