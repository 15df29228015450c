// Package restoreaccount is how a reconciler gets the one account that may write to a cluster.
//
// That account exists only if the hub and the cluster both allow restores. Nothing that mirrors imports this package.
package restoreaccount

import (
	"context"

	"k8s.io/client-go/rest"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
)

// The reasons why a cluster has no usable restore account.
const (
	// NotAllowedReason means that the hub or the cluster does not allow restores.
	NotAllowedReason = "RestoreNotAllowed"
	// InvalidReason means that the account's credential is missing, unsafe, expired, or for another cluster.
	InvalidReason = "RestoreAccountInvalid"
)

// Connection reaches a cluster as its restore account.
type Connection struct {
	// Config belongs to the caller.
	Config *rest.Config
	// ClusterID is the UID of the cluster's Namespace kube-system.
	ClusterID string
	// Revision changes whenever Config does.
	Revision string
}

// Connector connects to clusters as their restore accounts.
type Connector interface {
	// Connect checks that the account works, and that it is in the provider's cluster, so it waits for that cluster.
	// It works on every replica. The error is a status.Finding, unless the hub cluster could not be read.
	Connect(ctx context.Context, provider *api.ClusterProvider) (Connection, error)
}

// HubNotAllowed is the finding of a hub that runs without --allow-restore.
func HubNotAllowed() status.Finding {
	return status.Stalled(NotAllowedReason,
		"the hub is read-only; start it with --allow-restore, or set allowRestore=true in its chart")
}
