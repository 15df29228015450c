package policycheck

import (
	"context"
	"errors"

	"golang.org/x/sync/semaphore"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/policycheck/notify"
	"github.com/backflow-hub/backflow/controllers/internal/shared/index"
	"github.com/backflow-hub/backflow/controllers/internal/shared/queue"
	"github.com/backflow-hub/backflow/controllers/internal/shared/sinks"
	"github.com/backflow-hub/backflow/internal/web/link"
)

// +kubebuilder:rbac:groups=backflow.dev,resources=policychecks,verbs=get;list;watch
// +kubebuilder:rbac:groups=backflow.dev,resources=policychecks/status,verbs=update
// +kubebuilder:rbac:groups=configbutler.ai,resources=gittargets;gitproviders;clusterproviders,verbs=get;list;watch
// +kubebuilder:rbac:groups=configbutler.ai,resources=watchrules;clusterwatchrules,verbs=get;list;watch

// SetupWithManager registers the controller, its indexes and its metrics.
func (r *Reconciler) SetupWithManager(ctx context.Context, mgr ctrl.Manager) error {
	r.states = map[types.NamespacedName]*checkState{}
	r.namespaces = map[string]*namespaceTurns{}
	r.metrics = newMetrics()
	r.turns = turns{cores: semaphore.NewWeighted(1), busy: r.metrics.busy}
	r.reportWriter = &reportWriter{store: r.Reports, slots: semaphore.NewWeighted(maxReportWrites)}
	r.Reports.Changed = func(check types.NamespacedName, target string) { r.reportChanged(ctx, check, target) }
	r.notify = notify.Options{
		Store: &notify.Store{
			Client: mgr.GetClient(), APIReader: mgr.GetAPIReader(), Coordinator: r.Coordinator,
			HubNamespace: r.HubNamespace,
		},
		Secrets: r.Secrets, Hosts: r.SinkHosts, Attempted: r.metrics.countMessage,
	}
	if r.UIURL != "" {
		r.notify.FindingsURL = r.UIURL + link.FindingsPath
	}
	if err := errors.Join(
		index.Add(ctx, mgr.GetFieldIndexer(), &fleetapi.PolicyCheck{}, index.Secret, secretsOf),
		index.Add(ctx, mgr.GetFieldIndexer(), &fleetapi.PolicyCheck{}, index.ConfigMap, configMapsOf),
		r.metrics.register(),
		r.notify.Store.SetupWithManager(mgr),
	); err != nil {
		return err
	}
	all := &fleetapi.PolicyCheckList{}
	inNamespace := queue.Batched(r.checksNear)
	onSpecChange := builder.WithPredicates(predicate.GenerationChangedPredicate{})
	return ctrl.NewControllerManagedBy(mgr).
		For(&fleetapi.PolicyCheck{}).
		Watches(&api.GitTarget{}, inNamespace).
		Watches(&api.GitProvider{}, inNamespace).
		Watches(&api.ClusterProvider{}, inNamespace).
		Watches(&api.WatchRule{}, inNamespace, onSpecChange).
		Watches(&api.ClusterWatchRule{}, inNamespace, onSpecChange).
		Watches(index.Metadata("Secret"), index.EnqueueReferrers(r.Client, all, index.Secret)).
		Watches(index.Metadata("ConfigMap"), index.EnqueueReferrers(r.Client, all, index.ConfigMap)).
		WatchesRawSource(r.Queue.Source(r.Client, all)).
		WithOptions(controller.Options{MaxConcurrentReconciles: 1}).
		Complete(queue.IgnoreShutdown(r))
}

func secretsOf(check *fleetapi.PolicyCheck) []string {
	return sinks.SecretKeys(check.Namespace, check.Spec.Sinks)
}

func configMapsOf(check *fleetapi.PolicyCheck) (keys []string) {
	for _, name := range configMapNames(check) {
		keys = append(keys, check.Namespace+"/"+name)
	}
	return keys
}

// checksNear returns the PolicyChecks in an object's namespace, or all if it has none.
func (r *Reconciler) checksNear(ctx context.Context, changed client.Object) []ctrl.Request {
	return index.Requests(ctx, r.Client, &fleetapi.PolicyCheckList{}, client.InNamespace(changed.GetNamespace()))
}
