package controllers

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/fluxcd/pkg/apis/meta"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/internal/access"
	"github.com/backflow-hub/backflow/internal/escape"
)

func (h *hub) setUpClusterProviders(mgr ctrl.Manager) error {
	return newController(mgr, &api.ClusterProvider{}, &h.queue.clusters, workers).
		Watches(metadataOf("Secret"), h.enqueueUsers(&api.ClusterProviderList{}, bySecret)).
		Complete(quietOnStop(h.reconcileClusterProvider))
}

func (h *hub) reconcileClusterProvider(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	p := &api.ClusterProvider{}
	if err := h.Get(ctx, req.NamespacedName, p); err != nil {
		if apierrors.IsNotFound(err) {
			h.provider.Disconnect(req.Name)
			h.authors.Route(req.Name, "")
		}
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	r := newReport(p, "the cluster answers")
	r.queue = &h.queue.clusters
	// Any replica may be sent the cluster's audit events.
	h.followAudit(p)
	if !h.replicas.Holds(p.Name) {
		h.provider.Disconnect(p.Name)
	}
	if !h.replicas.Owns(p.Name) {
		return ctrl.Result{}, nil
	}
	config, revision, err := h.sourceConfig(ctx, p)
	if problem, ok := errors.AsType[finding](err); ok {
		h.provider.Disconnect(p.Name)
		r.set(api.ValidatedCondition, problem)
		r.set(api.ReachableCondition, pending(problem.reason, "there is no usable kubeconfig"))
		return ctrl.Result{}, h.publish(ctx, r)
	} else if err != nil {
		return ctrl.Result{}, err
	}

	health := h.provider.Connect(p.Name, config, revision)
	if !health.Probed && isTrue(p, api.ValidatedCondition) {
		// A restart or a new credential is no news until the probe says so.
		return ctrl.Result{}, nil
	}
	validated := holds(api.ValidatedReason, "the kubeconfig is safe to use")
	if p.Spec.KubeConfig == nil {
		validated = holds(api.InClusterReason, "the source is the hub's own cluster")
	}
	if err := access.Validate(p.Spec); err != nil {
		validated = refused(api.InvalidConfigReason, "%v", err)
	}
	r.set(api.ValidatedCondition, validated)
	switch {
	case !health.Probed:
		r.set(api.ReachableCondition, pending(meta.ProgressingReason, "waiting for the first probe"))
	case apierrors.IsUnauthorized(health.Err):
		r.set(api.ReachableCondition, refused(api.ConnectionFailedReason, "the cluster does not accept the credential; run backflow join again, or put a valid kubeconfig in the Secret"))
	case health.Err != nil:
		r.set(api.ReachableCondition, retrying(api.ConnectionFailedReason, "the cluster does not answer: %v", health.Err))
	default:
		r.set(api.ReachableCondition, holds(meta.SucceededReason, "the cluster answers"))
		p.Status.KubernetesVersion = escape.Line(health.Version)
	}
	return ctrl.Result{}, h.publish(ctx, r)
}

// sourceConfig returns how to reach a source, and a revision that changes when that does.
func (h *hub) sourceConfig(ctx context.Context, p *api.ClusterProvider) (*rest.Config, string, error) {
	if p.Spec.KubeConfig == nil {
		return h.config, "", nil
	}
	ref := p.Spec.KubeConfig.SecretRef
	if ref == nil {
		return nil, "", refused(api.KubeConfigInvalidReason, "set spec.kubeConfig.secretRef")
	}
	name := types.NamespacedName{Namespace: h.Namespace, Name: ref.Name}
	secret, err := h.data.get(ctx, "Secret", name)
	if err != nil {
		return nil, "", ifMissing(err, api.KubeConfigSecretNotFoundReason, "the Secret %s does not exist; create it, with the kubeconfig under the key value", name)
	}
	keys := []string{"value", "value.yaml"}
	if ref.Key != "" {
		keys = []string{ref.Key}
	}
	key, kubeconfig := secret.text(keys...)
	if key == "" {
		return nil, "", refused(api.KubeConfigKeyNotFoundReason, "the Secret %s has none of the keys %q; put the kubeconfig there", name, keys)
	}
	config, refusal := h.Kubeconfig.Parse([]byte(kubeconfig))
	if refusal != nil {
		return nil, "", refused(refusal.Reason, "the key %s of the Secret %s: %s", key, name, refusal.Message)
	}
	config.UserAgent = h.config.UserAgent
	config.QPS, config.Burst = h.QPS, int(ptr.Deref(p.Spec.Burst, int32(h.Burst)))
	if p.Spec.QPS != nil {
		config.QPS = float32(*p.Spec.QPS)
	}
	return config, fmt.Sprint(sha256.Sum256([]byte(kubeconfig)), config.QPS, config.Burst), nil
}
