package main

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/internal/access"
)

// checkGrant keeps an administrator's run with --target from giving a team's repository more than its grant does.
// The run reads with the user's own credential, so nothing else would.
func checkGrant(ctx context.Context, hub client.Reader, t *api.GitTarget, namespaces []string) error {
	decision, err := readAccess(ctx, hub, t)
	switch {
	case err != nil && len(namespaces) == 0:
		return fmt.Errorf("cannot tell whether a grant limits the target; name the namespaces to mirror with -n: %w", err)
	case err != nil || decision.Level != access.Granted:
		return nil
	case len(namespaces) == 0:
		return errors.New("a grant limits the target to some namespaces; name those to mirror with -n")
	}
	for _, name := range namespaces {
		if !decision.Sources.HasSelector() && !decision.Sources.Matches(name, nil) {
			return fmt.Errorf("the grant for %s does not include the namespace %s", t.Namespace, name)
		}
	}
	return nil
}

func readAccess(ctx context.Context, hub client.Reader, t *api.GitTarget) (access.Decision, error) {
	var provider api.ClusterProvider
	err := hub.Get(ctx, client.ObjectKey{Name: t.Spec.ClusterProviderRef.Name}, &provider)
	if err != nil || len(provider.Spec.Grants) == 0 {
		return access.Decision{}, client.IgnoreNotFound(err)
	}
	var namespace corev1.Namespace
	if err := hub.Get(ctx, client.ObjectKey{Name: t.Namespace}, &namespace); err != nil {
		return access.Decision{}, err
	}
	return access.Decide(provider.Spec, t.Namespace, labels.Set(namespace.Labels))
}
