package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/fluxcd/pkg/apis/meta"
	"github.com/fluxcd/pkg/runtime/conditions"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/providers"
)

// editProvider changes only what the flags name, so that joining again loses nothing.
func (j *joinFlags) editProvider(m *membership) error {
	p := m.provider
	if p.Spec.KubeConfig == nil {
		p.Spec.KubeConfig = &meta.KubeConfigReference{SecretRef: &meta.SecretKeyReference{Name: m.secret.Name}}
	}
	if j.given("allow-source-namespace-override") {
		p.Spec.AllowSourceNamespaceOverride = j.override
	}
	for _, label := range j.labels {
		key, value, set := strings.Cut(label, "=")
		if !set {
			if key, removed := strings.CutSuffix(label, "-"); removed {
				delete(p.Labels, key)
				continue
			}
			return fmt.Errorf("--label %q: write KEY=VALUE, or KEY- to remove one", label)
		}
		if problems := append(validation.IsQualifiedName(key), validation.IsValidLabelValue(value)...); len(problems) > 0 {
			return fmt.Errorf("--label %q: %s", label, problems[0])
		}
		metav1.SetMetaDataLabel(&p.ObjectMeta, key, value)
	}
	return nil
}

// checkAccess prints the warnings about a change of access, and returns an error if it must not be made.
func checkAccess(
	ctx context.Context, hub client.Client, change *accessChange, before, after *api.ClusterProvider,
) error {
	if err := change.readLabels(ctx, hub); err != nil {
		return err
	}
	warnings, err := change.review()
	if err != nil {
		return err
	}
	if len(after.Spec.Grants) > 0 {
		// Helm does not upgrade CRDs. Unless it is asked to be strict, the server drops a field that its CRD lacks.
		trial := client.WithFieldValidation(client.NewDryRunClient(hub), metav1.FieldValidationStrict)
		err := save(ctx, trial, before, after.DeepCopy())
		if err != nil && strings.Contains(err.Error(), `unknown field "spec.grants"`) {
			return errors.New("the hub's CRDs are too old for grants; upgrade the hub, " +
				"and run backflow crds | kubectl apply --server-side --force-conflicts -f -")
		} else if err != nil {
			return fmt.Errorf("trying the ClusterProvider on the hub: %w", err)
		}
	}
	for _, warning := range warnings {
		note("Warning: %s", warning)
	}
	return nil
}

// save patches what exists, since the hub writes to both objects meanwhile.
func save(ctx context.Context, hub client.Client, before, obj client.Object) error {
	if obj.GetUID() == "" {
		return hub.Create(ctx, obj)
	}
	return hub.Patch(ctx, obj, client.MergeFrom(before))
}

// awaitHub waits for Ready, and for the hub's first renewal. Ready alone could be
// left from an earlier join; a renewal proves that this address and account work.
func (m *membership) awaitHub(ctx context.Context, hub client.Client, timeout time.Duration) error {
	problem := errors.New("the hub cluster does not answer")
	err := wait.PollUntilContextTimeout(ctx, 250*time.Millisecond, timeout, true, func(ctx context.Context) (bool, error) {
		p, secret := &api.ClusterProvider{}, &corev1.Secret{}
		if err := errors.Join(hub.Get(ctx, client.ObjectKeyFromObject(m.provider), p), hub.Get(ctx, client.ObjectKeyFromObject(m.secret), secret)); err != nil {
			if deadline, _ := ctx.Deadline(); time.Now().Before(deadline) {
				problem = err
			}
			return false, nil
		}
		renew, _ := providers.TokenTimes(secret)
		switch ready := conditions.Get(p, meta.ReadyCondition); {
		case ready == nil || ready.ObservedGeneration != p.Generation:
			problem = errors.New("no hub has looked at it; is backflow hub running?")
		case ready.Reason == api.ConnectionFailedReason:
			problem = fmt.Errorf("%s; if the hub reaches it at another address, join again with --cluster-server", ready.Message)
		case ready.Reason == api.KubeConfigSecretNotFoundReason:
			problem = fmt.Errorf("the hub does not look in the namespace %s; leave, and join with its own as --hub-namespace (%s)", secret.Namespace, ready.Message)
		case ready.Status != metav1.ConditionTrue:
			problem = errors.New(ready.Message)
		case renew.IsZero():
			problem = errors.New("the hub has not used the new token; see that it runs, and the ClusterProvider's events")
		default:
			m.provider, m.secret = p, secret
			return true, nil
		}
		return false, nil
	})
	if err != nil {
		return fmt.Errorf("%s is joined, but not ready: %w", m.provider.Name, problem)
	}
	return nil
}
