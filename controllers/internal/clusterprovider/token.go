package clusterprovider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/fluxcd/pkg/runtime/conditions"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/shared/index"
	"github.com/backflow-hub/backflow/controllers/internal/shared/queue"
	"github.com/backflow-hub/backflow/internal/escape"
	"github.com/backflow-hub/backflow/providers"
	"github.com/backflow-hub/backflow/providers/lease"
	"github.com/backflow-hub/backflow/providers/token"
)

// +kubebuilder:rbac:groups="",resources=secrets,verbs=get;list;watch;update

const (
	renewalTimeout = 10 * time.Second
	// maxRenewalWait bounds one wait for a renewal, because a timer stops while its machine is suspended.
	maxRenewalWait = time.Hour
)

// TokenReconciler renews the tokens that backflow join stored. It waits for source clusters, so it is a
// controller of its own, and a slow source delays no status.
type TokenReconciler struct {
	Client client.Client
	// APIReader bypasses the cache, which lacks the data of Secrets.
	APIReader   client.Reader
	Events      events.EventRecorder
	Queue       *queue.Queue
	Coordinator *lease.Coordinator

	HubNamespace string
	Kubeconfig   providers.Policy
	UserAgent    string
	// AllowRestore also renews the tokens of restore accounts. Without it, the hub never uses those.
	AllowRestore bool
}

// SetupWithManager registers the controller. It uses the index that Reconciler registers.
func (r *TokenReconciler) SetupWithManager(_ context.Context, mgr ctrl.Manager) error {
	all := &api.ClusterProviderList{}
	backoff := workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](time.Second, 2*time.Minute)
	return ctrl.NewControllerManagedBy(mgr).
		Named("token").
		For(&api.ClusterProvider{}).
		Watches(index.Metadata("Secret"), index.EnqueueReferrers(r.Client, all, index.Secret)).
		WatchesRawSource(r.Queue.Source(r.Client, all)).
		WithOptions(controller.Options{MaxConcurrentReconciles: queue.Workers, RateLimiter: backoff}).
		Complete(queue.IgnoreShutdown(reconcile.AsReconciler(r.Client, r)))
}

// Reconcile renews each token of a provider that is due, and comes back when the next one is.
func (r *TokenReconciler) Reconcile(ctx context.Context, provider *api.ClusterProvider) (ctrl.Result, error) {
	key, hasSecret := kubeconfigSecret(provider, r.HubNamespace)
	// An unreachable source must not occupy a worker. Its return changes its status, which causes a reconcile.
	reachable := conditions.IsTrue(provider, api.ReachableCondition)
	if !hasSecret || !reachable || !r.Coordinator.Owns(provider.Name) {
		return ctrl.Result{}, nil
	}
	wait, err := r.renewIfDue(ctx, provider, key)
	if key, found := restoreSecret(provider, r.HubNamespace); found && r.AllowRestore {
		// Each token asks for its own successor, so the failure of one does not hold up the other.
		restoreWait, restoreErr := r.renewIfDue(ctx, provider, key)
		wait, err = min(cmp.Or(wait, restoreWait), cmp.Or(restoreWait, wait)), errors.Join(err, restoreErr)
	}
	if err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{RequeueAfter: wait}, nil
}

// renewIfDue returns how long to wait for the renewal of a Secret's token, or 0 if there is nothing to wait for.
func (r *TokenReconciler) renewIfDue(
	ctx context.Context, provider *api.ClusterProvider, key types.NamespacedName,
) (time.Duration, error) {
	secret, err := r.getJoinedSecret(ctx, key)
	if secret == nil {
		return 0, client.IgnoreNotFound(err)
	}
	due, _ := token.Times(secret)
	remaining := time.Until(due)
	if remaining > 0 {
		return min(remaining+time.Millisecond, maxRenewalWait), nil
	}

	// Whether this write wins or another does, the change of the Secret causes the next reconcile.
	err = r.renew(ctx, secret)
	switch {
	case err == nil:
		log.FromContext(ctx).Info("renewed the token", "secret", key.Name,
			"expires", secret.Annotations[token.ExpiresAnnotation])
	case !apierrors.IsConflict(err) && ctx.Err() == nil:
		r.Events.Eventf(provider, nil, corev1.EventTypeWarning, "TokenRenewalFailed", "Renew",
			"%.900s; if this lasts, run backflow join again", escape.Message(err.Error()))
		return 0, fmt.Errorf("renewing the token: %w", err)
	}
	return 0, nil
}

// getJoinedSecret returns nil for a Secret that backflow join did not make. The cache tells that with no request.
func (r *TokenReconciler) getJoinedSecret(ctx context.Context, key types.NamespacedName) (*corev1.Secret, error) {
	cached := index.Metadata("Secret")
	err := r.Client.Get(ctx, key, cached)
	if err != nil || cached.Labels[token.JoinedLabel] != "true" {
		return nil, err
	}
	secret := &corev1.Secret{}
	err = r.APIReader.Get(ctx, key, secret)
	if err != nil || secret.Labels[token.JoinedLabel] != "true" {
		return nil, err
	}
	return secret, nil
}

// renew uses the Secret's token to ask the source for the next one, and stores that.
func (r *TokenReconciler) renew(ctx context.Context, secret *corev1.Secret) error {
	config, refusal := r.Kubeconfig.Parse(secret.Data[token.KubeconfigKey])
	if refusal != nil {
		return refusal
	}
	config.UserAgent = r.UserAgent
	config.Timeout = renewalTimeout
	config.WarningHandler = rest.NoWarnings{}
	if err := token.Issue(ctx, config, secret); err != nil {
		return err
	}
	return r.Client.Update(ctx, secret)
}
