package controllers

import (
	"cmp"
	"context"
	"errors"

	"github.com/fluxcd/pkg/apis/meta"
	"github.com/fluxcd/pkg/runtime/conditions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/engine"
	"github.com/backflow-hub/backflow/engine/commit"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/watch"
)

// specOf checks a target and all that it refers to. It returns a finding if the
// target must not run; lesser problems only go in the report.
func (h *targetReconciler) specOf(ctx context.Context, t *api.GitTarget, r *report, view *targetView) (engine.Spec, error) {
	key := client.ObjectKeyFromObject(t)
	spec := engine.Spec{Request: t.Annotations[meta.ReconcileRequestAnnotation], Fresh: wasSuspended(t)}
	spec.Adopt = accepts(t, spec.Request)
	a, err := h.admit(ctx, t)
	if err == nil {
		err = h.claimFolder(ctx, t, a)
	}
	identity := h.engine.Identity(t.Spec.ClusterProviderRef.Name)
	view.identity = identity
	if err == nil {
		err = checkIdentity(t, identity, spec.Request)
	}
	if problem, ok := errors.AsType[finding](err); ok {
		r.set(api.ValidatedCondition, problem)
	} else if err == nil {
		r.set(api.ValidatedCondition, holds(api.ValidatedReason, "the target may write its folder"))
	}
	reportProviders(r, a)
	if err != nil {
		return spec, err
	}

	sealer, sealerErr := h.sealer(ctx, t)
	spec.Sealer = sealer
	if problem, ok := errors.AsType[finding](sealerErr); ok {
		r.set(api.EncryptionConfiguredCondition, problem)
		sealerErr = nil
	}
	mirror := h.engine.Mirror(key)
	rules := &ruleCompiler{target: t, cluster: a.cluster, policy: a.sourcePolicy, mirror: mirror, verdicts: map[string]ruleVerdict{}}
	if err := rules.compile(ctx, h); err != nil {
		return spec, err
	}
	view.rules = rules.verdicts
	if sealerErr != nil {
		return spec, h.postpone(key, view.rules, sealerErr)
	}

	repo := h.repositories.get(providerOf(t))
	switch {
	case t.Spec.Suspend:
		return spec, lacks(meta.SuspendedReason, "spec.suspend is set")
	case repo == nil || repo.uid != a.provider.UID || mirror == nil && !hasCredentials(t, a.provider):
		return spec, pending(meta.DependencyNotReadyReason, "waiting for the GitProvider")
	case identity.Server == "":
		return spec, pending(meta.DependencyNotReadyReason, "waiting for the source cluster")
	}
	spec.Place = engine.Place{UID: string(t.UID), Cluster: a.cluster.Name, ClusterID: identity.UID,
		Repository: string(repo.uid), Branch: t.Spec.Branch, Path: a.path}
	spec.Settings, spec.Rules, spec.NamespaceLabels = repo.settings, rules.rules, rules.needsLabels
	spec.Layout, spec.Encrypted = layoutOf(t), isEncrypted(t)
	spec.Prune, _ = commit.ParsePrune(string(cmp.Or(t.Spec.Prune.Mode, api.PruneOnEvent)))
	for _, ignore := range t.Spec.IgnoreFields {
		spec.Ignore = append(spec.Ignore, manifest.Ignore(ignore))
	}
	return spec, nil
}

// wasSuspended reports whether the target has not run since it was suspended.
func wasSuspended(t *api.GitTarget) bool {
	return conditions.GetReason(t, api.StreamsRunningCondition) == meta.SuspendedReason
}

// accepts reports whether a person has just asked for a snapshot, and so vouches that the folder is this cluster's.
// An annotation that a new target starts with does not count, since it may have been copied with the rest.
func accepts(t *api.GitTarget, request string) bool {
	hasRun := t.Status.ClusterID != "" || conditions.GetReason(t, api.ValidatedCondition) == api.ClusterIdentityChangedReason
	return hasRun && request != "" && request != t.Status.LastHandledReconcileAt
}

func identityOf(t *api.GitTarget) watch.Identity {
	return watch.Identity{UID: t.Status.ClusterID, Server: t.Status.ClusterServer}
}

// checkIdentity keeps a rebuilt, empty cluster from emptying its own mirror.
func checkIdentity(t *api.GitTarget, identity watch.Identity, request string) error {
	known := identityOf(t)
	if known.UID == watch.NoSystemNamespace || !identity.Succeeds(known) || request != "" && request != t.Status.LastHandledReconcileAt {
		return nil
	}
	return refused(api.ClusterIdentityChangedReason,
		"the ClusterProvider %s now leads to another cluster (the UID of kube-system was %s, and is %s); to mirror that one, set a new %s annotation on this target",
		t.Spec.ClusterProviderRef.Name, known.UID, cmp.Or(identity.UID, "not readable"), meta.ReconcileRequestAnnotation)
}
