package restrictions

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/shared/index"
	"github.com/backflow-hub/backflow/internal/restriction"
)

// +kubebuilder:rbac:groups=configbutler.ai,resources=gitproviders;gittargets;clusterproviders,verbs=get;list;watch

// generations has the generation of each of some objects.
type generations map[types.UID]int64

// coveredObjects are those for which the cache is known to have every restriction that was applied before them.
type coveredObjects struct {
	// mu is held during a list, so that those who wait can use its result.
	mu          sync.Mutex
	generations generations
}

// Latest is For without the cache, which may lack a restriction or a label that was applied a moment ago. It lists all
// restrictions, so use Since where that will do.
func (f *Finder) Latest(ctx context.Context, namespace string) (restriction.Set, error) {
	all, err := f.listStored(ctx)
	if err != nil {
		return restriction.Set{}, err
	}
	return f.selectFor(ctx, f.APIReader, all, namespace)
}

// Since is For, but misses no restriction or label that was applied before the specs of some cached GitProviders,
// GitTargets or ClusterProviders. It is for the moment before these start to connect or write.
//
// One list from the API server serves all objects that the cache had by then. So a hub that starts makes only one.
func (f *Finder) Since(ctx context.Context, namespace string, objects ...client.Object) (restriction.Set, error) {
	all, err := f.listSince(ctx, objects)
	if err != nil {
		return restriction.Set{}, err
	}
	return f.selectFor(ctx, f.APIReader, all, namespace)
}

func (f *Finder) listSince(ctx context.Context, objects []client.Object) ([]fleetapi.GitRestriction, error) {
	f.covered.mu.Lock()
	defer f.covered.mu.Unlock()
	isNew := func(obj client.Object) bool { return f.covered.generations[obj.GetUID()] < obj.GetGeneration() }
	if !slices.ContainsFunc(objects, isNew) {
		return f.listCached(ctx)
	}

	// The objects are read first, so that the list is later than each of them.
	earlier := generations{}
	for _, kind := range []client.ObjectList{&api.GitProviderList{}, &api.GitTargetList{}, &api.ClusterProviderList{}} {
		for _, obj := range index.Objects(ctx, f.Cache, kind) {
			earlier[obj.GetUID()] = obj.GetGeneration()
		}
	}
	stored, err := f.listStored(ctx)
	if err != nil {
		return nil, err
	}
	if cached, err := f.listCached(ctx); err == nil && maps.Equal(generationsOf(cached), generationsOf(stored)) {
		f.covered.generations = earlier
	}
	return stored, nil
}

// listStored asks the API server. There are no restrictions if it lacks the CRD.
func (f *Finder) listStored(ctx context.Context) ([]fleetapi.GitRestriction, error) {
	var all fleetapi.GitRestrictionList
	err := f.APIReader.List(ctx, &all)
	if err != nil && !apimeta.IsNoMatchError(err) && !apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("cannot list the GitRestrictions: %w", err)
	}
	return all.Items, nil
}

func generationsOf(all []fleetapi.GitRestriction) generations {
	found := generations{}
	for i := range all {
		found[all[i].UID] = all[i].Generation
	}
	return found
}
