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
	apimeta "k8s.io/apimachinery/pkg/api/meta"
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
}

// For returns the restrictions of a namespace, from the cache. It waits until the cache has synced. The error is a
// Stalled finding if the namespace needs a restriction and has none.
func (f *Finder) For(ctx context.Context, namespace string) (restriction.Set, error) {
	var all fleetapi.GitRestrictionList
	if f.installed.Load() {
		if err := f.Cache.List(ctx, &all, client.UnsafeDisableDeepCopy); err != nil {
			return restriction.Set{}, fmt.Errorf("cannot list the GitRestrictions: %w", err)
		}
	}
	set, err := f.selectFor(ctx, f.Cache, all.Items, namespace)
	if apierrors.IsNotFound(err) {
		// A new namespace can reach the cache later than the objects in it.
		return f.selectFor(ctx, f.APIReader, all.Items, namespace)
	}
	return set, err
}

// Latest is For without the cache, which may lack a restriction or a label that was applied just before the object
// that is checked. It takes up to two requests, so it is for the moment before something starts to connect or write.
func (f *Finder) Latest(ctx context.Context, namespace string) (restriction.Set, error) {
	var all fleetapi.GitRestrictionList
	err := f.APIReader.List(ctx, &all)
	if err != nil && !apimeta.IsNoMatchError(err) && !apierrors.IsNotFound(err) {
		return restriction.Set{}, fmt.Errorf("cannot list the GitRestrictions: %w", err)
	}
	return f.selectFor(ctx, f.APIReader, all.Items, namespace)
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
