package catalog

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"weak"

	"k8s.io/client-go/discovery"
)

// Registry is the watchable types of a cluster. It never changes.
type Registry struct {
	// types are sorted by group and resource, and then by the server's preference.
	types []Type
}

// Serves reports whether the cluster has a resource, in any version. Every cluster has HelmRelease.
func (r *Registry) Serves(group, resource string) bool {
	t := Type{Group: group, Resource: resource}
	return slices.ContainsFunc(r.types, t.sameResource) || t.sameResource(HelmRelease())
}

// Pool gives clusters with the same types the same Registry. The zero value is ready for use.
type Pool struct {
	mu sync.Mutex
	// registries are keyed by a hash of their types. One that no cluster uses can be collected.
	registries map[[sha256.Size]byte]weak.Pointer[Registry]
}

// Discover asks a cluster for its types. A group version that fails keeps the types that it has in last, which may
// be nil, so that a failure never looks like a removal.
func (p *Pool) Discover(client discovery.DiscoveryInterface, last *Registry) (*Registry, error) {
	// The client's own timeout bounds the requests.
	response, err := fetchResources(context.Background(), discovery.ToDiscoveryInterfaceWithContext(client))
	if err != nil {
		return nil, fmt.Errorf("discovering types: %w", err)
	}
	if len(response.lists) == 0 {
		return nil, errors.New("discovering types: the server lists none")
	}
	var lastTypes []Type
	if last != nil {
		lastTypes = last.types
	}
	return p.share(registryTypes(response, lastTypes)), nil
}

// registryTypes returns the watchable types in a Registry's order, with those of last whose group version failed.
func registryTypes(response discoveryResponse, last []Type) []Type {
	var types []Type
	for _, list := range response.lists {
		types = append(types, watchableTypes(resourcesIn(list))...)
	}
	failedGroups := map[string]bool{}
	for gv := range response.failed {
		failedGroups[gv.Group] = true
	}
	// The server gives a failed version no rank, so its group keeps the order that it had. Otherwise a short
	// failure would switch the version that is mirrored.
	lastRanks := map[Type]int{}
	for i, t := range last {
		if !failedGroups[t.Group] {
			continue
		}
		// These ranks are negative, so that a new version comes after the known ones.
		lastRanks[t] = i - len(last)
		failed := response.failed[t.GroupVersionKind().GroupVersion()] != nil
		if failed && !slices.Contains(types, t) {
			types = append(types, t)
		}
	}
	ranks := response.versionRanks()
	slices.SortStableFunc(types, func(a, b Type) int {
		return cmp.Or(
			cmp.Compare(a.Group, b.Group),
			cmp.Compare(a.Resource, b.Resource),
			cmp.Compare(lastRanks[a], lastRanks[b]),
			cmp.Compare(ranks[a.APIVersion()], ranks[b.APIVersion()]),
		)
	})
	return types
}

// share returns the pool's Registry of these types, and makes one if there is none.
func (p *Pool) share(types []Type) *Registry {
	hash := sha256.New()
	for _, t := range types {
		_, _ = fmt.Fprintln(hash, t, t.Kind, t.Namespaced)
	}
	key := [sha256.Size]byte(hash.Sum(nil))

	p.mu.Lock()
	defer p.mu.Unlock()
	registry := p.registries[key].Value()
	if registry != nil {
		return registry
	}
	if p.registries == nil {
		p.registries = map[[sha256.Size]byte]weak.Pointer[Registry]{}
	}
	maps.DeleteFunc(p.registries, func(_ [sha256.Size]byte, r weak.Pointer[Registry]) bool { return r.Value() == nil })
	registry = &Registry{types: types}
	p.registries[key] = weak.Make(registry)
	return registry
}
