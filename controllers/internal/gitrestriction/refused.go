package gitrestriction

import (
	"context"

	"github.com/fluxcd/pkg/apis/meta"
	"github.com/fluxcd/pkg/runtime/conditions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/internal/restriction"
)

// refusedObject is a GitProvider or a GitTarget that is stalled with the reason Restricted.
type refusedObject struct {
	kind string
	key  client.ObjectKey
	// restriction is empty if the object is refused because no restriction applies to it.
	restriction string
}

// listRefused reads the objects' conditions, because other replicas may have checked them.
func listRefused(ctx context.Context, cache client.Reader) ([]refusedObject, error) {
	var providers api.GitProviderList
	if err := cache.List(ctx, &providers, client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	var targets api.GitTargetList
	if err := cache.List(ctx, &targets, client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	var refused []refusedObject
	add := func(kind string, obj client.Object) {
		if name, isRefused := refusedBy(obj); isRefused {
			refused = append(refused, refusedObject{kind, client.ObjectKeyFromObject(obj), name})
		}
	}
	for i := range providers.Items {
		add("GitProvider", &providers.Items[i])
	}
	for i := range targets.Items {
		add("GitTarget", &targets.Items[i])
	}
	return refused, nil
}

// refusedBy reports whether an object is refused, and the name of the restriction if its status has one.
func refusedBy(obj client.Object) (name string, refused bool) {
	getter, _ := obj.(conditions.Getter)
	if getter == nil || !conditions.IsStalled(getter) {
		return "", false
	}
	stalled := conditions.Get(getter, meta.StalledCondition)
	if stalled.Reason != fleetapi.RestrictedReason {
		return "", false
	}
	return restriction.NameIn(stalled.Message), true
}
