package join

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backflow-hub/backflow/internal/authorhook"
	"github.com/backflow-hub/backflow/internal/kube"
)

// Side is one of the two clusters of a join.
type Side string

// The two sides.
const (
	Hub    Side = "Hub"
	Source Side = "Source"
)

// LeaveOptions say how to leave.
type LeaveOptions struct {
	// Source may be nil, for a cluster that is gone. The account then stays there.
	Source *kube.Client
	// DryRun deletes nothing.
	DryRun bool
	// Deleted is called for each object that was deleted, or that would be in a dry run.
	Deleted func(side Side, kind, name string)
}

// LeaveResult is what the user should know after leaving.
type LeaveResult struct {
	// AccountRemains, if set, is why the account may still exist on the source.
	AccountRemains error
	// NotJoined is true if there was nothing to delete.
	NotJoined bool
}

var errNoSource = errors.New("there is no --cluster-kubeconfig or --cluster-context")

// Leave deletes a membership's objects on the hub, and then its account on the source. A source that does not answer
// is not an error, because a cluster that is gone must be able to leave. The result is valid even with an error.
//
// For an agent, it deletes the ClusterProvider, which revokes the agent's key.
func Leave(ctx context.Context, hub client.Client, membership *Membership, options LeaveOptions) (LeaveResult, error) {
	if membership.IsAgent() {
		deleted, err := options.deleteAll(ctx, hub, Hub, membership.Provider)
		return LeaveResult{NotJoined: deleted == 0 && err == nil}, err
	}
	unreachable := errNoSource
	if options.Source != nil {
		var clusterID string
		clusterID, unreachable = kube.ReadClusterID(ctx, options.Source)
		if err := checkSourceToLeave(membership, clusterID, unreachable); err != nil {
			return LeaveResult{}, err
		}
	}

	onHub, err := options.deleteAll(ctx, hub, Hub, membership.hubObjects()...)
	if err != nil {
		return LeaveResult{}, err
	}
	if unreachable != nil {
		return leaveResult(onHub, unreachable), nil
	}
	onSource, err := options.deleteAll(ctx, options.Source, Source, membership.sourceObjects()...)
	return leaveResult(onHub+onSource, err), err
}

// hubObjects names what a join may have made on the hub.
func (m *Membership) hubObjects() []client.Object {
	if m.hasJoinedRestoreSecret() {
		return []client.Object{m.Provider, m.RestoreSecret, m.Secret}
	}
	return []client.Object{m.Provider, m.Secret}
}

// sourceObjects names what a join may have made on the source. The account that may write comes first, even if the hub
// has no sign of it. The webhook comes before the ClusterRole that owns it.
func (m *Membership) sourceObjects() []client.Object {
	objects := accountObjects(m.Account, nil)
	if m.HasAuthors() || m.Provider.UID == "" {
		objects = slices.Insert(objects, 1, client.Object(authorhook.EmptyConfiguration(m.WebhookName())))
	}
	return append(m.restoreAccountObjects(), objects...)
}

// checkSourceToLeave returns an error if the user named the wrong cluster or the wrong credential. It accepts any
// other failure to read the cluster's identity, since the cluster may be gone.
func checkSourceToLeave(membership *Membership, clusterID string, readErr error) error {
	switch {
	case apierrors.IsUnauthorized(readErr) || apierrors.IsForbidden(readErr):
		return readErr
	case readErr == nil && membership.isOfAnotherCluster(clusterID):
		return fmt.Errorf("%s is joined to another cluster than the one given; "+
			"if that one is gone, leave out --cluster-kubeconfig and --cluster-context", membership.Provider.Name)
	}
	return nil
}

// leaveResult takes the number of deleted objects, and why the source was not cleaned up, if it was not.
func leaveResult(deleted int, sourceErr error) LeaveResult {
	// If the hub had nothing and no source was named, nothing suggests that an account exists.
	if deleted == 0 && (sourceErr == nil || errors.Is(sourceErr, errNoSource)) {
		return LeaveResult{NotJoined: true}
	}
	return LeaveResult{AccountRemains: sourceErr}
}

// deleteAll deletes those of the objects that exist, and counts them.
func (o LeaveOptions) deleteAll(
	ctx context.Context, cluster client.Client, side Side, objects ...client.Object,
) (deleted int, _ error) {
	if o.DryRun {
		cluster = client.NewDryRunClient(cluster)
	}
	for _, object := range objects {
		gvk, err := cluster.GroupVersionKindFor(object)
		if err != nil {
			return deleted, err
		}
		err = cluster.Delete(ctx, object)
		if apierrors.IsNotFound(err) {
			continue
		}
		if err != nil {
			return deleted, fmt.Errorf("deleting the %s %s: %w", gvk.Kind, object.GetName(), err)
		}
		deleted++
		o.Deleted(side, gvk.Kind, object.GetName())
	}
	return deleted, nil
}
