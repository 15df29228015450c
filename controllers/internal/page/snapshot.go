package page

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/page/permission"
	"github.com/backflow-hub/backflow/controllers/internal/shared/branches"
	references "github.com/backflow-hub/backflow/controllers/internal/shared/index"
	"github.com/backflow-hub/backflow/controllers/internal/shared/readable"
	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/internal/clonecache"
	"github.com/backflow-hub/backflow/internal/index"
	"github.com/backflow-hub/backflow/internal/view"
)

// hubObjects are what a snapshot is made from.
type hubObjects struct {
	targets    []api.GitTarget
	providers  []api.GitProvider
	clusters   []api.ClusterProvider
	groups     []fleetapi.ClusterGroup
	namespaces permission.Namespaces
	// sourceNamespaces has those of each cluster that are known, and that its grants select.
	sourceNamespaces map[string]permission.Namespaces
}

// snapshot is all that there is to see at one moment. It does not change once requests can read it.
type snapshot struct {
	// targets are sorted by name.
	targets   []target
	inventory permission.Inventory
	// readAt is when the objects were read.
	readAt time.Time
}

type target struct {
	key       types.NamespacedName
	branchKey branches.Key
	// source is what a reader gets who may see everything, but for the branch.
	source view.Source
	// unreadable says why the target shows nothing. It is nil if it shows its history.
	unreadable error
	// branch is nil unless the index follows the target.
	branch followedCopy
}

// followedCopy is what a request needs of a branches.Branch.
type followedCopy interface {
	clonecache.Branch
	Err() error
	Watch()
}

func newSnapshot(objects hubObjects, sensitive catalog.Names) *snapshot {
	next := &snapshot{}
	providers := map[types.NamespacedName]*api.GitProvider{}
	for i := range objects.providers {
		providers[client.ObjectKeyFromObject(&objects.providers[i])] = &objects.providers[i]
	}
	clusters := map[string]*api.ClusterProvider{}
	for i := range objects.clusters {
		cluster := &objects.clusters[i]
		clusters[cluster.Name] = cluster
		next.inventory.Grants = append(next.inventory.Grants,
			permission.GrantsOf(cluster, objects.namespaces, objects.sourceNamespaces[cluster.Name])...)
	}
	groups := groupsOf(objects.clusters, objects.groups)

	for i := range objects.targets {
		object := &objects.targets[i]
		var namespaceLabels labels.Labels
		if set, exists := objects.namespaces[object.Namespace]; exists {
			namespaceLabels = set
		}
		provider, cluster := providers[references.GitProviderOf(object)], clusters[object.Spec.ClusterProviderRef.Name]
		t := newTarget(object, provider, cluster)
		t.unreadable = cmp.Or(readable.Check(object, provider, cluster, namespaceLabels), t.unreadable)
		t.source.Groups = groups[t.source.Cluster]
		// Another replica may have been told of more sensitive types than this one.
		t.source.Sensitive = slices.Concat(sensitive, object.Status.SensitiveResources)
		slices.Sort(t.source.Sensitive)
		t.source.Sensitive = slices.Compact(t.source.Sensitive)
		next.targets = append(next.targets, t)
	}
	slices.SortFunc(next.targets, func(a, b target) int { return cmp.Compare(a.source.Target, b.source.Target) })
	for i := range next.targets {
		next.inventory.Targets = append(next.inventory.Targets, next.targets[i].key)
	}
	return next
}

// newTarget takes nil for a provider that does not exist.
func newTarget(object *api.GitTarget, provider *api.GitProvider, cluster *api.ClusterProvider) target {
	key := client.ObjectKeyFromObject(object)
	path, err := folder.CleanPath(object.Spec.Path)
	t := target{key: key, unreadable: err, source: view.Source{
		All: true, Target: key.String(), Cluster: object.Spec.ClusterProviderRef.Name,
	}}
	if cluster != nil {
		t.source.Labels = cluster.Labels
	}
	if provider != nil {
		t.branchKey = branches.KeyOf(provider, object.Spec.Branch)
		t.source.Folder = index.Folder{Branch: t.branchKey.ID(), Path: path}
		t.source.Repository = view.Repository{URL: provider.Spec.URL, Branch: object.Spec.Branch}
		if provider.Spec.Forge != nil {
			t.source.Repository.ForgeKind = provider.Spec.Forge.Kind
		}
	}
	return t
}

// groupsOf returns the sorted names of each cluster's groups. A group with a malformed selector has no members.
func groupsOf(clusters []api.ClusterProvider, groups []fleetapi.ClusterGroup) map[string][]string {
	names := map[string][]string{}
	for i := range groups {
		selector, err := metav1.LabelSelectorAsSelector(&groups[i].Spec.Selector)
		if err != nil {
			continue
		}
		for j := range clusters {
			if cluster := &clusters[j]; selector.Matches(labels.Set(cluster.Labels)) {
				names[cluster.Name] = append(names[cluster.Name], groups[i].Name)
			}
		}
	}
	for _, ofCluster := range names {
		slices.Sort(ofCluster)
	}
	return names
}
