// Package gitprovider reconciles GitProviders. It turns each into the settings with which the engine writes a
// repository, and checks that the repository accepts them.
package gitprovider

import (
	"context"
	"errors"
	"fmt"

	"github.com/fluxcd/pkg/apis/meta"
	"github.com/prometheus/client_golang/prometheus"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/shared/index"
	"github.com/backflow-hub/backflow/controllers/internal/shared/queue"
	"github.com/backflow-hub/backflow/controllers/internal/shared/restrictions"
	"github.com/backflow-hub/backflow/controllers/internal/shared/secrets"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/engine/commit"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/internal/hostlogin/azuredevops"
	"github.com/backflow-hub/backflow/internal/restriction"
	"github.com/backflow-hub/backflow/providers/lease"
)

// +kubebuilder:rbac:groups=configbutler.ai,resources=gitproviders,verbs=get;list;watch
// +kubebuilder:rbac:groups=configbutler.ai,resources=gitproviders/status,verbs=update

// Reconciler keeps a Repository for each GitProvider.
type Reconciler struct {
	Client      client.Reader
	Secrets     *secrets.Reader
	Status      *status.Writer
	Queue       *queue.Queue
	Coordinator *lease.Coordinator
	// Restrictions must have Queue among its Queues.
	Restrictions *restrictions.Finder
	// Repositories is where the reconciler publishes its results. It then adds their targets to TargetQueue.
	Repositories *Repositories
	TargetQueue  *queue.Queue

	// DefaultCommitter is for providers that name none. The zero value keeps the built-in one.
	DefaultCommitter git.Person
	// These say which SSH host keys to trust for a provider that has none. See [credentials.Resolver].
	DefaultKnownHosts      types.NamespacedName
	AllowMissingKnownHosts bool
	// AzureDevOpsURLs are the repositories that each namespace may reach with the hub's own identity.
	AzureDevOpsURLs azuredevops.Allowlist

	tokens *prometheus.CounterVec
}

// SetupWithManager registers the controller, its indexes and its metric.
func (r *Reconciler) SetupWithManager(ctx context.Context, mgr ctrl.Manager) error {
	r.tokens = newTokenCounter()
	if err := metrics.Registry.Register(r.tokens); err != nil {
		return err
	}
	indexer := mgr.GetFieldIndexer()
	if err := index.Add(ctx, indexer, &api.GitProvider{}, index.Secret, secretsOf); err != nil {
		return err
	}
	if err := index.Add(ctx, indexer, &api.GitProvider{}, index.ConfigMap, r.configMapsOf); err != nil {
		return err
	}
	all := &api.GitProviderList{}
	return ctrl.NewControllerManagedBy(mgr).
		For(&api.GitProvider{}).
		Watches(index.Metadata("Secret"), index.EnqueueReferrers(r.Client, all, index.Secret)).
		Watches(index.Metadata("ConfigMap"), index.EnqueueReferrers(r.Client, all, index.ConfigMap)).
		WatchesRawSource(r.Queue.Source(r.Client, all)).
		WithOptions(controller.Options{MaxConcurrentReconciles: queue.Workers}).
		Complete(queue.IgnoreShutdown(r))
}

func secretsOf(provider *api.GitProvider) []string {
	var keys []string
	spec := provider.Spec
	if spec.SecretRef != nil {
		keys = append(keys, provider.Namespace+"/"+spec.SecretRef.Name)
	}
	if spec.Commit.Signing != nil {
		keys = append(keys, provider.Namespace+"/"+spec.Commit.Signing.SecretRef.Name)
	}
	if spec.KnownHostsRef != nil && spec.KnownHostsRef.Kind == secrets.Secret {
		keys = append(keys, provider.Namespace+"/"+spec.KnownHostsRef.Name)
	}
	return keys
}

func (r *Reconciler) configMapsOf(provider *api.GitProvider) []string {
	keys := []string{r.DefaultKnownHosts.String()}
	if ref := provider.Spec.KnownHostsRef; ref != nil && ref.Kind != secrets.Secret {
		keys = append(keys, provider.Namespace+"/"+ref.Name)
	}
	return keys
}

// Reconcile brings a provider's Repository up to date, and reports the result of its last check.
func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	provider := &api.GitProvider{}
	err := r.Client.Get(ctx, req.NamespacedName, provider)
	if apierrors.IsNotFound(err) {
		r.Repositories.Get(req.NamespacedName).stopChecks()
		r.Repositories.Delete(req.NamespacedName)
		return ctrl.Result{}, nil
	}
	if err != nil {
		return ctrl.Result{}, err
	}
	repository, err := r.updateRepository(ctx, provider)
	if err != nil {
		return ctrl.Result{}, err
	}
	// Every replica needs the Repository, but only one writes the status.
	if !r.Coordinator.Leads() {
		return ctrl.Result{}, nil
	}

	report := status.NewReport(provider, "the repository accepts the credentials")
	provider.Status.SigningPublicKey = authorizedKey(repository.Settings.Signer)
	// A provider whose Secret cannot be used has that in Ready, and nothing is known about its forge.
	if provider.Spec.Forge != nil && repository.Settings.Unusable == nil {
		report.Set(api.ForgeConfiguredCondition, forgeFinding(repository.Settings))
	}
	lastCheck := repository.lastCheck.Load()
	switch {
	case lastCheck != nil:
		report.Add(*lastCheck)
	case status.IsTrue(provider, meta.ReadyCondition):
		// After a restart, or with a new credential, the status stays as it is until the first check has ended.
		return ctrl.Result{}, nil
	default:
		report.Add(status.Pending(meta.ProgressingReason, "connecting to the repository"))
	}
	return ctrl.Result{}, r.Status.Write(ctx, report)
}

// updateRepository returns a provider's Repository. It replaces it if anything that it was made from has changed.
func (r *Reconciler) updateRepository(ctx context.Context, provider *api.GitProvider) (*Repository, error) {
	key := client.ObjectKeyFromObject(provider)
	current := r.Repositories.Get(key)
	isCurrent := func(loaded *Repository) bool { return current != nil && current.revision == loaded.revision }

	repository, err := r.loadRepository(ctx, provider, r.Restrictions.For)
	if err == nil && !isCurrent(repository) && repository.problem == nil {
		// A connection comes next, and a restriction that was applied just before may not be in the cache yet.
		repository, err = r.loadRepository(ctx, provider, r.findUpToDate(provider, current, repository))
	}
	if err != nil {
		return nil, err
	}
	if isCurrent(repository) {
		return current, nil
	}

	current.stopChecks()
	if repository.problem == nil {
		repository.startChecks(ctx, func() { r.Queue.Add(key) })
	}
	r.Repositories.Set(key, repository)
	r.TargetQueue.AddReferrers(ctx, index.GitProvider, key.String())
	return repository, nil
}

// findUpToDate returns a way to find the restrictions that misses none from before whatever made a provider's next
// Repository differ from its current one, which may be nil.
func (r *Reconciler) findUpToDate(provider *api.GitProvider, current, next *Repository) findRestrictions {
	if current != nil && current.Restricted() == nil && current.secretVersions != next.secretVersions {
		return r.Restrictions.Latest
	}
	return func(ctx context.Context, namespace string) (restriction.Set, error) {
		return r.Restrictions.Since(ctx, namespace, provider)
	}
}

// loadRepository makes a Repository under the restrictions that find returns. It makes no connection.
func (r *Reconciler) loadRepository(
	ctx context.Context,
	provider *api.GitProvider,
	find findRestrictions,
) (*Repository, error) {
	set, err := find(ctx, provider.Namespace)
	reader := &recordingReader{secrets: r.Secrets}
	requests := &guard{find: r.Restrictions.For, loaded: set, redirectRefused: make(chan struct{}, 1)}
	var settings commit.Settings
	if err == nil {
		settings, err = r.loadSettings(ctx, provider, reader, requests)
	}
	problem, invalid := errors.AsType[status.Finding](err)
	if err != nil && !invalid {
		return nil, err
	}

	// With other patterns, a redirect that was refused is tried again at once. Other fields restart nothing.
	revision := fmt.Sprintf("%s %d %q %q %q %q", provider.UID, provider.Generation, reader.versions, problem.Message,
		provider.Annotations[meta.ReconcileRequestAnnotation], set.RepositoryPatterns())
	repository := &Repository{
		UID: provider.UID, Settings: &settings, recheck: requests.redirectRefused,
		revision: revision, secretVersions: fmt.Sprint(reader.versions),
	}
	if invalid {
		repository.markUnusable(problem)
	}
	return repository, nil
}
