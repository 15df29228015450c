// Package readable decides whether the history of a GitTarget's folder may be read on the target's behalf.
//
// Anyone who may create a GitTarget can name any folder in it. So a target counts only if it owns that folder, and if
// its own credentials open the repository.
package readable

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/fluxcd/pkg/apis/meta"
	"github.com/fluxcd/pkg/runtime/conditions"
	"k8s.io/apimachinery/pkg/labels"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/internal/access"
)

// Check returns why a target's history may not be read, or nil if it may. The provider, the cluster and the labels of
// the target's own namespace are nil if they do not exist. The error says nothing that the target's status does not.
func Check(
	target *api.GitTarget, provider *api.GitProvider, cluster *api.ClusterProvider, namespaceLabels labels.Labels,
) error {
	validated := conditions.Get(target, api.ValidatedCondition)
	switch {
	case target.DeletionTimestamp != nil:
		return errors.New("it is being deleted")
	case validated == nil:
		return errors.New("the hub has not checked it yet")
	case !conditions.IsTrue(target, api.ValidatedCondition) && !isClusterReplaced(target):
		return fmt.Errorf("it is not Validated (%s)", validated.Reason)
	case target.Spec.Suspend && target.Status.LastCommit == "":
		// Such a target is Validated, although another may take its folder.
		return errors.New("it was suspended before it ever ran")
	}
	return cmp.Or(checkCluster(target, cluster, namespaceLabels), checkCredentials(target, provider))
}

// isClusterReplaced is true for a target that has stopped only because its cluster was rebuilt. The folder is still its
// own, and people need its history just then. A target that found another cluster's folder has the same reason, but no
// recorded identity.
func isClusterReplaced(target *api.GitTarget) bool {
	return conditions.GetReason(target, api.ValidatedCondition) == api.ClusterIdentityChangedReason &&
		target.Status.LastCommit != "" && cmp.Or(target.Status.ClusterID, target.Status.ClusterServer) != ""
}

// checkCluster repeats a part of Validated, which may be old if the replica that writes it is down.
func checkCluster(target *api.GitTarget, cluster *api.ClusterProvider, namespaceLabels labels.Labels) error {
	if cluster == nil {
		return errors.New("its ClusterProvider does not exist")
	}
	decision, err := access.Decide(cluster.Spec, target.Namespace, namespaceLabels)
	if err != nil || decision.Level == access.None {
		return errors.New("its ClusterProvider does not admit its namespace")
	}
	return nil
}

// checkCredentials lets a target that has written be read through an outage of the Git host.
func checkCredentials(target *api.GitTarget, provider *api.GitProvider) error {
	switch {
	case provider == nil:
		return errors.New("its GitProvider does not exist")
	case conditions.IsTrue(provider, meta.ReadyCondition):
		return nil
	case conditions.IsTrue(provider, meta.StalledCondition):
		return fmt.Errorf("its GitProvider does not work (%s)", conditions.GetReason(provider, meta.ReadyCondition))
	case target.Status.LastCommit == "":
		return errors.New("its GitProvider has not reached the repository yet")
	}
	return nil
}
