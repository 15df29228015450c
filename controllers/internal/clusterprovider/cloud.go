package clusterprovider

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/shared/secrets"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/internal/cloud"
	"github.com/backflow-hub/backflow/internal/kube"
	"github.com/backflow-hub/backflow/providers"
)

// +kubebuilder:rbac:groups="",namespace=backflow-system,resources=serviceaccounts,verbs=get
// +kubebuilder:rbac:groups="",namespace=backflow-system,resources=serviceaccounts/token,verbs=create

// firstTokenGrace is how long a status stays as it is while the first token is asked for, as after a restart.
const firstTokenGrace = 3 * time.Second

// newCloudTokens returns the pool of tokens for the providers that have a configMapRef.
func (r *Reconciler) newCloudTokens(ctx context.Context, mgr manager.Manager) (*cloud.Pool, error) {
	options := client.Options{HTTPClient: mgr.GetHTTPClient(), Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper()}
	issuer, err := cloud.NewIssuer(r.HubConfig, options, r.HubNamespace)
	if err != nil {
		return nil, err
	}
	r.cloudIssuer = issuer
	tokens := cloud.NewPool(ctx, issuer.Issue, r.Queue.AddName)
	return tokens, ctrlmetrics.Registry.Register(tokens.Collector())
}

// identityConfigMap returns the ConfigMap that holds a provider's workload identity, if the provider names one.
func (r *Reconciler) identityConfigMap(provider *api.ClusterProvider) (key types.NamespacedName, found bool) {
	ref := provider.Spec.KubeConfig
	if ref == nil || ref.ConfigMapRef == nil {
		return types.NamespacedName{}, false
	}
	return types.NamespacedName{Namespace: r.HubNamespace, Name: ref.ConfigMapRef.Name}, true
}

func (r *Reconciler) configMapsOf(provider *api.ClusterProvider) []string {
	key, found := r.identityConfigMap(provider)
	if !found {
		return nil
	}
	return []string{key.String()}
}

// connectCloud connects a provider that has a configMapRef. It never waits for the cloud: the pool enqueues the
// provider when there is a token, or a reason why there is none.
func (r *Reconciler) connectCloud(
	ctx context.Context, provider *api.ClusterProvider, configMap types.NamespacedName, report *status.Report,
) error {
	identity, unknownKeys, err := r.readIdentity(ctx, configMap)
	if problem, invalid := errors.AsType[status.Finding](err); invalid {
		r.cloudTokens.Release(provider.Name)
		return r.refuseIdentity(ctx, provider, report, problem)
	}
	if err != nil {
		return err
	}
	source := r.cloudTokens.Get(provider.Name, identity)
	state, now := source.State(), time.Now()
	isStarting := status.IsTrue(provider, api.ValidatedCondition) && now.Sub(state.Started) < firstTokenGrace

	var health providers.Health
	if state.Expires.IsZero() {
		r.Provider.Disconnect(provider.Name)
		if state.Err == nil && isStarting {
			r.Queue.AddAfter(client.ObjectKeyFromObject(provider), state.Started.Add(firstTokenGrace).Sub(now))
			return nil
		}
	} else {
		config, err := r.endpointConfig(state.Endpoint, "the cloud's description of the cluster")
		if problem, invalid := errors.AsType[status.Finding](err); invalid {
			return r.refuseIdentity(ctx, provider, report, problem)
		}
		if err != nil {
			return err
		}
		config.Wrap(source.WrapTransport)
		r.setLimits(config, provider.Spec)
		// The token is no part of the revision, so a renewal leaves the connection and its watches alone.
		endpoint := sha256.Sum256([]byte(state.Endpoint.Server + "\n" + state.Endpoint.CA))
		revision := fmt.Sprint(state.Started.UnixNano(), endpoint, config.QPS, config.Burst)
		health = r.Provider.Connect(provider.Name, config, revision)
		if !health.Probed && status.IsTrue(provider, api.ValidatedCondition) {
			return nil
		}
		if state.Expires.After(now) {
			// Nothing else reports the moment when a token that could not be renewed expires.
			r.Queue.AddAfter(client.ObjectKeyFromObject(provider), state.Expires.Sub(now))
		}
	}
	cloudFacts{identity: identity, unknownKeys: unknownKeys, token: state, health: health}.report(provider, report, now)
	return r.Status.WriteThrottled(ctx, report, r.Queue)
}

// readIdentity returns a finding as its error if a person must correct the ConfigMap.
func (r *Reconciler) readIdentity(ctx context.Context, key types.NamespacedName) (cloud.Identity, []string, error) {
	data, err := r.Secrets.Get(ctx, secrets.ConfigMap, key)
	if err != nil {
		return cloud.Identity{}, nil, status.StalledIfNotFound(err, api.KubeConfigConfigMapNotFoundReason,
			"the ConfigMap %s does not exist; create it, with the keys provider and cluster", key)
	}
	identity, unknownKeys, err := cloud.ParseIdentity(data.Values)
	if err != nil {
		return identity, nil, status.Stalled(api.KubeConfigInvalidReason, "the ConfigMap %s: %v", key, err)
	}
	if identity.Address != "" {
		// No token is asked for if it could not be sent.
		_, err = r.endpointConfig(identity.Endpoint(), "the ConfigMap "+key.String())
	}
	return identity, unknownKeys, err
}

// endpointConfig returns a configuration with no credential. It goes through a kubeconfig, so that one policy decides
// which servers are safe. Origin says in a refusal where the endpoint came from.
func (r *Reconciler) endpointConfig(endpoint cloud.Endpoint, origin string) (*rest.Config, error) {
	cluster := &clientcmdapi.Cluster{Server: endpoint.Server, CertificateAuthorityData: []byte(endpoint.CA)}
	kubeconfig, err := kube.EncodeKubeconfig("source", cluster, "hub", &clientcmdapi.AuthInfo{})
	if err != nil {
		return nil, err
	}
	config, refusal := r.Kubeconfig.Parse(kubeconfig)
	if refusal != nil {
		return nil, status.Stalled(refusal.Reason, "the address or the CA in %s: %s", origin, refusal.Message)
	}
	return config, nil
}

// refuseIdentity disconnects a provider, and says why.
func (r *Reconciler) refuseIdentity(
	ctx context.Context, provider *api.ClusterProvider, report *status.Report, problem status.Finding,
) error {
	r.Provider.Disconnect(provider.Name)
	report.Set(api.ValidatedCondition, problem)
	report.Set(api.ReachableCondition, status.Pending(problem.Reason, "there is no usable identity"))
	return r.Status.WriteThrottled(ctx, report, r.Queue)
}
