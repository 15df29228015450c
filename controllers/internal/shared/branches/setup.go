package branches

import (
	"context"
	"errors"

	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/shared/index"
)

// ErrNotLoaded is what Options.Remote returns for a GitProvider that this replica has not reconciled yet.
var ErrNotLoaded = errors.New("waiting for the GitProvider")

// SetupWithManager has the manager run the Set, and registers its metrics. The Set then learns from the status of
// GitTargets when another replica has pushed, and from that of GitProviders when credentials work again.
func (s *Set) SetupWithManager(ctx context.Context, mgr manager.Manager) error {
	targets, err := mgr.GetCache().GetInformer(ctx, &api.GitTarget{})
	if err != nil {
		return err
	}
	providers, err := mgr.GetCache().GetInformer(ctx, &api.GitProvider{})
	if err != nil {
		return err
	}
	_, targetsErr := targets.AddEventHandler(onUpdate(s.targetChanged))
	_, providersErr := providers.AddEventHandler(onUpdate(func(_, provider *api.GitProvider) {
		s.refresh(func(key Key) bool { return key.UID == provider.UID })
	}))
	return errors.Join(targetsErr, providersErr, mgr.Add(s),
		ctrlmetrics.Registry.Register(s.metrics.branches), ctrlmetrics.Registry.Register(s.metrics.fetches))
}

func onUpdate[T any](handle func(before, after T)) toolscache.ResourceEventHandler {
	return toolscache.ResourceEventHandlerFuncs{UpdateFunc: func(before, after any) {
		typedBefore, _ := before.(T)
		typedAfter, _ := after.(T)
		handle(typedBefore, typedAfter)
	}}
}

func (s *Set) targetChanged(before, after *api.GitTarget) {
	commit := after.Status.LastCommit
	if commit == before.Status.LastCommit {
		return
	}
	s.refresh(func(key Key) bool {
		isTargets := key.Provider == index.GitProviderOf(after) && key.Branch == after.Spec.Branch
		return isTargets && !s.inUse[key].hasTip(commit)
	})
}
