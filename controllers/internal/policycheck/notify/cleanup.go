package notify

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/controllers/internal/shared/index"
	"github.com/backflow-hub/backflow/controllers/internal/shared/owned"
	"github.com/backflow-hub/backflow/controllers/internal/shared/queue"
)

// SetupWithManager registers a controller that deletes the ConfigMaps of a PolicyCheck that is gone, also if it went
// while the hub was down. Every replica runs it.
func (s *Store) SetupWithManager(mgr ctrl.Manager) error {
	isPage := predicate.NewPredicateFuncs(func(configMap client.Object) bool {
		return configMap.GetNamespace() == s.HubNamespace && configMap.GetLabels()[uidLabel] != ""
	})
	// A watch that was interrupted shows an object that was deleted and made again as an update.
	isGone := predicate.Funcs{
		CreateFunc: func(event.CreateEvent) bool { return false },
		UpdateFunc: func(e event.UpdateEvent) bool { return e.ObjectOld.GetUID() != e.ObjectNew.GetUID() },
	}
	return ctrl.NewControllerManagedBy(mgr).
		Named("policycheckrecords").
		For(index.Metadata("ConfigMap"), builder.WithPredicates(isPage)).
		Watches(&fleetapi.PolicyCheck{}, handler.EnqueueRequestsFromMapFunc(s.pagesOf), builder.WithPredicates(isGone)).
		Complete(queue.IgnoreShutdown(reconcile.Func(s.deleteIfUnused)))
}

func (s *Store) pagesOf(ctx context.Context, check client.Object) []ctrl.Request {
	configMaps := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMapList"}}
	return index.Requests(ctx, s.Client, configMaps, client.InNamespace(s.HubNamespace),
		client.MatchingLabels{uidLabel: string(check.GetUID())})
}

func (s *Store) deleteIfUnused(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	configMap := index.Metadata("ConfigMap")
	if err := s.Client.Get(ctx, req.NamespacedName, configMap); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	isOwner := func(check fleetapi.PolicyCheck) bool { return string(check.UID) == configMap.Labels[uidLabel] }
	// This replica's cache may not have a new PolicyCheck yet.
	for _, reader := range []client.Reader{s.Client, s.APIReader} {
		var checks fleetapi.PolicyCheckList
		err := reader.List(ctx, &checks, client.InNamespace(configMap.Labels[namespaceLabel]))
		if err != nil || slices.ContainsFunc(checks.Items, isOwner) {
			return ctrl.Result{}, err
		}
	}
	return ctrl.Result{}, owned.Delete(ctx, s.Client, configMap)
}
