package admissionpolicy

import (
	"cmp"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/policy/matching"
	corelisters "k8s.io/client-go/listers/core/v1"
)

// Match is a binding that applies to a request, or may.
type Match struct {
	// ParamRef is nil if the policy runs with no param.
	ParamRef *ParamRef

	request   *Request
	operation admission.Operation
	// version is the one in which the policy sees the object.
	version string
	// doubt says why it is not known whether the binding applies.
	doubt string
}

// Bound returns the matches of a request to create an object. If a policy judges an update otherwise, it also returns
// those of an update that changes nothing.
func (p *Policy) Bound(r *Request) (matches []Match) {
	for _, b := range p.bindings {
		for _, operation := range []admission.Operation{admission.Create, admission.Update} {
			attributes := r.attributes(operation, r.Object.Value)
			version, matched := p.constraints.matchByName(r, attributes)
			if matched {
				_, matched = b.resources.matchByName(r, attributes)
			}
			if !matched {
				continue
			}
			byPolicy, policyDoubt := p.constraints.matchNamespaceLabels(r, attributes)
			byBinding, bindingDoubt := b.resources.matchNamespaceLabels(r, attributes)
			if !byPolicy || !byBinding {
				break
			}
			matches = append(matches, Match{b.paramRef, r, operation, version, cmp.Or(policyDoubt, bindingDoubt)})
			if !p.tellsOperationsApart {
				break
			}
		}
	}
	return matches
}

// Rules returns the rules by which the policy and its bindings select or exclude types.
func (p *Policy) Rules() []admissionv1.NamedRuleWithOperations {
	rules := slices.Concat(p.constraints.stated.ResourceRules, p.constraints.stated.ExcludeResourceRules)
	for _, b := range p.bindings {
		rules = slices.Concat(rules, b.resources.stated.ResourceRules, b.resources.stated.ExcludeResourceRules)
	}
	return rules
}

// MayMatch reports whether the policy has a rule for a resource. An empty resource is any of the group.
func (p *Policy) MayMatch(group, resource string) bool {
	return slices.ContainsFunc(p.constraints.stated.ResourceRules, func(rule admissionv1.NamedRuleWithOperations) bool {
		isResource := func(name string) bool {
			name, isWhole := wholeResource(name)
			return isWhole && (resource == "" || name == "*" || name == resource)
		}
		return (slices.Contains(rule.APIGroups, "*") || slices.Contains(rule.APIGroups, group)) &&
			slices.ContainsFunc(rule.Operations, isWrite) && slices.ContainsFunc(rule.Resources, isResource)
	})
}

// Resources returns those whose creation or update the policy has a rule for. A group or a resource may be "*".
func (p *Policy) Resources() (resources []schema.GroupResource) {
	seen := map[schema.GroupResource]bool{}
	for _, rule := range p.constraints.stated.ResourceRules {
		for _, group := range rule.APIGroups {
			for _, name := range rule.Resources {
				name, isWhole := wholeResource(name)
				r := schema.GroupResource{Group: group, Resource: name}
				if isWhole && !seen[r] && slices.ContainsFunc(rule.Operations, isWrite) {
					seen[r], resources = true, append(resources, r)
				}
			}
		}
	}
	return resources
}

func isWrite(o admissionv1.OperationType) bool {
	return o != admissionv1.Delete && o != admissionv1.Connect
}

// wholeResource reports false for a rule's name of a subresource. "pods/*" also matches the Pod itself.
func wholeResource(name string) (_ string, isWhole bool) {
	name, subresource, _ := strings.Cut(name, "/")
	return name, subresource == "" || subresource == "*"
}

// criteria are a policy's matchConstraints or a binding's matchResources, with their defaults.
type criteria struct {
	stated              admissionv1.MatchResources
	objects, namespaces labels.Selector
	// namespaceNames is the part of namespaces that needs only the name, which is known without the Namespace.
	namespaceNames labels.Selector
	needsLabels    bool
}

func newCriteria(stated *admissionv1.MatchResources) (c criteria, err error) {
	c.stated = *cmp.Or(stated, &admissionv1.MatchResources{})
	c.stated.MatchPolicy = cmp.Or(c.stated.MatchPolicy, new(admissionv1.Equivalent))
	all := &metav1.LabelSelector{}
	if c.objects, err = metav1.LabelSelectorAsSelector(cmp.Or(c.stated.ObjectSelector, all)); err != nil {
		return c, err
	}
	if c.namespaces, err = metav1.LabelSelectorAsSelector(cmp.Or(c.stated.NamespaceSelector, all)); err != nil {
		return c, err
	}
	c.namespaceNames = labels.NewSelector()
	requirements, _ := c.namespaces.Requirements()
	for _, requirement := range requirements {
		if requirement.Key() == corev1.LabelMetadataName {
			c.namespaceNames = c.namespaceNames.Add(requirement)
		} else {
			c.needsLabels = true
		}
	}
	return c, nil
}

// These three implement matching.MatchCriteria.
func (c criteria) GetParsedNamespaceSelector() (labels.Selector, error) { return c.namespaces, nil }
func (c criteria) GetParsedObjectSelector() (labels.Selector, error)    { return c.objects, nil }
func (c criteria) GetMatchResources() admissionv1.MatchResources        { return c.stated }

// matchByName matches all but the labels of the object's Namespace. It returns the version that a rule names.
func (c criteria) matchByName(r *Request, attributes admission.Attributes) (version string, matched bool) {
	c.namespaces = c.namespaceNames
	if r.lacksNamespace() {
		c.namespaces = labels.Everything()
	}
	return c.match(r, attributes, map[string]string{corev1.LabelMetadataName: r.Namespace})
}

// matchNamespaceLabels completes matchByName. Where it cannot tell, it matches and says why.
func (c criteria) matchNamespaceLabels(r *Request, attributes admission.Attributes) (matched bool, doubt string) {
	var namespace unstructured.Unstructured
	switch {
	case r.lacksNamespace() && !c.namespaces.Empty():
		return true, unstatedNamespace.String()
	case !c.needsLabels:
		return true, ""
	case r.Type.Namespaced:
		if namespace.Object = r.NamespaceObject().Value; namespace.Object == nil {
			return true, missingNamespace.String()
		}
	}
	_, matched = c.match(r, attributes, namespace.GetLabels())
	return matched, ""
}

func (c criteria) match(r *Request, attributes admission.Attributes, namespaceLabels map[string]string) (string, bool) {
	// The matcher uses its client only for a Namespace that the lister lacks. Its errors come from those two, from
	// selectors that do not parse, and from a version with no kind. None can happen here.
	matcher := matching.NewMatcher(oneNamespace{labels: namespaceLabels}, nil)
	interfaces := &admission.RuntimeObjectInterfaces{EquivalentResourceMapper: equivalents{r}}
	matched, resource, _, _ := matcher.Matches(attributes, interfaces, c)
	return resource.Version, matched
}

// oneNamespace lists the namespace of one request.
type oneNamespace struct {
	corelisters.NamespaceLister
	labels map[string]string
}

func (n oneNamespace) Get(name string) (*corev1.Namespace, error) {
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: n.labels}}, nil
}
