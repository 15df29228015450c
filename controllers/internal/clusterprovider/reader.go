package clusterprovider

import (
	"context"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/multicluster-runtime/pkg/multicluster"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/internal/registration"
)

// Reader returns a client that reads a cluster with the account that mirrors it. On the leader, it also reaches a
// cluster that another replica has.
func (r *Reconciler) Reader(ctx context.Context, cluster string) (dynamic.Interface, error) {
	if source, err := r.Provider.Get(ctx, multicluster.ClusterName(cluster)); err == nil {
		return dynamic.NewForConfigAndClient(source.GetConfig(), source.GetHTTPClient())
	}
	provider := &api.ClusterProvider{}
	if err := r.Client.Get(ctx, types.NamespacedName{Name: cluster}, provider); err != nil {
		return nil, err
	}
	config, err := r.mirrorConfig(ctx, provider)
	if err != nil {
		return nil, err
	}
	config = rest.CopyConfig(config)
	if registration.IsAgent(provider) {
		config.Transport = r.Tunnels.ReadTransport(cluster)
	}
	return dynamic.NewForConfig(config)
}
