package gittarget

import (
	"context"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/shared/index"
	"github.com/backflow-hub/backflow/controllers/internal/shared/queue"
)

// +kubebuilder:rbac:groups=configbutler.ai,resources=gittargets,verbs=get;list;watch
// +kubebuilder:rbac:groups=configbutler.ai,resources=gittargets/status,verbs=update
// +kubebuilder:rbac:groups=configbutler.ai,resources=clusterproviders;gitproviders,verbs=get;list;watch
// +kubebuilder:rbac:groups=configbutler.ai,resources=watchrules;clusterwatchrules,verbs=get;list;watch
// +kubebuilder:rbac:groups="",resources=namespaces,verbs=get;list;watch

// SetupWithManager registers the controller and its indexes. Package watchrule registers those of the rules.
func (r *Reconciler) SetupWithManager(ctx context.Context, mgr ctrl.Manager) error {
	indexes := map[string]func(*api.GitTarget) []string{
		index.GitProvider:     func(t *api.GitTarget) []string { return []string{index.GitProviderOf(t).String()} },
		index.ClusterProvider: func(t *api.GitTarget) []string { return []string{t.Spec.ClusterProviderRef.Name} },
		index.Namespace:       func(t *api.GitTarget) []string { return []string{t.Namespace} },
		index.Secret:          r.Encryption.SecretKeys,
		folderIndex:           folderIndexValues,
	}
	for name, values := range indexes {
		if err := index.Add(ctx, mgr.GetFieldIndexer(), &api.GitTarget{}, name, values); err != nil {
			return err
		}
	}

	r.counts.changed = r.wakeAfterCount
	all := &api.GitTargetList{}
	enqueueTarget := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, rule client.Object) []ctrl.Request {
		return []ctrl.Request{{NamespacedName: index.GitTargetOf(rule)}}
	})
	onSpecChange := builder.WithPredicates(predicate.GenerationChangedPredicate{})
	return ctrl.NewControllerManagedBy(mgr).
		For(&api.GitTarget{}, builder.WithPredicates(r.arrivals.recorder(), r.countRecorder())).
		Watches(&api.GitTarget{}, handler.EnqueueRequestsFromMapFunc(r.targetsAtTheLimit),
			builder.WithPredicates(mayChangePlaces())).
		Watches(&api.GitTarget{}, handler.EnqueueRequestsFromMapFunc(r.overlappingTargets)).
		Watches(&api.GitProvider{}, index.EnqueueReferrers(r.Client, all, index.GitProvider)).
		Watches(&api.ClusterProvider{}, index.EnqueueReferrers(r.Client, all, index.ClusterProvider)).
		Watches(&api.WatchRule{}, enqueueTarget, onSpecChange).
		Watches(&api.ClusterWatchRule{}, enqueueTarget, onSpecChange).
		Watches(index.Metadata("Namespace"), index.EnqueueReferrers(r.Client, all, index.Namespace)).
		Watches(index.Metadata("Secret"), index.EnqueueReferrers(r.Client, all, index.Secret)).
		WatchesRawSource(r.Queue.Source(r.Client, all)).
		WithOptions(controller.Options{MaxConcurrentReconciles: queue.Workers}).
		Complete(queue.IgnoreShutdown(r))
}
