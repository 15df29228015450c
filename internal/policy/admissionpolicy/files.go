package admissionpolicy

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/cel/environment"
	kjson "sigs.k8s.io/json"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
)

const (
	policyKind  = "ValidatingAdmissionPolicy"
	bindingKind = "ValidatingAdmissionPolicyBinding"

	// These bound the time that compiling takes.
	maxPolicies = 200
	maxFileSize = 1 << 20
)

// File holds YAML or JSON documents.
type File struct{ Name, Text string }

// Set is what some files hold.
type Set struct {
	Policies []*Policy
	// Objects are the params, and the Namespaces and CustomResourceDefinitions that params need.
	Objects []manifest.Map
}

// document is an object of a file.
type document struct {
	id    manifest.ID
	value manifest.Map
	// place is the file and the line.
	place string
}

func (d document) wrap(err error) error { return fmt.Errorf("%s: %s: %w", d.place, d.id, err) }

func (d document) is(kind string) bool {
	return d.id.Group == admissionv1.GroupName && d.id.Kind == kind
}

// Read compiles the policies of some files. It refuses what an API server would, and what it would have to leave out.
func Read(files []File) (*Set, error) {
	documents, err := readDocuments(files)
	if err != nil {
		return nil, err
	}
	var policies, bindings, others []document
	for _, d := range documents {
		switch {
		case d.is(policyKind):
			policies = append(policies, d)
		case d.is(bindingKind):
			bindings = append(bindings, d)
		default:
			others = append(others, d)
		}
	}
	if len(policies) > maxPolicies {
		return nil, fmt.Errorf("there are %d policies, and the limit is %d", len(policies), maxPolicies)
	}
	env, err := guardedEnvironment()
	if err != nil {
		return nil, err
	}
	set := &Set{}
	addPolicy := func(d document) error { return set.addPolicy(d, env) }
	for _, step := range []struct {
		documents []document
		add       func(document) error
	}{{policies, addPolicy}, {bindings, set.addBinding}, {others, set.addObject}} {
		for _, d := range step.documents {
			if err := step.add(d); err != nil {
				return nil, d.wrap(err)
			}
		}
	}
	if len(policies) == 0 {
		return nil, fmt.Errorf("%s has no %s", files[0].Name, policyKind)
	}
	for i, policy := range set.Policies {
		if err := policy.bindIfUnbound(); err != nil {
			return nil, policies[i].wrap(err)
		}
	}
	return set, nil
}

func (s *Set) addPolicy(d document, env *environment.EnvSet) error {
	var stated admissionv1.ValidatingAdmissionPolicy
	if err := decodeStrictly(d, &stated); err != nil {
		return err
	}
	if err := validatePolicy(stated.Spec); err != nil {
		return err
	}
	policy, err := compile(stated, env)
	if err == nil {
		s.Policies = append(s.Policies, policy)
	}
	return err
}

func (s *Set) addBinding(d document) error {
	var stated admissionv1.ValidatingAdmissionPolicyBinding
	if err := decodeStrictly(d, &stated); err != nil {
		return err
	}
	if err := validateBinding(stated.Spec); err != nil {
		return err
	}
	i := slices.IndexFunc(s.Policies, func(p *Policy) bool { return p.Name == stated.Spec.PolicyName })
	if i < 0 {
		return fmt.Errorf("spec.policyName: no file has the policy %q", stated.Spec.PolicyName)
	}
	return s.Policies[i].bind(stated.Spec)
}

func (s *Set) addObject(d document) error {
	isParam := slices.ContainsFunc(s.Policies, func(p *Policy) bool {
		return p.ParamKind.Group == d.id.Group && p.ParamKind.Kind == d.id.Kind
	})
	isBuiltIn := !manifest.IsCustom(&catalog.Type{Group: d.id.Group})
	switch groupKind := d.id.Group + "/" + d.id.Kind; {
	case isParam && isBuiltIn && d.id.Namespace == "" && !manifest.IsBuiltInClusterScoped(d.id):
		return errors.New("a param must state its namespace")
	case isParam, groupKind == "/Namespace", groupKind == "apiextensions.k8s.io/CustomResourceDefinition":
		s.Objects = append(s.Objects, d.value)
		return nil
	}
	return fmt.Errorf("it is not a %s, a binding, or of any policy's paramKind", policyKind)
}

func decodeStrictly(d document, into runtime.Object) error {
	// The beta version has the same fields.
	if d.id.Version != "v1" && d.id.Version != "v1beta1" {
		return errors.New("its apiVersion must be " + admissionv1.SchemeGroupVersion.String())
	}
	text, err := json.Marshal(d.value)
	if err != nil {
		return err
	}
	unknownFields, err := kjson.UnmarshalStrict(text, into)
	return cmp.Or(append(unknownFields, err)...)
}
