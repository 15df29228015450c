package join

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backflow-hub/backflow/internal/kube"
	"github.com/backflow-hub/backflow/providers/token"
)

const fieldOwner = client.FieldOwner("backflow-join")

// ApplyToSource makes the accounts, and puts a token for each into its desired Secret.
func (p *Plan) ApplyToSource(ctx context.Context, source *kube.Client) error {
	// This comes first, so that a later failure leaves no webhook that sends what the hub should no longer see.
	if err := p.removeOldWebhook(ctx, source); err != nil {
		return err
	}
	err := source.Create(ctx, accountNamespace())
	if client.IgnoreAlreadyExists(err) != nil {
		return fmt.Errorf("making the namespace %s on the source: %w", token.AccountNamespace, err)
	}
	if err := applyAccount(ctx, source, accountObjects(p.Desired.Account, p.rules)); err != nil {
		return err
	}
	if err := token.Issue(ctx, source.Config, p.Desired.Secret); err != nil {
		return err
	}
	return p.applyRestoreToSource(ctx, source)
}

func applyAccount(ctx context.Context, source *kube.Client, objects []client.Object) error {
	for _, object := range objects {
		if err := serverSideApply(ctx, source, object); err != nil {
			kind := object.GetObjectKind().GroupVersionKind().Kind
			return fmt.Errorf("making the %s %s on the source: %w", kind, object.GetName(), err)
		}
	}
	return nil
}

// ApplyToHub stores the Secrets and the ClusterProvider. Call it after [Plan.ApplyToSource].
func (p *Plan) ApplyToHub(ctx context.Context, hub client.Client) error {
	if err := storeSecret(ctx, hub, p.current.Secret, p.Desired.Secret); err != nil {
		return err
	}
	if err := p.applyRestoreToHub(ctx, hub); err != nil {
		return err
	}
	if err := createOrPatch(ctx, hub, p.current.Provider, p.Desired.Provider); err != nil {
		return fmt.Errorf("storing the ClusterProvider on the hub: %w", err)
	}
	return nil
}

func storeSecret(ctx context.Context, hub client.Client, current, desired *corev1.Secret) error {
	// Without this annotation, the first renewal is due at once. The patch must remove it even if the hub has set it
	// since the Secret was read, so the patch's base always has it.
	delete(desired.Annotations, token.RenewAnnotation)
	base := current.DeepCopy()
	metav1.SetMetaDataAnnotation(&base.ObjectMeta, token.RenewAnnotation, "")

	if err := createOrPatch(ctx, hub, base, desired); err != nil {
		return fmt.Errorf("storing the Secret on the hub: %w", err)
	}
	return nil
}

// RegisterWebhook registers the author webhook, if the plan has one. Call it after [Plan.ApplyToHub].
func (p *Plan) RegisterWebhook(ctx context.Context, source *kube.Client) error {
	if p.Webhook == nil {
		return nil
	}
	return p.Webhook.register(ctx, source, p.Desired)
}

func serverSideApply(ctx context.Context, cluster client.Client, object client.Object) error {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return err
	}
	configuration := client.ApplyConfigurationFromUnstructured(&unstructured.Unstructured{Object: fields})
	return cluster.Apply(ctx, configuration, fieldOwner, client.ForceOwnership)
}

// createOrPatch sends a patch rather than an update, because the hub writes to the same objects meanwhile.
func createOrPatch(ctx context.Context, hub client.Client, base, object client.Object) error {
	if object.GetUID() == "" {
		return hub.Create(ctx, object)
	}
	return hub.Patch(ctx, object, client.MergeFrom(base))
}
