package driftcheck

import (
	"cmp"
	"context"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/gitprovider"
	"github.com/backflow-hub/backflow/controllers/internal/gittarget"
	"github.com/backflow-hub/backflow/controllers/internal/shared/index"
	"github.com/backflow-hub/backflow/controllers/internal/shared/restrictions"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/engine"
	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/git"
)

// resolveTarget returns the mirror and the folder that a check compares, or a finding if it cannot run.
func (r *Reconciler) resolveTarget(
	ctx context.Context,
	check *fleetapi.DriftCheck,
) (*engine.Mirror, engine.Baseline, error) {
	key := index.GitTargetOf(check)
	target := &api.GitTarget{}
	if err := r.Client.Get(ctx, key, target); err != nil {
		return nil, engine.Baseline{}, status.StalledIfNotFound(err, fleetapi.TargetNotRunningReason,
			"the GitTarget %s does not exist; create it", key)
	}
	mirror := r.Engine.Mirror(key)
	state := r.Targets.Get(key)
	if state.Stopped() {
		return nil, engine.Baseline{}, status.Stalled(fleetapi.TargetNotRunningReason,
			"the GitTarget is not running: %s", state.Ready.Message)
	}
	provider := &api.GitProvider{}
	providerErr := r.Client.Get(ctx, index.GitProviderOf(target), provider)
	if mirror == nil || providerErr != nil || !hasStarted(state) {
		return nil, engine.Baseline{}, status.Pending(fleetapi.TargetNotRunningReason,
			"waiting for the GitTarget to start")
	}
	baseline, err := baselineOf(check, target, provider)
	if err != nil {
		return nil, engine.Baseline{}, err
	}
	set, err := r.Restrictions.For(ctx, check.Namespace)
	if err == nil {
		// A result names the baseline's objects, so a tenant may read only the folders that it may write.
		err = restrictions.AsFinding(set.CheckFolder(baseline.Branch, baseline.Path))
	}
	if err != nil {
		return nil, engine.Baseline{}, err
	}
	return mirror, baseline, nil
}

// hasStarted reports whether a target runs with all its namespaces. While a rule waits for labels, the mirror has
// only some of them, and a comparison would find drift that does not exist. The state may be nil.
func hasStarted(state *gittarget.State) bool {
	if state == nil || !state.Running {
		return false
	}
	_, awaiting := state.Rules.AwaitingLabels()
	return !awaiting
}

// baselineOf returns the folder that a check compares with. By default, that is its target's own.
func baselineOf(check *fleetapi.DriftCheck, target *api.GitTarget, provider *api.GitProvider) (engine.Baseline, error) {
	spec := cmp.Or(check.Spec.Baseline, &fleetapi.Baseline{Branch: target.Spec.Branch, Path: target.Spec.Path})
	if err := gitprovider.AuthorizeBranch(provider, spec.Branch); err != nil {
		return engine.Baseline{}, err
	}
	path, err := folder.CleanPath(spec.Path)
	if err == nil {
		err = git.CheckBranch(spec.Branch)
	}
	if err != nil {
		return engine.Baseline{}, status.Stalled(api.InvalidConfigReason, "spec.baseline: %v", err)
	}
	return engine.Baseline{Branch: spec.Branch, Path: path}, nil
}
