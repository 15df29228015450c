// Package catalog knows which types each cluster serves.
//
// Every cluster runs its own discovery, but the result is an immutable Registry
// that clusters with the same types share.
package catalog

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"sync"
	"weak"
)

// Type is one version of a resource that can be listed and watched.
type Type struct {
	Group, Version, Resource, Kind string
	Namespaced                     bool
}

// APIVersion is the apiVersion field of the type's objects.
func (t Type) APIVersion() string {
	if t.Group == "" {
		return t.Version
	}
	return t.Group + "/" + t.Version
}

// String gives v1/configmaps or apps/v1/deployments.
func (t Type) String() string { return t.APIVersion() + "/" + t.Resource }

// Registry is the types of a cluster. It never changes.
type Registry struct {
	// types are sorted by group and resource, and then by the server's preference.
	types []Type
}

// Serves reports whether the cluster has a resource, in any version.
func (r *Registry) Serves(group, resource string) bool {
	return slices.ContainsFunc(r.types, func(t Type) bool { return t.Group == group && t.Resource == resource })
}

// Pool makes equal registries one. The zero value is ready for use.
type Pool struct {
	mu         sync.Mutex
	registries map[[sha256.Size]byte]weak.Pointer[Registry]
}

func (p *Pool) share(types []Type) *Registry {
	hash := sha256.New()
	for _, t := range types {
		_, _ = fmt.Fprintln(hash, t, t.Kind, t.Namespaced)
	}
	key := [sha256.Size]byte(hash.Sum(nil))

	p.mu.Lock()
	defer p.mu.Unlock()
	if r := p.registries[key].Value(); r != nil {
		return r
	}
	if p.registries == nil {
		p.registries = map[[sha256.Size]byte]weak.Pointer[Registry]{}
	}
	maps.DeleteFunc(p.registries, func(_ [sha256.Size]byte, r weak.Pointer[Registry]) bool { return r.Value() == nil })
	r := &Registry{types: types}
	p.registries[key] = weak.Make(r)
	return r
}
