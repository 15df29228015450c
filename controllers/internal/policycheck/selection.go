package policycheck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/fluxcd/pkg/runtime/conditions"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/policycheck/source"
	"github.com/backflow-hub/backflow/controllers/internal/shared/branches"
	"github.com/backflow-hub/backflow/controllers/internal/shared/index"
	"github.com/backflow-hub/backflow/controllers/internal/shared/readable"
	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/internal/access"
	"github.com/backflow-hub/backflow/internal/rules"
)

var errNotWritten = errors.New("it has not written its folder yet")

// target is a selected GitTarget.
type target struct {
	name    string
	uid     types.UID
	cluster string
	// refusal says why the folder may not be read. The fields after it are then empty.
	refusal string
	branch  branches.Key
	path    string
}

// selected is a target with what decides which objects it mirrors.
type selected struct {
	target
	mirrored source.Target
	// version changes whenever mirrored does.
	version string
}

// surroundings are the objects that a selection depends on.
type surroundings struct {
	readable.Namespace
	// These rules are by the name of their target.
	watchRules   map[string][]api.WatchRule
	clusterRules map[string][]api.ClusterWatchRule
	sensitive    catalog.Names
}

func (r *Reconciler) readSurroundings(ctx context.Context, name string) (surroundings, error) {
	var watchRules api.WatchRuleList
	var clusterRules api.ClusterWatchRuleList
	namespace, err := readable.ReadNamespace(ctx, r.Client, name)
	if err := errors.Join(err,
		r.Client.List(ctx, &watchRules, client.InNamespace(name), client.UnsafeDisableDeepCopy),
		r.Client.List(ctx, &clusterRules, client.UnsafeDisableDeepCopy),
	); err != nil {
		return surroundings{}, err
	}
	around := surroundings{
		Namespace: namespace, sensitive: catalog.Sensitive(r.Sensitive...),
		watchRules: map[string][]api.WatchRule{}, clusterRules: map[string][]api.ClusterWatchRule{},
	}
	for _, rule := range watchRules.Items {
		around.watchRules[rule.Spec.TargetRef.Name] = append(around.watchRules[rule.Spec.TargetRef.Name], rule)
	}
	for _, rule := range clusterRules.Items {
		if key := index.GitTargetOf(&rule); key.Namespace == name {
			around.clusterRules[key.Name] = append(around.clusterRules[key.Name], rule)
		}
	}
	return around, nil
}

// decideSelection returns the targets in the order of their names, or a finding if a selector is malformed.
func decideSelection(spec fleetapi.PolicyCheckSpec, around surroundings) (all []selected, _ error) {
	selector, err := readable.NewSelector(spec.TargetSelector, spec.ClusterSelector)
	if err != nil {
		return nil, err
	}
	for i := range around.Targets {
		candidate := &around.Targets[i]
		cluster := around.Clusters[candidate.Spec.ClusterProviderRef.Name]
		if !selector.Matches(candidate, cluster) {
			continue
		}
		chosen, err := around.describe(candidate, cluster)
		chosen.name, chosen.uid, chosen.cluster = candidate.Name, candidate.UID, candidate.Spec.ClusterProviderRef.Name
		if err != nil {
			chosen.refusal = fmt.Sprintf("the GitTarget %s is left out, because %v", candidate.Name, err)
		}
		all = append(all, chosen)
	}
	slices.SortFunc(all, func(a, b selected) int { return cmp.Compare(a.name, b.name) })
	return all, nil
}

// describe returns where a target's folder is and what it mirrors, or why it may not be read.
func (s surroundings) describe(chosen *api.GitTarget, cluster *api.ClusterProvider) (selected, error) {
	provider := s.Providers[chosen.Spec.ProviderRef.Name]
	path, pathErr := folder.CleanPath(chosen.Spec.Path)
	if err := cmp.Or(readable.Check(chosen, provider, cluster, s.Labels), pathErr); err != nil {
		return selected{}, err
	}
	// An empty folder would pass every check.
	if chosen.Status.LastCommit == "" {
		return selected{}, errNotWritten
	}
	policy, err := namespacePolicyOf(chosen, cluster, s)
	if err != nil {
		return selected{}, err
	}
	mirrored := source.Target{
		NamespacedName: client.ObjectKeyFromObject(chosen), Cluster: cluster.Name, Policy: policy,
		WatchRules: s.watchRules[chosen.Name], ClusterRules: s.clusterRules[chosen.Name],
		IsStopped: chosen.Spec.Suspend || !conditions.IsTrue(chosen, api.ValidatedCondition),
	}
	if !chosen.Spec.Encryption.Enabled() {
		mirrored.Withheld = s.sensitive
	}
	versions := []string{versionOf(chosen), versionOf(cluster)}
	for i := range mirrored.WatchRules {
		versions = append(versions, versionOf(&mirrored.WatchRules[i]))
	}
	for i := range mirrored.ClusterRules {
		versions = append(versions, versionOf(&mirrored.ClusterRules[i]))
	}
	// The cache lists in no fixed order.
	slices.Sort(versions)
	return selected{
		target:   target{branch: branches.KeyOf(provider, chosen.Spec.Branch), path: path},
		mirrored: mirrored, version: fmt.Sprint(versions, s.Labels, mirrored.IsStopped),
	}, nil
}

func namespacePolicyOf(chosen *api.GitTarget, cluster *api.ClusterProvider, s surroundings) (rules.Policy, error) {
	decision, err := access.Decide(cluster.Spec, chosen.Namespace, s.Labels)
	if err != nil || chosen.Spec.AllowedSourceNamespaces == nil {
		return rules.Policy{Provider: decision}, err
	}
	matcher, err := access.NewMatcher(chosen.Spec.AllowedSourceNamespaces)
	return rules.Policy{Provider: decision, Target: &matcher}, err
}

func versionOf(obj client.Object) string { return fmt.Sprint(obj.GetUID(), "@", obj.GetGeneration()) }
