package clusterprovider

import (
	"errors"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/shared/restoreaccount"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/internal/tunnel"
	"github.com/backflow-hub/backflow/providers/token"
)

const agentRestoreRemedy = "start its agent with --allow-restore, or set allowRestore=true in the agent's chart"

func isJoined(provider *api.ClusterProvider) bool {
	return provider.Annotations[token.AccountAnnotation] != "" && provider.Spec.KubeConfig != nil
}

func joinCommand(provider *api.ClusterProvider) string {
	return fmt.Sprintf("backflow join %s --cluster-kubeconfig FILE --allow-restore", provider.Name)
}

// noRestoreAccount says how to give a provider with no agent a restore account.
func noRestoreAccount(provider *api.ClusterProvider, hubNamespace string) status.Finding {
	if isJoined(provider) {
		return status.Stalled(restoreaccount.NotAllowedReason,
			"%s does not allow restores; run %s", provider.Name, joinCommand(provider))
	}
	return status.Stalled(restoreaccount.NotAllowedReason, "%[1]s does not allow restores, and backflow join did not "+
		"make it; put the kubeconfig of an account that may write to it in a Secret in %[2]s, under the key value, "+
		"and run kubectl annotate clusterprovider %[1]s %[3]s=SECRET",
		provider.Name, hubNamespace, token.RestoreSecretAnnotation)
}

// restoreRemedy says how to replace the credential of a provider's restore account.
func restoreRemedy(provider *api.ClusterProvider) string {
	secret := provider.Annotations[token.RestoreSecretAnnotation]
	if isJoined(provider) && secret == token.RestoreSecretName(provider.Name) {
		return "run " + joinCommand(provider)
	}
	return fmt.Sprintf("put a valid kubeconfig for %s in the Secret %s, under the key value", provider.Name, secret)
}

// restoreFailure explains why the restore account of a provider with no agent could not identify its cluster.
func restoreFailure(provider *api.ClusterProvider, err error) status.Finding {
	switch {
	case apierrors.IsUnauthorized(err):
		return status.Stalled(restoreaccount.InvalidReason,
			"the cluster does not accept the credential of the restore account; %s", restoreRemedy(provider))
	case apierrors.IsForbidden(err):
		return status.Stalled(restoreaccount.InvalidReason, "the restore account may not get the Namespace "+
			"kube-system, which identifies the cluster; grant that, or %s", restoreRemedy(provider))
	}
	return status.Retrying(api.ConnectionFailedReason, "the cluster does not answer: %v", err)
}

// agentRestoreFailure is restoreFailure for a cluster that has an agent.
func agentRestoreFailure(cluster string, err error) status.Finding {
	switch {
	case errors.Is(err, tunnel.ErrNotConnected):
		return status.Retrying(api.AgentNotConnectedReason,
			"the agent is not connected; check that it runs in the cluster, and read its log")
	case apierrors.IsNotFound(err):
		// An agent from before restores has no such path.
		return status.Stalled(restoreaccount.NotAllowedReason,
			"the agent of %s is too old for restores; upgrade it, and %s", cluster, agentRestoreRemedy)
	case apierrors.IsForbidden(err) && strings.Contains(err.Error(), tunnel.RestoreNotAllowedMessage):
		return status.Stalled(restoreaccount.NotAllowedReason,
			"%s does not allow restores; %s", cluster, agentRestoreRemedy)
	case apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err):
		return status.Stalled(restoreaccount.InvalidReason, "the agent cannot use its restore account: %v", err)
	}
	return status.Retrying(api.ConnectionFailedReason, "the cluster does not answer: %v", err)
}
