package changealert

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"

	"github.com/fluxcd/pkg/runtime/conditions"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/shared/branches"
	"github.com/backflow-hub/backflow/controllers/internal/shared/readable"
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

// selectTargets reads an alert's namespace, and returns the result of decideSelection.
func (r *Reconciler) selectTargets(ctx context.Context, alert *fleetapi.ChangeAlert) (selection, error) {
	around, err := readable.ReadNamespace(ctx, r.Client, alert.Namespace)
	if err != nil {
		return selection{}, err
	}
	return decideSelection(alert.Spec, around)
}

// decideSelection returns a finding if a selector is malformed.
func decideSelection(spec fleetapi.ChangeAlertSpec, around readable.Namespace) (selection, error) {
	selector, err := readable.NewSelector(spec.TargetSelector, spec.ClusterSelector)
	if err != nil {
		return selection{}, err
	}
	found := selection{sources: map[branchID]*source{}, unselected: sets.New[types.UID]()}
	for i := range around.Targets {
		candidate := &around.Targets[i]
		cluster := around.Clusters[candidate.Spec.ClusterProviderRef.Name]
		if !selector.Matches(candidate, cluster) {
			found.unselected.Insert(candidate.UID)
			continue
		}
		provider := around.Providers[candidate.Spec.ProviderRef.Name]
		found.add(candidate, provider, readable.Check(candidate, provider, cluster, around.Labels))
	}
	// The cache lists in no fixed order.
	slices.Sort(found.unreadable)
	for _, branch := range found.sources {
		slices.SortFunc(branch.targets, func(a, b target) int { return cmp.Compare(a.key.Name, b.key.Name) })
	}
	return found, nil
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
