package controllers

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/internal/access"
)

// admitted is what a target refers to, as far as it was found and may be used.
type admitted struct {
	provider     *api.GitProvider
	cluster      *api.ClusterProvider
	path         string
	sourcePolicy sourcePolicy
}

// admit checks all that a target's spec needs, apart from other targets.
func (h *hub) admit(ctx context.Context, t *api.GitTarget) (a admitted, err error) {
	provider, cluster := &api.GitProvider{}, &api.ClusterProvider{}
	if err := h.Get(ctx, providerOf(t), provider); err != nil {
		return a, ifMissing(err, api.ProviderNotFoundReason, "the GitProvider %s does not exist; create it", providerOf(t))
	}
	a.provider = provider
	if err := authorizeBranch(provider, t.Spec.Branch); err != nil {
		return a, err
	}
	if err := h.checkSpec(t, &a); err != nil {
		return a, refused(api.InvalidConfigReason, "%v", err)
	}
	if err := h.Get(ctx, types.NamespacedName{Name: t.Spec.ClusterProviderRef.Name}, cluster); err != nil {
		return a, ifMissing(err, api.ClusterProviderNotFoundReason, "the ClusterProvider %s does not exist; create it, with %s in spec.allowedNamespaces",
			t.Spec.ClusterProviderRef.Name, t.Namespace)
	}
	a.sourcePolicy.provider, err = h.authorize(ctx, t.Namespace, cluster)
	if err != nil {
		return a, err
	}
	a.cluster = cluster
	return a, nil
}

// authorizeBranch holds a branch against shell globs, in which * stops at a slash.
func authorizeBranch(p *api.GitProvider, branch string) error {
	for _, pattern := range p.Spec.AllowedBranches {
		if matched, _ := path.Match(pattern, branch); matched {
			return nil
		}
	}
	return refused(api.BranchNotAllowedReason, "the branch %q matches none of %q; add it to the GitProvider's spec.allowedBranches",
		branch, p.Spec.AllowedBranches)
}

func layoutOf(t *api.GitTarget) folder.Layout { return folder.Layout(t.Spec.Placement) }

func (h *hub) checkSpec(t *api.GitTarget, a *admitted) (err error) {
	if err := remote.CheckBranch(t.Spec.Branch); err != nil {
		return fmt.Errorf("spec.branch: %w", err)
	}
	if a.path, err = folder.CleanPath(t.Spec.Path); err != nil {
		return fmt.Errorf("spec.path: %w", err)
	}
	if t.Spec.AllowedSourceNamespaces != nil {
		allowed, err := access.NewMatcher(t.Spec.AllowedSourceNamespaces)
		if err != nil {
			return fmt.Errorf("spec.allowedSourceNamespaces: %w", err)
		}
		a.sourcePolicy.target = &allowed
	}
	if err := layoutOf(t).Validate(h.engine.Sensitive(), isEncrypted(t)); err != nil {
		return fmt.Errorf("spec.placement.%w", err)
	}
	for _, ignore := range t.Spec.IgnoreFields {
		for _, identity := range []string{"/apiVersion", "/kind", "/metadata", "/metadata/name", "/metadata/namespace"} {
			if slices.Contains(ignore.Paths, identity) {
				return errors.New("spec.ignoreFields: a document is found by " + identity + ", so that cannot be ignored")
			}
		}
	}
	return nil
}

// authorize returns what a hub namespace may read of a source, or a finding if it may not use the source.
func (h *hub) authorize(ctx context.Context, namespace string, cluster *api.ClusterProvider) (access.Decision, error) {
	var its labels.Labels
	current := metadataOf("Namespace")
	err := h.Get(ctx, types.NamespacedName{Name: namespace}, current)
	if err == nil {
		its = labels.Set(current.Labels)
	} else if !apierrors.IsNotFound(err) {
		return access.Decision{}, err
	}
	decision, err := access.Decide(cluster.Spec, namespace, its)
	if err != nil {
		return decision, refused(api.NamespaceNotAuthorizedReason,
			"the ClusterProvider %s cannot tell what the namespace %s may read: %v", cluster.Name, namespace, err)
	}
	if decision.Level == access.None {
		return decision, refused(api.NamespaceNotAuthorizedReason, "the ClusterProvider %s does not admit the "+
			"namespace %s; add it to spec.allowedNamespaces or spec.grants there", cluster.Name, namespace)
	}
	return decision, nil
}
