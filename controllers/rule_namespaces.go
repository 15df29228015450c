package controllers

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/engine/watch"
	"github.com/backflow-hub/backflow/internal/access"
)

// allNamespaces, as a sourceNamespace, stands for every one that the policy admits.
const allNamespaces = "*"

// sourcePolicy says which source namespaces the WatchRules of one target may read.
type sourcePolicy struct {
	// provider is what the ClusterProvider gives the target's namespace.
	provider access.Decision
	// target is the target's allowedSourceNamespaces, or nil if it has none.
	target *access.Matcher
}

// namespaceLabels holds the labels of each Namespace of a source. It is nil until they have been listed.
type namespaceLabels map[string]labels.Labels

func (p sourcePolicy) isGranted() bool { return p.provider.Level == access.Granted }

// limits returns the matchers that must all admit a source namespace.
func (p sourcePolicy) limits() (limits []access.Matcher) {
	if p.isGranted() {
		limits = append(limits, p.provider.Sources)
	}
	if p.target != nil {
		limits = append(limits, *p.target)
	}
	return limits
}

// needsLabels reports whether it takes the labels of the source's Namespaces to resolve a sourceNamespace.
// Where names are enough, the source's credential need not be allowed to list Namespaces.
func (p sourcePolicy) needsLabels(wanted string) bool {
	limits := p.limits()
	if wanted != allNamespaces {
		return slices.ContainsFunc(limits, func(m access.Matcher) bool { return m.NeedsLabels(wanted) })
	}
	for _, limit := range limits {
		if !limit.HasSelector() {
			return slices.ContainsFunc(limit.Names(), p.needsLabels)
		}
	}
	return len(limits) > 0
}

// admitted lists, in order, the source namespaces that * stands for.
func (p sourcePolicy) admitted(all namespaceLabels) []string {
	candidates := slices.Collect(maps.Keys(all))
	limits := p.limits()
	for _, limit := range limits {
		candidates = append(candidates, limit.Names()...)
	}
	for _, limit := range limits {
		candidates = slices.DeleteFunc(candidates, func(name string) bool { return !limit.Matches(name, all[name]) })
	}
	slices.Sort(candidates)
	return slices.Compact(candidates)
}

// Admits implements watch.NamespacePolicy.
func (p sourcePolicy) Admits(namespace string, its labels.Labels) bool {
	return !slices.ContainsFunc(p.limits(), func(limit access.Matcher) bool { return !limit.Matches(namespace, its) })
}

// denial returns what to change so that a rule may read a sourceNamespace, or "" if nothing forbids it.
// A selector forbids nothing while the labels are not known; the rule then waits for them.
func (c *ruleCompiler) denial(wanted string, all namespaceLabels) string {
	excludes := func(m access.Matcher) bool {
		undecided := all == nil && m.NeedsLabels(wanted)
		return wanted != allNamespaces && !undecided && !m.Matches(wanted, all[wanted])
	}
	policy := c.policy
	// Without a grant, any namespace but the rule's own takes the provider's override and the target's policy.
	needsOverride := !policy.isGranted() && wanted != c.target.Namespace
	switch {
	case policy.isGranted() && excludes(policy.provider.Sources):
		return fmt.Sprintf("add it to the grant for %s in spec.grants of the ClusterProvider %s",
			c.target.Namespace, c.cluster.Name)
	case needsOverride && policy.provider.Level != access.AllNamespaces:
		return fmt.Sprintf("give %s a grant in spec.grants of the ClusterProvider %s, "+
			"or set spec.allowSourceNamespaceOverride there", c.target.Namespace, c.cluster.Name)
	case needsOverride && policy.target == nil:
		return fmt.Sprintf("set spec.allowedSourceNamespaces on the GitTarget %s", c.target.Name)
	case policy.target != nil && excludes(*policy.target):
		return fmt.Sprintf("add it to spec.allowedSourceNamespaces of the GitTarget %s", c.target.Name)
	}
	return ""
}

// authorize returns the source namespaces of each item, or nil if the rule must not run.
func (c *ruleCompiler) authorize(rule *api.WatchRule) ([][]string, finding) {
	namespaces := make([][]string, len(rule.Spec.Rules))
	var usesLabels, others, empty bool
	for i, item := range rule.Spec.Rules {
		wanted := cmp.Or(item.SourceNamespace, rule.Namespace)
		remedy := c.denial(wanted, nil)
		if remedy == "" && c.policy.needsLabels(wanted) {
			usesLabels = true
			remedy = c.denial(wanted, c.readLabels())
		}
		if remedy != "" {
			return nil, refused(api.SourceNamespaceNotAllowedReason,
				"spec.rules[%d] may not watch the source namespace %q; %s", i, wanted, remedy)
		}
		namespaces[i] = []string{wanted}
		if wanted == allNamespaces {
			namespaces[i] = c.policy.admitted(c.labels)
		}
		others = others || wanted != rule.Namespace
		empty = empty || len(namespaces[i]) == 0
	}

	admitter := "the GitTarget"
	if c.policy.isGranted() {
		admitter = "the ClusterProvider's grant"
	}
	if c.policy.isGranted() && c.policy.target != nil {
		admitter += ", as the GitTarget narrows it,"
	}
	switch {
	case usesLabels && errors.Is(c.labelsErr, watch.ErrNotListed):
		return nil, pending(api.CheckingSourceNamespacePolicyReason, "%v", c.labelsErr)
	case usesLabels && c.labels == nil:
		return nil, refused(api.SourceNamespacePolicyUnavailableReason, "a selector of source namespaces needs the "+
			"source's credential to list and watch namespaces; allow that, or use names: %v", c.labelsErr)
	case usesLabels && c.labelsErr != nil:
		return namespaces, pending(api.SourceNamespacePolicyUnavailableReason,
			"the namespaces that were last admitted stay in force: %v", c.labelsErr)
	case empty:
		return namespaces, holds(api.NoAdmittedSourceNamespacesReason, "%s admits no source namespace yet", admitter)
	case others:
		return namespaces, holds(api.SourceNamespaceAllowedReason, "%s admits the source namespaces", admitter)
	}
	return namespaces, holds(api.LegacySourceNamespaceReason, "the rule watches the source namespace named like its own")
}

// authorizeClusterRule returns the zero finding if the target may mirror cluster-scoped objects. An administrator
// writes the rule, but the target's namespace chooses the repository, and a grant is all that it may read.
func (c *ruleCompiler) authorizeClusterRule() finding {
	if !c.policy.isGranted() {
		return finding{}
	}
	return refused(api.GitTargetNamespaceNotAuthorizedReason, "spec.grants of the ClusterProvider %s limits the "+
		"namespace %s to some source namespaces; mirror cluster-scoped objects from a namespace that has no grant",
		c.cluster.Name, c.target.Namespace)
}

// readLabels reads the labels once, so that all of a target's rules see the same ones.
func (c *ruleCompiler) readLabels() namespaceLabels {
	if c.needsLabels {
		return c.labels
	}
	listed, err := c.mirror.Namespaces()
	c.needsLabels, c.labelsErr = true, err
	if listed != nil {
		c.labels = make(namespaceLabels, len(listed))
	}
	for name, its := range listed {
		c.labels[name] = its
	}
	return c.labels
}
