package controllers

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/fluxcd/pkg/apis/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/engine"
	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/watch"
)

// ruleVerdict is what its target made of one generation of a rule.
type ruleVerdict struct {
	generation int64
	// authorized is zero for a ClusterWatchRule that may run.
	authorized finding
	active     bool
	// namespaces are the source namespaces of each item of a WatchRule.
	namespaces [][]string
}

// readsLike reports whether two verdicts have a mirror read the same objects.
func (v ruleVerdict) readsLike(other ruleVerdict) bool {
	return v.generation == other.generation && v.active == other.active &&
		slices.EqualFunc(v.namespaces, other.namespaces, slices.Equal)
}

// postpone returns the error for a reconcile that has compiled a target's rules, and then cannot go on for now.
// The mirror may keep running only if they are the rules that it has. Otherwise a target that fails each
// reconcile would go on reading what a grant no longer gives it, so the error is a finding, which stops it.
func (h *hub) postpone(target types.NamespacedName, rules map[string]ruleVerdict, err error) error {
	last := h.views.get(target)
	if last == nil || maps.EqualFunc(last.rules, rules, ruleVerdict.readsLike) {
		return err
	}
	h.queue.targets.wakeAfter(target, progressRetry)
	return retrying(meta.ProgressingWithRetryReason, "cannot take up a change to the rules or their access: %v", err)
}

// ruleCompiler turns a target's rules into the engine's.
type ruleCompiler struct {
	target  *api.GitTarget
	cluster *api.ClusterProvider
	policy  sourcePolicy
	// mirror may be nil.
	mirror *engine.Mirror

	rules    []watch.Rule
	verdicts map[string]ruleVerdict
	// needsLabels is true once a rule has depended on the labels of source namespaces.
	needsLabels bool
	labels      namespaceLabels
	labelsErr   error
}

func (c *ruleCompiler) compile(ctx context.Context, cache client.Reader) error {
	var namespaced api.WatchRuleList
	var clusterScoped api.ClusterWatchRuleList
	ofTarget := client.MatchingFields{byTarget: client.ObjectKeyFromObject(c.target).String()}
	if err := errors.Join(cache.List(ctx, &namespaced, ofTarget), cache.List(ctx, &clusterScoped, ofTarget)); err != nil {
		return err
	}
	for _, rule := range namespaced.Items {
		items, invalid := watchRuleItems(&rule)
		namespaces, authorized := c.authorize(&rule)
		for i := range min(len(items), len(namespaces)) {
			items[i].Namespaces, items[i].NamespacePolicy = namespaces[i], c.policy
		}
		active := invalid == nil && namespaces != nil
		c.add(&rule, items, ruleVerdict{authorized: authorized, active: active, namespaces: namespaces})
	}
	for _, rule := range clusterScoped.Items {
		items, invalid := clusterRuleItems(&rule)
		refusal := c.authorizeClusterRule()
		c.add(&rule, items, ruleVerdict{authorized: refusal, active: invalid == nil && refusal == finding{}})
	}
	// The cache's order varies, and the engine compares rules to see a change.
	slices.SortStableFunc(c.rules, func(a, b watch.Rule) int { return cmp.Compare(a.Owner, b.Owner) })
	return nil
}

func (c *ruleCompiler) add(rule client.Object, items []watch.Rule, verdict ruleVerdict) {
	verdict.generation, verdict.active = rule.GetGeneration(), verdict.active && rule.GetDeletionTimestamp() == nil
	if c.verdicts[string(rule.GetUID())] = verdict; verdict.active {
		c.rules = append(c.rules, items...)
	}
}

func watchRuleItems(rule *api.WatchRule) (items []watch.Rule, _ error) {
	for i, spec := range rule.Spec.Rules {
		item, err := compileItem(rule, i, spec.ResourceRule)
		if err != nil {
			return nil, err
		}
		item.Query.Namespaced = true
		items = append(items, item)
	}
	return items, nil
}

func clusterRuleItems(rule *api.ClusterWatchRule) (items []watch.Rule, _ error) {
	for i, spec := range rule.Spec.Rules {
		if spec.Scope != "" && spec.Scope != "Cluster" {
			return nil, refused(api.ClusterScopeOnlyReason, "spec.rules[%d].scope is %s; select namespaced types with a WatchRule", i, spec.Scope)
		}
		item, err := compileItem(rule, i, spec.ResourceRule)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

func compileItem(rule client.Object, index int, spec api.ResourceRule) (watch.Rule, error) {
	item := watch.Rule{
		Owner:    string(rule.GetUID()),
		Query:    catalog.Query{Resources: spec.Resources, Groups: spec.APIGroups, Versions: spec.APIVersions, Exclude: spec.Exclude},
		Selector: labels.Everything(),
	}
	if spec.ObjectSelector != nil {
		selector, err := metav1.LabelSelectorAsSelector(spec.ObjectSelector)
		if err != nil {
			return item, refused(api.InvalidObjectSelectorReason, "spec.rules[%d].objectSelector: %v", index, err)
		}
		item.Selector = selector
	}
	for _, op := range []watch.Op{watch.Create, watch.Update, watch.Delete} {
		if len(spec.Operations) == 0 || slices.Contains(spec.Operations, "*") || slices.Contains(spec.Operations, api.Operation(op.String())) {
			item.Operations |= op
		}
	}
	return item, nil
}
