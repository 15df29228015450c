// Package clusterprovider reconciles ClusterProviders. It connects each source cluster, reports its health, and
// renews its tokens. It also finds a cluster's restore account, in the files restore*.go.
package clusterprovider

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/shared/index"
	"github.com/backflow-hub/backflow/controllers/internal/shared/queue"
	"github.com/backflow-hub/backflow/controllers/internal/shared/secrets"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/engine/author"
	"github.com/backflow-hub/backflow/internal/cloud"
	"github.com/backflow-hub/backflow/internal/facts"
	"github.com/backflow-hub/backflow/internal/registration"
	"github.com/backflow-hub/backflow/internal/tunnel"
	"github.com/backflow-hub/backflow/providers"
	"github.com/backflow-hub/backflow/providers/lease"
)

// +kubebuilder:rbac:groups=configbutler.ai,resources=clusterproviders,verbs=get;list;watch
// +kubebuilder:rbac:groups=configbutler.ai,resources=clusterproviders/status,verbs=update

// Reconciler keeps each ClusterProvider's cluster connected.
type Reconciler struct {
	Client      client.Reader
	Secrets     *secrets.Reader
	Status      *status.Writer
	Queue       *queue.Queue
	Coordinator *lease.Coordinator
	Provider    *providers.Provider
	// Authors is nil if the hub takes no audit events, and Facts if attribution is off.
	Authors *author.Resolver
	Facts   *facts.Store
	// Webhook is nil if the hub serves no author webhook.
	Webhook *AuthorWebhookReconciler
	// Tunnels is nil if the hub listens for no agents.
	Tunnels *tunnel.Hub

	// HubConfig reaches the hub's own cluster, and HubNamespace holds the kubeconfigs of the others.
	HubConfig    *rest.Config
	HubNamespace string
	Kubeconfig   providers.Policy
	// AllowRestore lets RestoreConnector connect.
	AllowRestore bool
	// DefaultQPS and DefaultBurst apply to a provider that has a kubeconfig, and sets no limits of its own.
	DefaultQPS   float32
	DefaultBurst int

	// cloudTokens has the tokens of the providers with a configMapRef, which cloudIssuer gets.
	cloudIssuer *cloud.Issuer
	cloudTokens *cloud.Pool
}

// SetupWithManager registers the controller and its indexes.
func (r *Reconciler) SetupWithManager(ctx context.Context, mgr ctrl.Manager) error {
	if err := index.Add(ctx, mgr.GetFieldIndexer(), &api.ClusterProvider{}, index.Secret, r.secretsOf); err != nil {
		return err
	}
	err := index.Add(ctx, mgr.GetFieldIndexer(), &api.ClusterProvider{}, index.ConfigMap, r.configMapsOf)
	if err != nil {
		return err
	}
	if r.cloudTokens, err = r.newCloudTokens(ctx, mgr); err != nil {
		return err
	}
	all := &api.ClusterProviderList{}
	return ctrl.NewControllerManagedBy(mgr).
		For(&api.ClusterProvider{}).
		Watches(index.Metadata("Secret"), index.EnqueueReferrers(r.Client, all, index.Secret)).
		Watches(index.Metadata("ConfigMap"), index.EnqueueReferrers(r.Client, all, index.ConfigMap)).
		WatchesRawSource(r.Queue.Source(r.Client, all)).
		WithOptions(controller.Options{MaxConcurrentReconciles: queue.Workers}).
		Complete(queue.IgnoreShutdown(r))
}

func (r *Reconciler) secretsOf(provider *api.ClusterProvider) []string {
	var keys []string
	if key, found := kubeconfigSecret(provider, r.HubNamespace); found {
		keys = append(keys, key.String())
	}
	if key, found := restoreSecret(provider, r.HubNamespace); found {
		keys = append(keys, key.String())
	}
	return keys
}

// kubeconfigSecret returns the Secret that holds a provider's kubeconfig, if the provider names one.
func kubeconfigSecret(provider *api.ClusterProvider, hubNamespace string) (key types.NamespacedName, found bool) {
	ref := provider.Spec.KubeConfig
	if ref == nil || ref.SecretRef == nil || registration.IsAgent(provider) {
		return types.NamespacedName{}, false
	}
	return types.NamespacedName{Namespace: hubNamespace, Name: ref.SecretRef.Name}, true
}

// Reconcile connects or disconnects a cluster, and reports the result of its last probe.
func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	r.Tunnels.Check(ctx, req.Name)
	provider := &api.ClusterProvider{}
	err := r.Client.Get(ctx, req.NamespacedName, provider)
	if apierrors.IsNotFound(err) {
		r.Provider.Disconnect(req.Name)
		r.cloudTokens.Release(req.Name)
		r.Authors.SetRoute(req.Name, "")
		r.Facts.Forget(req.Name)
		return ctrl.Result{}, nil
	}
	if err != nil {
		return ctrl.Result{}, err
	}

	// Any replica may receive the cluster's audit events, so each one needs the route.
	r.setAuditRoute(provider)
	r.Webhook.announceAgain(provider.Name)
	if !r.Coordinator.Holds(provider.Name) {
		r.Provider.Disconnect(provider.Name)
		r.cloudTokens.Release(provider.Name)
	}
	if !r.Coordinator.Owns(provider.Name) {
		return ctrl.Result{}, nil
	}
	return ctrl.Result{}, r.connect(ctx, provider)
}

func (r *Reconciler) connect(ctx context.Context, provider *api.ClusterProvider) error {
	report := status.NewReport(provider, "the cluster answers")
	recordAuditEvent(&provider.Status, r.Authors.LastHeard(provider.Name))
	recordAdmission(&provider.Status, r.Facts.LastHeard(provider.Name))
	if configMap, found := r.identityConfigMap(provider); found {
		return r.connectCloud(ctx, provider, configMap, report)
	}
	// The provider may have been made again, with another kind of kubeConfig.
	r.cloudTokens.Release(provider.Name)

	config, revision, err := r.restConfig(ctx, provider)
	problem, invalid := errors.AsType[status.Finding](err)
	if invalid {
		r.Provider.Disconnect(provider.Name)
		report.Set(api.ValidatedCondition, problem)
		report.Set(api.ReachableCondition, status.Pending(problem.Reason, "%s", unusableMessage(provider)))
		return r.Status.WriteThrottled(ctx, report, r.Queue)
	}
	if err != nil {
		return err
	}

	health := r.Provider.Connect(provider.Name, config, revision)
	if !health.Probed && status.IsTrue(provider, api.ValidatedCondition) {
		// After a restart, or with a new credential, the status stays as it is until the first probe has ended.
		return nil
	}
	reportHealth(provider, report, health)
	return r.Status.WriteThrottled(ctx, report, r.Queue)
}
