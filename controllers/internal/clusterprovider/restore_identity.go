package clusterprovider

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/shared/restoreaccount"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/engine/watch"
)

const (
	identifyTimeout = 10 * time.Second
	// checkLifetime is how long a check that passed is not repeated. Each may need a new token from a cloud.
	checkLifetime = time.Minute
)

// clusterIdentity is the UID of a cluster's Namespace kube-system, and the address at which that was read.
type clusterIdentity struct{ uid, server string }

// isSameAs goes by the address for clusters that have no kube-system.
func (i clusterIdentity) isSameAs(other clusterIdentity) bool {
	return i.uid == other.uid && (i.uid != watch.NoSystemNamespace || i.server == other.server)
}

// identifyCluster asks which cluster a configuration leads to.
func identifyCluster(ctx context.Context, config *rest.Config) (clusterIdentity, error) {
	ctx, cancel := context.WithTimeout(ctx, identifyTimeout)
	defer cancel()
	core, err := corev1client.NewForConfig(config)
	if err != nil {
		return clusterIdentity{}, err
	}
	var system corev1.Namespace
	err = core.RESTClient().Get().Resource("namespaces").Name(metav1.NamespaceSystem).
		MaxRetries(0).Do(ctx).Into(&system)
	// A 404 that is not the API server's own may come from any web server.
	if apierrors.IsNotFound(err) && !apierrors.IsUnexpectedServerError(err) {
		return clusterIdentity{uid: watch.NoSystemNamespace, server: config.Host}, nil
	}
	return clusterIdentity{uid: string(system.UID), server: config.Host}, err
}

// checkedAccount is a restore account that was found to be in its provider's cluster.
type checkedAccount struct {
	provider types.UID
	revision string
	reached  clusterIdentity
}

// checkIsMirroredCluster refuses a restore account that is not a second account in the provider's own cluster.
func (c *restoreConnector) checkIsMirroredCluster(
	ctx context.Context, provider *api.ClusterProvider, restore restoreaccount.Connection, reached clusterIdentity,
) error {
	key := checkedAccount{provider: provider.UID, revision: restore.Revision, reached: reached}
	if _, passed := c.checked.Get(key); passed {
		return nil
	}
	mirror, err := c.providers.mirrorConfig(ctx, provider)
	if err != nil {
		return err
	}
	if sameCredential(mirror, restore.Config) {
		return status.Stalled(restoreaccount.InvalidReason, "%s has one credential for mirroring and for restores; "+
			"mirroring must not be able to write, so give each an account of its own", provider.Name)
	}
	mirrored, err := identifyCluster(ctx, mirror)
	switch {
	case apierrors.IsForbidden(err):
		return status.Stalled(restoreaccount.InvalidReason, "cannot tell whether the restore account is in the "+
			"cluster %s; let the account that mirrors it get the Namespace kube-system", provider.Name)
	case err != nil:
		return status.Retrying(api.ConnectionFailedReason,
			"cannot tell whether the restore account is in the cluster %s: %v", provider.Name, err)
	case !mirrored.isSameAs(reached):
		return status.Stalled(restoreaccount.InvalidReason, "the restore account is in another cluster than %s "+
			"(the UID of kube-system is %s there, and %s in %[1]s); %[4]s",
			provider.Name, reached.uid, mirrored.uid, restoreRemedy(provider))
	}
	c.checked.Set(key, true, checkLifetime)
	return nil
}

// mirrorConfig returns the configuration that mirrors a provider's cluster. It does not use the connection that is
// open, because another replica may have that.
func (r *Reconciler) mirrorConfig(ctx context.Context, provider *api.ClusterProvider) (*rest.Config, error) {
	configMap, hasIdentity := r.identityConfigMap(provider)
	if !hasIdentity {
		config, _, err := r.restConfig(ctx, provider)
		return config, err
	}
	identity, _, err := r.readIdentity(ctx, configMap)
	if err != nil {
		return nil, err
	}
	credential, err := r.cloudIssuer.Issue(ctx, identity)
	if err != nil {
		return nil, status.Retrying(api.ConnectionFailedReason,
			"cannot get a token for the account that mirrors the cluster %s: %v", provider.Name, err)
	}
	config, err := r.endpointConfig(credential.Endpoint, "the cloud's description of the cluster")
	if err != nil {
		return nil, err
	}
	config.BearerToken = credential.Token
	r.setLimits(config, provider.Spec)
	return config, nil
}
