package gittarget

import (
	"cmp"

	"github.com/fluxcd/pkg/apis/meta"
	"github.com/fluxcd/pkg/runtime/conditions"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/gitprovider"
	"github.com/backflow-hub/backflow/controllers/internal/gittarget/encryption"
	"github.com/backflow-hub/backflow/controllers/internal/shared/index"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/engine"
	"github.com/backflow-hub/backflow/engine/commit"
	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/seal"
	"github.com/backflow-hub/backflow/engine/watch"
	"github.com/backflow-hub/backflow/internal/forge"
	"github.com/backflow-hub/backflow/internal/rules"
)

// specInputs are what the engine.Spec of a valid target is made from.
type specInputs struct {
	target   *api.GitTarget
	admitted admission
	identity watch.Identity
	rules    rules.Compiled
	// repository, sealer and limit may be nil.
	repository *gitprovider.Repository
	sealer     *seal.Sealer
	limit      *objectLimit
	// running is true if the target already has a mirror.
	running bool
	// adopt is true if a person has confirmed that the folder is this cluster's.
	adopt bool
}

// buildSpec returns what the engine should do, or a finding if the target is suspended or must wait.
func buildSpec(in specInputs) (engine.Spec, error) {
	target, provider := in.target, in.admitted.provider
	hasRepository := in.repository != nil && in.repository.UID == provider.UID
	// A mirror that runs keeps queueing changes while its credentials fail.
	mayWrite := in.running || hasWorkingCredentials(target, provider)
	switch {
	case target.Spec.Suspend:
		return engine.Spec{}, status.False(meta.SuspendedReason, "spec.suspend is set")
	case !hasRepository || !mayWrite:
		return engine.Spec{}, status.Pending(meta.DependencyNotReadyReason, "waiting for the GitProvider")
	case in.identity.Server == "":
		return engine.Spec{}, status.Pending(meta.DependencyNotReadyReason, "waiting for the source cluster")
	}

	spec := selectionSpec(target, in.rules, in.limit)
	spec.UID = string(target.UID)
	spec.Cluster, spec.ClusterID = in.admitted.cluster.Name, in.identity.UID
	spec.Repository, spec.Branch, spec.Path = string(in.repository.UID), target.Spec.Branch, in.admitted.path
	spec.Fleet = index.FleetMirrorOf(target)
	spec.Settings = in.repository.Settings
	// An unknown mode parses as the one that keeps everything.
	spec.Prune, _ = commit.ParsePrune(string(pruneMode(target)))
	spec.Sealer, spec.RequiredRecipients = in.sealer, in.admitted.restrictions.RequiredRecipients()
	spec.Request = target.Annotations[meta.ReconcileRequestAnnotation]
	spec.Fresh, spec.Adopt = wasSuspended(target), in.adopt
	spec.ApplierManagers = target.Spec.ApplierManagers
	if options := target.Spec.PullRequest; options != nil {
		spec.PullRequest = forge.Options(*options)
	}
	for _, ignore := range target.Spec.IgnoreFields {
		spec.Ignore = append(spec.Ignore, manifest.Ignore(ignore))
	}
	return spec, nil
}

// selectionSpec returns the part of a spec that says which objects are read. The limit may be nil.
func selectionSpec(target *api.GitTarget, compiled rules.Compiled, limit *objectLimit) engine.Spec {
	spec := engine.Spec{
		Place: engine.Place{
			AppliedBy:    engine.Applier(target.Spec.AppliedBy),
			PullRequests: target.Spec.PullRequest != nil,
		},
		Rules:           compiled.Rules,
		NamespaceLabels: compiled.NeedsLabels,
		Layout:          folder.Layout(target.Spec.Placement),
		Encrypted:       encryption.Enabled(target),
	}
	if limit != nil {
		spec.Limit = limit
	}
	return spec
}

func pruneMode(target *api.GitTarget) api.PruneMode {
	return cmp.Or(target.Spec.Prune.Mode, api.PruneOnEvent)
}

// wasSuspended reports whether the target has not run since it was suspended.
func wasSuspended(target *api.GitTarget) bool {
	return conditions.GetReason(target, api.StreamsRunningCondition) == meta.SuspendedReason
}

// hasWorkingCredentials reports whether a target's credentials work, or once did. So a target that has written
// keeps its folder through an outage.
func hasWorkingCredentials(target *api.GitTarget, provider *api.GitProvider) bool {
	return target.Status.LastCommit != "" || status.IsTrue(provider, meta.ReadyCondition)
}
