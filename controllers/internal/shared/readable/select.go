package readable

import (
	"cmp"
	"context"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/shared/index"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
)

// Namespace is the GitTargets of a namespace, with what Check needs to know of them. The objects share memory with the
// cache, and must not be changed.
type Namespace struct {
	Targets   []api.GitTarget
	Providers map[string]*api.GitProvider
	Clusters  map[string]*api.ClusterProvider
	Labels    labels.Set
}

// ReadNamespace reads a Namespace from the cache.
func ReadNamespace(ctx context.Context, cache client.Reader, name string) (Namespace, error) {
	var targets api.GitTargetList
	var providers api.GitProviderList
	var clusters api.ClusterProviderList
	metadata := index.Metadata("Namespace")
	if err := errors.Join(
		cache.List(ctx, &targets, client.InNamespace(name), client.UnsafeDisableDeepCopy),
		cache.List(ctx, &providers, client.InNamespace(name), client.UnsafeDisableDeepCopy),
		cache.List(ctx, &clusters, client.UnsafeDisableDeepCopy),
		cache.Get(ctx, types.NamespacedName{Name: name}, metadata),
	); err != nil {
		return Namespace{}, err
	}
	namespace := Namespace{
		Targets:   targets.Items,
		Providers: map[string]*api.GitProvider{},
		Clusters:  map[string]*api.ClusterProvider{},
		Labels:    metadata.Labels,
	}
	for i := range providers.Items {
		namespace.Providers[providers.Items[i].Name] = &providers.Items[i]
	}
	for i := range clusters.Items {
		namespace.Clusters[clusters.Items[i].Name] = &clusters.Items[i]
	}
	return namespace, nil
}

// Selector matches GitTargets by their labels, and by those of their ClusterProvider.
type Selector struct{ ofTargets, ofClusters labels.Selector }

// NewSelector takes a spec's targetSelector and clusterSelector. One that is nil matches everything. The error is a
// finding.
func NewSelector(targets, clusters *metav1.LabelSelector) (Selector, error) {
	ofTargets, targetsErr := parseSelector("targetSelector", targets)
	ofClusters, clustersErr := parseSelector("clusterSelector", clusters)
	return Selector{ofTargets, ofClusters}, cmp.Or(targetsErr, clustersErr)
}

func parseSelector(field string, selector *metav1.LabelSelector) (labels.Selector, error) {
	parsed, err := metav1.LabelSelectorAsSelector(cmp.Or(selector, &metav1.LabelSelector{}))
	if err != nil {
		return nil, status.Stalled(fleetapi.InvalidSelectorReason, "correct spec.%s: %v", field, err)
	}
	return parsed, nil
}

// Matches takes a target's cluster, which is nil if it does not exist.
func (s Selector) Matches(target *api.GitTarget, cluster *api.ClusterProvider) bool {
	var clusterLabels labels.Set
	if cluster != nil {
		clusterLabels = cluster.Labels
	}
	return s.ofTargets.Matches(labels.Set(target.Labels)) && s.ofClusters.Matches(clusterLabels)
}
