package join

import (
	"context"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/internal/authorhook"
	"github.com/backflow-hub/backflow/internal/kube"
	"github.com/backflow-hub/backflow/providers/token"
)

// OwnCluster switches authors on or off for a ClusterProvider with no kubeconfig. Its source is the hub's own cluster,
// so it needs no account.
type OwnCluster struct {
	// Webhook is nil if authors are switched off.
	Webhook *Webhook

	current, desired *Membership
}

// PlanOwnCluster returns nil if the name is not that of a ClusterProvider with no kubeconfig. It writes nothing.
func PlanOwnCluster(
	ctx context.Context, hub client.Reader, hubNamespace, name string, options Options,
) (*OwnCluster, error) {
	if err := checkName(name); err != nil {
		return nil, err
	}
	current := newMembership(hubNamespace, name)
	if err := hub.Get(ctx, client.ObjectKey{Name: name}, current.Provider); client.IgnoreNotFound(err) != nil {
		return nil, kube.HubReadError(err)
	}
	if current.Provider.UID == "" || current.Provider.Spec.KubeConfig != nil {
		return nil, nil
	}
	if options.AllowRestore != nil {
		return nil, fmt.Errorf("%[1]s is the hub's own cluster, for which join makes no accounts; to restore into it, "+
			"join it under another name with --cluster-context and --allow-restore, "+
			"or name a Secret of your own in the annotation %[2]s of %[1]s", name, token.RestoreSecretAnnotation)
	}
	if current.Provider.Annotations[authorhook.RegisteredByAnnotation] == authorhook.ByHub {
		return nil, fmt.Errorf("the hub registers the author webhook for %s by itself; to change that, "+
			"set the chart's values, or remove the annotation %s", name, authorhook.RegisteredByAnnotation)
	}
	if err := current.nameAccount(ctx, hub); err != nil {
		return nil, err
	}
	desired := current.deepCopy()
	webhook, err := planWebhook(ctx, hub, desired, true, options)
	return &OwnCluster{Webhook: webhook, current: current, desired: desired}, err
}

// Objects returns what Apply writes, for printing.
func (o *OwnCluster) Objects() []client.Object {
	objects := []client.Object{printableProvider(o.desired.Provider)}
	if o.Webhook != nil {
		objects = append(objects, o.Webhook.Object(o.desired.Provider.Name))
	}
	return objects
}

// Provider is the ClusterProvider as it will be.
func (o *OwnCluster) Provider() *api.ClusterProvider { return o.desired.Provider }

// Apply annotates the ClusterProvider, and registers or deletes the webhook.
func (o *OwnCluster) Apply(ctx context.Context, hub *kube.Client) error {
	if o.Webhook == nil {
		if err := unregisterWebhook(ctx, hub, o.desired.Account); err != nil {
			return err
		}
	}
	if err := createOrPatch(ctx, hub, o.current.Provider, o.desired.Provider); err != nil {
		return fmt.Errorf("storing the ClusterProvider on the hub: %w", err)
	}
	if o.Webhook == nil {
		return nil
	}
	return o.Webhook.register(ctx, hub, o.desired)
}
