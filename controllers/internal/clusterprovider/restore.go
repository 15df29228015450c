package clusterprovider

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"reflect"

	"k8s.io/apimachinery/pkg/types"
	utilcache "k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/client-go/rest"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/shared/restoreaccount"
	"github.com/backflow-hub/backflow/controllers/internal/shared/secrets"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/internal/registration"
	"github.com/backflow-hub/backflow/providers/token"
)

// restoreConnector implements restoreaccount.Connector. It only makes configurations, and never gives one to the
// provider that the engine reads through.
type restoreConnector struct {
	providers *Reconciler
	// checked has a checkedAccount for each recent check that passed.
	checked *utilcache.Expiring
}

// RestoreConnector returns what connects to the providers' clusters as their restore accounts.
func (r *Reconciler) RestoreConnector() restoreaccount.Connector {
	return &restoreConnector{providers: r, checked: utilcache.NewExpiring()}
}

// Connect implements restoreaccount.Connector.
func (c *restoreConnector) Connect(
	ctx context.Context, provider *api.ClusterProvider,
) (restoreaccount.Connection, error) {
	switch {
	case !c.providers.AllowRestore:
		return restoreaccount.Connection{}, restoreaccount.HubNotAllowed()
	case registration.IsAgent(provider):
		return c.connectAgent(ctx, provider)
	}
	config, revision, err := c.readKubeconfig(ctx, provider)
	if err != nil {
		return restoreaccount.Connection{}, err
	}
	reached, err := identifyCluster(ctx, config)
	if err != nil {
		return restoreaccount.Connection{}, restoreFailure(provider, err)
	}
	connection := restoreaccount.Connection{Config: config, ClusterID: reached.uid, Revision: revision}
	if err := c.checkIsMirroredCluster(ctx, provider, connection, reached); err != nil {
		return restoreaccount.Connection{}, err
	}
	return connection, nil
}

// connectAgent compares no clusters, because an agent has both accounts on its one API server.
func (c *restoreConnector) connectAgent(
	ctx context.Context, provider *api.ClusterProvider,
) (restoreaccount.Connection, error) {
	_, revision, err := c.providers.agentConfig(provider)
	if err != nil {
		return restoreaccount.Connection{}, err
	}
	config := c.providers.Tunnels.RestoreConfig(provider.Name)
	c.providers.setLimits(config, provider.Spec)
	config.WarningHandler = rest.NoWarnings{}
	reached, err := identifyCluster(ctx, config)
	if err != nil {
		return restoreaccount.Connection{}, agentRestoreFailure(provider.Name, err)
	}
	return restoreaccount.Connection{Config: config, ClusterID: reached.uid, Revision: revision}, nil
}

// restoreSecret returns the Secret that holds the kubeconfig of a provider's restore account, if it names one.
func restoreSecret(provider *api.ClusterProvider, hubNamespace string) (key types.NamespacedName, found bool) {
	name := provider.Annotations[token.RestoreSecretAnnotation]
	return types.NamespacedName{Namespace: hubNamespace, Name: name}, name != "" && !registration.IsAgent(provider)
}

// readKubeconfig returns the configuration of a provider's restore account, and a revision that changes with it.
func (c *restoreConnector) readKubeconfig(
	ctx context.Context, provider *api.ClusterProvider,
) (*rest.Config, string, error) {
	r := c.providers
	name, found := restoreSecret(provider, r.HubNamespace)
	if !found {
		return nil, "", noRestoreAccount(provider, r.HubNamespace)
	}
	secret, err := r.Secrets.Get(ctx, secrets.Secret, name)
	if err != nil {
		return nil, "", status.StalledIfNotFound(err, restoreaccount.InvalidReason,
			"the Secret %s of the restore account does not exist; %s", name, restoreRemedy(provider))
	}
	key, kubeconfig := secret.Lookup("value", "value.yaml")
	if key == "" {
		return nil, "", status.Stalled(restoreaccount.InvalidReason,
			"the Secret %s of the restore account has no key value; %s", name, restoreRemedy(provider))
	}
	config, refusal := r.Kubeconfig.Parse([]byte(kubeconfig))
	if refusal != nil {
		return nil, "", status.Stalled(restoreaccount.InvalidReason,
			"the key %s of the Secret %s: %s", key, name, refusal.Message)
	}
	r.setLimits(config, provider.Spec)
	config.WarningHandler = rest.NoWarnings{}
	return config, fmt.Sprint(sha256.Sum256([]byte(kubeconfig)), config.QPS, config.Burst), nil
}

// sameCredential reports whether two configurations sign in with the same token, certificate, password or plugin.
func sameCredential(a, b *rest.Config) bool {
	return a.BearerToken != "" && a.BearerToken == b.BearerToken ||
		len(a.CertData) > 0 && bytes.Equal(a.CertData, b.CertData) ||
		a.Username != "" && a.Username == b.Username ||
		a.ExecProvider != nil && reflect.DeepEqual(a.ExecProvider, b.ExecProvider)
}
