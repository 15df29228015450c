package controllers

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/engine/watch"
)

// authorize returns the source namespaces of each item, or nil if the rule must not run.
func (c *ruleCompiler) authorize(rule *api.WatchRule) ([][]string, finding) {
	namespaces := make([][]string, len(rule.Spec.Rules))
	var usesLabels, others, empty bool
	for i, item := range rule.Spec.Rules {
		wanted := cmp.Or(item.SourceNamespace, rule.Namespace)
		deny := func(remedy string) finding {
			return refused(api.SourceNamespaceNotAllowedReason, "spec.rules[%d] may not watch the source namespace %q; %s", i, wanted, remedy)
		}
		declared := c.target.Spec.AllowedSourceNamespaces != nil
		switch {
		case wanted != rule.Namespace && !c.cluster.Spec.AllowSourceNamespaceOverride:
			return nil, deny(fmt.Sprintf("set spec.allowSourceNamespaceOverride on the ClusterProvider %s", c.cluster.Name))
		case wanted != rule.Namespace && !declared:
			return nil, deny(fmt.Sprintf("set spec.allowedSourceNamespaces on the GitTarget %s", c.target.Name))
		}
		namespaces[i], others = []string{wanted}, others || wanted != rule.Namespace
		if !declared || c.policy.lists(wanted) {
			continue
		}
		usesLabels = usesLabels || c.policy.selector != nil
		selected, known := c.selectedNamespaces()
		if wanted == "*" {
			namespaces[i] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.policy.names, selected))))
			empty = empty || len(namespaces[i]) == 0
		} else if known && !slices.Contains(selected, wanted) {
			return nil, deny(fmt.Sprintf("add it to spec.allowedSourceNamespaces of the GitTarget %s", c.target.Name))
		}
	}
	switch {
	case usesLabels && errors.Is(c.labelsErr, watch.ErrNotListed):
		return nil, pending(api.CheckingSourceNamespacePolicyReason, "%v", c.labelsErr)
	case usesLabels && !c.labelsKnown:
		return nil, refused(api.SourceNamespacePolicyUnavailableReason, "the target's selector needs the source's credential to list and watch namespaces; allow that, or use names: %v", c.labelsErr)
	case usesLabels && c.labelsErr != nil:
		return namespaces, pending(api.SourceNamespacePolicyUnavailableReason, "the namespaces that were last admitted stay in force: %v", c.labelsErr)
	case empty:
		return namespaces, holds(api.NoAdmittedSourceNamespacesReason, "the GitTarget admits no source namespace yet")
	case others:
		return namespaces, holds(api.SourceNamespaceAllowedReason, "the GitTarget admits the source namespaces")
	}
	return namespaces, holds(api.LegacySourceNamespaceReason, "the rule watches the source namespace named like its own")
}

// selectedNamespaces lists those that the target's selector admits, and reports
// whether that is known.
func (c *ruleCompiler) selectedNamespaces() ([]string, bool) {
	if c.policy.selector == nil {
		return nil, true
	}
	if !c.needsLabels {
		all, err := c.mirror.Namespaces()
		c.needsLabels, c.labelsKnown, c.labelsErr = true, all != nil, err
		for name, set := range all {
			if c.policy.selector.Matches(set) {
				c.selected = append(c.selected, name)
			}
		}
	}
	return c.selected, c.labelsKnown
}
