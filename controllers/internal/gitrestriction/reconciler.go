// Package gitrestriction reconciles GitRestrictions. It reports whether each is well-formed, where it applies and what
// it refuses. It enforces nothing: the reconcilers of GitProviders and GitTargets do, on every replica.
package gitrestriction

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/shared/index"
	"github.com/backflow-hub/backflow/controllers/internal/shared/queue"
	"github.com/backflow-hub/backflow/controllers/internal/shared/restrictions"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/providers/lease"
)

// +kubebuilder:rbac:groups=backflow.dev,resources=gitrestrictions,verbs=get;list;watch
// +kubebuilder:rbac:groups=backflow.dev,resources=gitrestrictions/status,verbs=update
// +kubebuilder:rbac:groups=configbutler.ai,resources=gitproviders;gittargets,verbs=get;list;watch
// +kubebuilder:rbac:groups="",resources=namespaces,verbs=get;list;watch

// Reconciler writes the status of each GitRestriction. It works only on the leader.
type Reconciler struct {
	Client       client.Reader
	Status       *status.Writer
	Queue        *queue.Queue
	Coordinator  *lease.Coordinator
	Restrictions *restrictions.Finder
}

// SetupWithManager registers the metric, and has the controller registered once the kind's CRD is installed. It must
// be called before that of Restrictions.
func (r *Reconciler) SetupWithManager(_ context.Context, mgr ctrl.Manager) error {
	all := &fleetapi.GitRestrictionList{}
	enqueueAll := queue.Batched(func(ctx context.Context, _ client.Object) []ctrl.Request {
		return index.Requests(ctx, r.Client, all)
	})
	// Targets change their status often. An update is mapped before and after, so the end of a refusal counts too.
	enqueueRefuser := queue.Batched(func(_ context.Context, obj client.Object) []ctrl.Request {
		if name, _ := refusedBy(obj); name != "" {
			return []ctrl.Request{{NamespacedName: client.ObjectKey{Name: name}}}
		}
		return nil
	})
	r.Restrictions.WhenInstalled(func() error {
		return ctrl.NewControllerManagedBy(mgr).
			For(&fleetapi.GitRestriction{}).
			Watches(index.Metadata("Namespace"), enqueueAll, builder.WithPredicates(predicate.LabelChangedPredicate{})).
			Watches(&api.GitProvider{}, enqueueRefuser).
			Watches(&api.GitTarget{}, enqueueRefuser).
			WatchesRawSource(r.Queue.Source(r.Client, all)).
			WithOptions(controller.Options{MaxConcurrentReconciles: 1}).
			Complete(queue.IgnoreShutdown(r))
	})
	return metrics.Registry.Register(newCollector(r.Client, r.Coordinator))
}

// Reconcile writes the status of one restriction.
func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	if !r.Coordinator.Leads() {
		return ctrl.Result{}, nil
	}
	restriction := &fleetapi.GitRestriction{}
	if err := r.Client.Get(ctx, req.NamespacedName, restriction); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	namespaces := metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "NamespaceList"}}
	if err := r.Client.List(ctx, &namespaces, client.UnsafeDisableDeepCopy); err != nil {
		return ctrl.Result{}, err
	}
	refused, err := listRefused(ctx, r.Client)
	if err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, r.Status.Write(ctx, newReport(restriction, namespaces.Items, refused))
}
