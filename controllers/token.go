package controllers

import (
	"context"
	"fmt"
	"time"

	"github.com/fluxcd/pkg/runtime/conditions"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/internal/escape"
	"github.com/backflow-hub/backflow/providers"
)

const renewalTimeout = 10 * time.Second

// tokenRenewer renews the tokens that backflow join stored. It is the one
// reconciler that waits for a source, so it has a queue of its own.
type tokenRenewer struct{ *hub }

func (h *hub) setUpTokens(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).Named("token").
		For(&api.ClusterProvider{}).
		Watches(metadataOf("Secret"), h.enqueueUsers(&api.ClusterProviderList{}, bySecret)).
		WatchesRawSource(&h.queue.tokens).
		WithOptions(controller.Options{
			MaxConcurrentReconciles: workers,
			RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](time.Second, 2*time.Minute),
		}).
		Complete(quietOnStop(reconcile.AsReconciler(h.Client, tokenRenewer{h}).Reconcile))
}

func (r tokenRenewer) Reconcile(ctx context.Context, p *api.ClusterProvider) (ctrl.Result, error) {
	// A dead source takes no worker. Its status changes when it is back, which brings another reconcile.
	if !r.replicas.Owns(p.Name) || p.Spec.KubeConfig == nil || p.Spec.KubeConfig.SecretRef == nil || !conditions.IsTrue(p, api.ReachableCondition) {
		return ctrl.Result{}, nil
	}
	key := types.NamespacedName{Namespace: r.Namespace, Name: p.Spec.KubeConfig.SecretRef.Name}
	cached, secret := metadataOf("Secret"), &corev1.Secret{}
	if err := r.Get(ctx, key, cached); err != nil || cached.Labels[providers.JoinedLabel] != "true" {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if err := r.data.live.Get(ctx, key, secret); err != nil || secret.Labels[providers.JoinedLabel] != "true" {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if due, _ := providers.TokenTimes(secret); time.Until(due) > 0 {
		// A timer stands still while its machine sleeps.
		return ctrl.Result{RequeueAfter: min(time.Until(due)+time.Millisecond, time.Hour)}, nil
	}

	// Whether this write wins or another does, the Secret's change brings the next reconcile.
	err := r.renew(ctx, secret)
	if err == nil {
		log.FromContext(ctx).Info("renewed the token", "expires", secret.Annotations[providers.ExpiresAnnotation])
	} else if !apierrors.IsConflict(err) && ctx.Err() == nil {
		r.events.Eventf(p, nil, corev1.EventTypeWarning, "TokenRenewalFailed", "Renew",
			"%.900s; if this lasts, run backflow join again", escape.Message(err.Error()))
		return ctrl.Result{}, fmt.Errorf("renewing the token: %w", err)
	}
	return ctrl.Result{}, nil
}

func (r tokenRenewer) renew(ctx context.Context, secret *corev1.Secret) error {
	config, refusal := r.Kubeconfig.Parse(secret.Data[providers.KubeconfigKey])
	if refusal != nil {
		return refusal
	}
	config.UserAgent, config.Timeout, config.WarningHandler = r.config.UserAgent, renewalTimeout, rest.NoWarnings{}
	if err := providers.IssueToken(ctx, config, secret); err != nil {
		return err
	}
	return r.Update(ctx, secret)
}
