package repository

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/live"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/watch"
	"github.com/backflow-hub/backflow/internal/access"
	"github.com/backflow-hub/backflow/internal/kube"
	"github.com/backflow-hub/backflow/internal/rules"
)

// ruleInputs is what decides which objects a target mirrors, as far as the user may read it.
type ruleInputs struct {
	target       *api.GitTarget
	watchRules   []api.WatchRule
	clusterRules []api.ClusterWatchRule
	// access is nil if the ClusterProvider cannot be read, as for a team member.
	access *access.Decision
	// These are true if the user may not list the kind.
	watchRulesHidden, clusterRulesHidden bool
}

// targetRules is what a target mirrors.
type targetRules struct {
	// rules is nil if they cannot be read.
	rules *live.Rules
	// namespace is that of the documents which state none. It is empty if there may be several.
	namespace string
	// notes name the rules that do not count.
	notes []string
}

// ReadAccess returns what the target's ClusterProvider lets it read. That is nothing if the provider is missing.
func (t *Target) ReadAccess(ctx context.Context) (access.Decision, error) {
	var provider api.ClusterProvider
	if err := t.Hub.Get(ctx, client.ObjectKey{Name: t.GitTarget.Spec.ClusterProviderRef.Name}, &provider); err != nil {
		return access.Decision{}, client.IgnoreNotFound(err)
	}
	var namespace corev1.Namespace
	err := t.Hub.Get(ctx, client.ObjectKey{Name: t.GitTarget.Namespace}, &namespace)
	switch {
	case err == nil:
		return access.Decide(provider.Spec, namespace.Name, labels.Set(namespace.Labels))
	case len(provider.Spec.GetGrants()) > 0:
		return access.Decision{}, err
	}
	// Without grants, a provider that names the namespace needs none of its labels.
	return access.Decide(provider.Spec, t.GitTarget.Namespace, nil)
}

// isTargetPath reports whether the folder is the target's. It may be in a clone or a copy of the target's repository.
func (r *Repository) isTargetPath() bool {
	path, err := folder.CleanPath(r.Target.GitTarget.Spec.Path)
	return err == nil && path == r.Path
}

func (t *Target) readRuleInputs(ctx context.Context) (ruleInputs, error) {
	target := &t.GitTarget
	in := ruleInputs{target: target}

	var watchRules api.WatchRuleList
	err := t.Hub.List(ctx, &watchRules, client.InNamespace(target.Namespace))
	in.watchRulesHidden = apierrors.IsForbidden(err)
	if err != nil && !in.watchRulesHidden {
		return ruleInputs{}, kube.HubReadError(err)
	}
	in.watchRules = slices.DeleteFunc(watchRules.Items, func(rule api.WatchRule) bool {
		return rule.Spec.TargetRef.Name != target.Name
	})

	var clusterRules api.ClusterWatchRuleList
	err = t.Hub.List(ctx, &clusterRules)
	in.clusterRulesHidden = apierrors.IsForbidden(err)
	if err != nil && !in.clusterRulesHidden {
		return ruleInputs{}, kube.HubReadError(err)
	}
	in.clusterRules = slices.DeleteFunc(clusterRules.Items, func(rule api.ClusterWatchRule) bool {
		return rule.Spec.TargetRef.Name != target.Name || rule.Spec.TargetRef.Namespace != target.Namespace
	})

	// A provider that is gone, as after a disaster, says nothing about what the target mirrored.
	decision, err := t.ReadAccess(ctx)
	if err == nil && decision.Level != access.None {
		in.access = &decision
	}
	return in, nil
}

// compileRules runs the hub's own decision. It takes a function that lists the labels of the cluster's Namespaces.
func compileRules(in ruleInputs, namespaces func() (map[string]manifest.Labels, error)) (targetRules, error) {
	target := in.target
	if in.watchRulesHidden {
		return targetRules{notes: []string{"You may not list the target's WatchRules, so they are not used"}}, nil
	}
	policy, err := policyOf(in)
	if err != nil {
		return targetRules{}, fmt.Errorf("spec.allowedSourceNamespaces of the GitTarget: %w", err)
	}
	compiled := rules.Compile(rules.Target{
		NamespacedName: client.ObjectKeyFromObject(target),
		Cluster:        target.Spec.ClusterProviderRef.Name,
		Policy:         policy,
		Namespaces:     namespaces,
	}, in.watchRules, in.clusterRules)

	// With an applier or pull requests, Git may lack an object that the rules select, such as one of a Helm release.
	// A restore must not delete that as if Git could bring it back.
	exact := in.access != nil && target.Spec.WritesWholeObjects()
	spec := watch.Spec{Rules: compiled.Rules, EditsOnly: !target.Spec.WritesWholeObjects()}
	result := targetRules{
		rules:     &live.Rules{Spec: spec, Exact: exact},
		namespace: defaultNamespace(in, compiled.Rules),
	}
	if !target.Spec.Encryption.Enabled() {
		result.rules.Withheld = catalog.Sensitive(target.Status.SensitiveResources...)
	}
	for _, rule := range in.watchRules {
		if !compiled.Results[rule.UID].Active {
			const note = "The WatchRule %s is not in force for this cluster, so it makes no object extra"
			result.notes = append(result.notes, fmt.Sprintf(note, rule.Name))
		}
	}
	switch {
	case in.clusterRulesHidden:
		result.notes = append(result.notes, "You may not list ClusterWatchRules, so no cluster-scoped object is extra")
	case len(in.watchRules)+len(in.clusterRules) == 0:
		result.notes = append(result.notes, "The target has no rule, so no object is extra")
	}
	return result, nil
}

// policyOf assumes the widest access where the provider's is not known. The rules are then not Exact.
func policyOf(in ruleInputs) (rules.Policy, error) {
	allowed := in.target.Spec.AllowedSourceNamespaces
	policy := rules.Policy{Provider: access.Decision{Level: access.AllNamespaces}}
	if in.access != nil {
		policy.Provider = *in.access
	} else if allowed == nil {
		allowed = &api.NamespaceMatcher{Names: rules.StatedNamespaces(in.watchRules)}
		if slices.Contains(allowed.Names, rules.AllNamespaces) {
			allowed = &api.NamespaceMatcher{Selector: &metav1.LabelSelector{}}
		}
	}
	if allowed == nil {
		return policy, nil
	}
	matcher, err := access.NewMatcher(allowed)
	policy.Target = &matcher
	return policy, err
}

// defaultNamespace goes by the names in the rules first, since an empty cluster has no Namespace that a selector
// could admit.
func defaultNamespace(in ruleInputs, compiled []watch.Rule) string {
	stated := rules.StatedNamespaces(in.watchRules)
	switch {
	case len(stated) == 0:
		return in.target.Namespace
	case len(stated) == 1 && stated[0] != rules.AllNamespaces:
		return stated[0]
	}
	return watch.SoleNamespace(compiled)
}
