package changealert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"

	"github.com/fluxcd/pkg/runtime/conditions"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/shared/branches"
	"github.com/backflow-hub/backflow/controllers/internal/shared/index"
	"github.com/backflow-hub/backflow/controllers/internal/shared/readable"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/remote"
)

// target is a selected GitTarget.
type target struct {
	key     types.NamespacedName
	uid     types.UID
	cluster string
	// path is the folder, cleaned.
	path string
	// isApplied is true if Flux or Argo CD applies the folder.
	isApplied bool
	// isStopped is true if the target may no longer read its folder. Only the commits that it made itself are its then.
	isStopped bool
}

// source is a branch that a selected target writes.
type source struct {
	key branches.Key
	// repository and forgeKind give the address of a commit.
	repository url.URL
	forgeKind  string
	// targets are by name. There are none if no selected target may read its folder.
	targets []target
	// stopped are the selected targets that have written, and may not read their folder now. The position moves on
	// with the other targets, so their unsent commits would otherwise be lost.
	stopped []target
}

// selection is what an alert's selectors match.
type selection struct {
	sources map[branchID]*source
	// unreadable says for each selected target that is left out why it is.
	unreadable []string
	// unselected are the other targets of the namespace.
	unselected sets.Set[types.UID]
}

// surroundings are the objects that a selection depends on. All but the clusters are in the alert's namespace.
type surroundings struct {
	targets         []api.GitTarget
	providers       map[string]*api.GitProvider
	clusters        map[string]*api.ClusterProvider
	namespaceLabels labels.Set
}

// selectTargets reads an alert's surroundings, and returns the result of decideSelection.
func (r *Reconciler) selectTargets(ctx context.Context, alert *fleetapi.ChangeAlert) (selection, error) {
	var targets api.GitTargetList
	var providers api.GitProviderList
	var clusters api.ClusterProviderList
	namespace := index.Metadata("Namespace")
	if err := errors.Join(
		r.Client.List(ctx, &targets, client.InNamespace(alert.Namespace), client.UnsafeDisableDeepCopy),
		r.Client.List(ctx, &providers, client.InNamespace(alert.Namespace), client.UnsafeDisableDeepCopy),
		r.Client.List(ctx, &clusters, client.UnsafeDisableDeepCopy),
		r.Client.Get(ctx, types.NamespacedName{Name: alert.Namespace}, namespace),
	); err != nil {
		return selection{}, err
	}
	around := surroundings{
		targets:         targets.Items,
		providers:       map[string]*api.GitProvider{},
		clusters:        map[string]*api.ClusterProvider{},
		namespaceLabels: namespace.Labels,
	}
	for i := range providers.Items {
		around.providers[providers.Items[i].Name] = &providers.Items[i]
	}
	for i := range clusters.Items {
		around.clusters[clusters.Items[i].Name] = &clusters.Items[i]
	}
	return decideSelection(alert.Spec, around)
}

// decideSelection returns a finding if a selector is malformed.
func decideSelection(spec fleetapi.ChangeAlertSpec, around surroundings) (selection, error) {
	ofTargets, targetsErr := parseSelector("targetSelector", spec.TargetSelector)
	ofClusters, clustersErr := parseSelector("clusterSelector", spec.ClusterSelector)
	if err := cmp.Or(targetsErr, clustersErr); err != nil {
		return selection{}, err
	}
	found := selection{sources: map[branchID]*source{}, unselected: sets.New[types.UID]()}
	for i := range around.targets {
		candidate := &around.targets[i]
		cluster := around.clusters[candidate.Spec.ClusterProviderRef.Name]
		var clusterLabels labels.Set
		if cluster != nil {
			clusterLabels = cluster.Labels
		}
		if !ofTargets.Matches(labels.Set(candidate.Labels)) || !ofClusters.Matches(clusterLabels) {
			found.unselected.Insert(candidate.UID)
			continue
		}
		provider := around.providers[candidate.Spec.ProviderRef.Name]
		found.add(candidate, provider, readable.Check(candidate, provider, cluster, around.namespaceLabels))
	}
	// The cache lists in no fixed order.
	slices.Sort(found.unreadable)
	for _, branch := range found.sources {
		slices.SortFunc(branch.targets, func(a, b target) int { return cmp.Compare(a.key.Name, b.key.Name) })
	}
	return found, nil
}

// parseSelector takes no selector to match everything.
func parseSelector(field string, selector *metav1.LabelSelector) (labels.Selector, error) {
	parsed, err := metav1.LabelSelectorAsSelector(cmp.Or(selector, &metav1.LabelSelector{}))
	if err != nil {
		return nil, status.Stalled(fleetapi.InvalidSelectorReason, "correct spec.%s: %v", field, err)
	}
	return parsed, nil
}

// add takes a selected target, and why it may not be read, if so. Even then its branch is a source, so that the
// position outlasts a Git credential that has expired. The provider may be nil.
func (s *selection) add(selected *api.GitTarget, provider *api.GitProvider, refusal error) {
	path, pathErr := folder.CleanPath(selected.Spec.Path)
	err := cmp.Or(refusal, pathErr)
	if err != nil {
		s.unreadable = append(s.unreadable, fmt.Sprintf("%s, because %v", selected.Name, err))
	}
	if provider == nil {
		return
	}
	key := branches.KeyOf(provider, selected.Spec.Branch)
	id := idOf(key)
	if s.sources[id] == nil {
		s.sources[id] = newSource(key, provider)
	}
	added := target{
		key:       client.ObjectKeyFromObject(selected),
		uid:       selected.UID,
		cluster:   selected.Spec.ClusterProviderRef.Name,
		path:      path,
		isApplied: selected.Spec.AppliedBy != "",
		isStopped: err != nil,
	}
	switch branch := s.sources[id]; {
	case err == nil:
		branch.targets = append(branch.targets, added)
	case pathErr == nil && knowsItsCommits(selected):
		branch.stopped = append(branch.stopped, added)
	}
}

// knowsItsCommits reports whether a commit that names a target is that target's. If the folder mirrors another
// cluster, the commit may come from a target of the same name on another hub.
func knowsItsCommits(selected *api.GitTarget) bool {
	return selected.Status.LastCommit != "" &&
		conditions.GetReason(selected, api.ValidatedCondition) != api.ClusterIdentityChangedReason
}

func newSource(key branches.Key, provider *api.GitProvider) *source {
	// A URL that does not parse is in the provider's status, and gives no links here.
	repository, _ := remote.ParseURL(provider.Spec.URL)
	created := &source{key: key, repository: repository.Address()}
	if provider.Spec.Forge != nil {
		created.forgeKind = provider.Spec.Forge.Kind
	}
	return created
}

func (s *source) String() string {
	return fmt.Sprintf("branch %s of the GitProvider %s", s.key.Branch, s.key.Provider.Name)
}
