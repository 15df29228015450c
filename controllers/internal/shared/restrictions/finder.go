// Package restrictions finds the GitRestrictions of a namespace, and wakes the reconcilers when they change.
//
// Helm does not add CRDs in an upgrade, so the hub may start without the kind. There is then no restriction, until
// the CRD is installed.
package restrictions

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/controllers/internal/shared/index"
	"github.com/backflow-hub/backflow/controllers/internal/shared/queue"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/internal/restriction"
)

// +kubebuilder:rbac:groups=backflow.dev,resources=gitrestrictions,verbs=get;list;watch
// +kubebuilder:rbac:groups="",resources=namespaces,verbs=get;list;watch

// Finder works on every replica.
type Finder struct {
	Cache, APIReader client.Reader
	// Required refuses a namespace that no restriction applies to.
	Required bool
	// Queues get all their objects when a restriction changes, and those of a namespace when its labels change.
	Queues []*queue.Queue

	// installed is true once the hub cluster has served the kind.
	installed     atomic.Bool
	whenInstalled []func() error
	covered       coveredObjects
}

// For returns the restrictions of a namespace, from the cache. It waits until the cache has synced. The error is a
// Stalled finding if the namespace needs a restriction and has none.
func (f *Finder) For(ctx context.Context, namespace string) (restriction.Set, error) {
	all, err := f.listCached(ctx)
	if err != nil {
		return restriction.Set{}, err
	}
	set, err := f.selectFor(ctx, f.Cache, all, namespace)
	if apierrors.IsNotFound(err) {
		// A new namespace can reach the cache later than the objects in it.
		return f.selectFor(ctx, f.APIReader, all, namespace)
	}
	return set, err
}

// listCached returns restrictions that share memory with the cache.
func (f *Finder) listCached(ctx context.Context) ([]fleetapi.GitRestriction, error) {
	var all fleetapi.GitRestrictionList
	if f.installed.Load() {
		if err := f.Cache.List(ctx, &all, client.UnsafeDisableDeepCopy); err != nil {
			return nil, fmt.Errorf("cannot list the GitRestrictions: %w", err)
		}
	}
	return all.Items, nil
}

func (f *Finder) selectFor(
	ctx context.Context,
	reader client.Reader,
	all []fleetapi.GitRestriction,
	name string,
) (restriction.Set, error) {
	namespace := index.Metadata("Namespace")
	hasSelector := func(r fleetapi.GitRestriction) bool { return r.Spec.Namespaces.Selector != nil }
	if slices.ContainsFunc(all, hasSelector) {
		if err := reader.Get(ctx, types.NamespacedName{Name: name}, namespace); err != nil {
			return restriction.Set{}, fmt.Errorf("cannot read the labels of the namespace %s: %w", name, err)
		}
	}
	set, err := restriction.Select(all, name, labels.Set(namespace.Labels), f.Required)
	if err != nil && !f.installed.Load() {
		return set, status.Stalled(fleetapi.RestrictedReason, "%v; the kind's CRD is missing, so %s", err, installHint)
	}
	return set, AsFinding(err)
}

// AsFinding turns a *restriction.Refusal into a Stalled finding with the reason Restricted. It returns any other
// error, and nil, unchanged.
func AsFinding(err error) error {
	if refusal, refused := errors.AsType[*restriction.Refusal](err); refused {
		return status.Stalled(fleetapi.RestrictedReason, "%v", refusal)
	}
	return err
}
