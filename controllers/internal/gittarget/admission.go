package gittarget

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/gitprovider"
	"github.com/backflow-hub/backflow/controllers/internal/gittarget/encryption"
	"github.com/backflow-hub/backflow/controllers/internal/shared/index"
	"github.com/backflow-hub/backflow/controllers/internal/shared/restrictions"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/internal/access"
	"github.com/backflow-hub/backflow/internal/restriction"
	"github.com/backflow-hub/backflow/internal/rules"
)

// references are the objects that a target's admission depends on. One that does not exist is nil.
type references struct {
	provider *api.GitProvider
	cluster  *api.ClusterProvider
	// namespaceLabels are those of the target's own namespace, on the hub.
	namespaceLabels labels.Labels
	// restrictions are those of the target's namespace. If refusal is set, it is a finding that refuses the namespace
	// or the GitProvider.
	restrictions restriction.Set
	refusal      error
}

// admission is what a target may use. For a target that is refused, it is filled in as far as the checks got.
type admission struct {
	provider *api.GitProvider
	// cluster is nil unless the target's namespace may use it, so that its status is not shown to other namespaces.
	cluster *api.ClusterProvider
	// path is the cleaned spec.path.
	path         string
	policy       rules.Policy
	restrictions restriction.Set
}

// admit reads what a target refers to, and returns the result of decideAdmission.
func (r *Reconciler) admit(ctx context.Context, target *api.GitTarget) (admission, error) {
	var refs references
	provider := &api.GitProvider{}
	providerErr := r.Client.Get(ctx, index.GitProviderOf(target), provider)
	if providerErr == nil {
		refs.provider = provider
	}
	cluster := &api.ClusterProvider{}
	clusterErr := r.Client.Get(ctx, types.NamespacedName{Name: target.Spec.ClusterProviderRef.Name}, cluster)
	if clusterErr == nil {
		refs.cluster = cluster
	}
	namespace := index.Metadata("Namespace")
	namespaceErr := r.Client.Get(ctx, types.NamespacedName{Name: target.Namespace}, namespace)
	if namespaceErr == nil {
		refs.namespaceLabels = labels.Set(namespace.Labels)
	}
	for _, err := range []error{providerErr, clusterErr, namespaceErr} {
		if client.IgnoreNotFound(err) != nil {
			return admission{}, err
		}
	}
	refs.restrictions, refs.refusal = r.Restrictions.For(ctx, target.Namespace)
	if refs.refusal != nil && !errors.As(refs.refusal, &status.Finding{}) {
		return admission{}, refs.refusal
	}
	// Only the GitProvider's reconciler reads its Secret, which can name further addresses.
	refs.refusal = cmp.Or(refs.refusal, r.Repositories.Get(index.GitProviderOf(target)).Restricted())
	return decideAdmission(target, refs, r.Engine.Sensitive())
}

// decideAdmission returns a finding unless a target's spec is valid, and its providers and restrictions allow it.
// It does not consider other targets.
func decideAdmission(target *api.GitTarget, refs references, sensitive catalog.Names) (admission, error) {
	admitted := admission{provider: refs.provider, restrictions: refs.restrictions}
	if refs.provider == nil {
		return admitted, status.Stalled(api.ProviderNotFoundReason,
			"the GitProvider %s does not exist; create it", index.GitProviderOf(target))
	}
	if err := cmp.Or(refs.refusal, refs.restrictions.CheckProvider(refs.provider.Spec)); err != nil {
		return admitted, restrictions.AsFinding(err)
	}
	if err := gitprovider.AuthorizeBranch(refs.provider, target.Spec.Branch); err != nil {
		return admitted, err
	}
	path, allowedSources, err := parseSpec(target, sensitive)
	if err != nil {
		return admitted, status.Stalled(api.InvalidConfigReason, "%v", err)
	}
	if err := refs.restrictions.CheckTarget(target.Spec, path); err != nil {
		return admitted, restrictions.AsFinding(err)
	}

	clusterName := target.Spec.ClusterProviderRef.Name
	if refs.cluster == nil {
		return admitted, status.Stalled(api.ClusterProviderNotFoundReason,
			"the ClusterProvider %s does not exist; create it, with %s in spec.allowedNamespaces",
			clusterName, target.Namespace)
	}
	decision, err := access.Decide(refs.cluster.Spec, target.Namespace, refs.namespaceLabels)
	if err != nil {
		return admitted, status.Stalled(api.NamespaceNotAuthorizedReason,
			"the ClusterProvider %s cannot tell what the namespace %s may read: %v", clusterName, target.Namespace, err)
	}
	if decision.Level == access.None {
		return admitted, status.Stalled(api.NamespaceNotAuthorizedReason,
			"the ClusterProvider %s does not admit the namespace %s; "+
				"add it to spec.allowedNamespaces or spec.grants there", clusterName, target.Namespace)
	}

	admitted.cluster = refs.cluster
	admitted.path = path
	admitted.policy = rules.Policy{Provider: decision, Target: allowedSources}
	return admitted, nil
}

// parseSpec checks what the CRD's schema cannot. The matcher is nil if the target has no allowedSourceNamespaces.
func parseSpec(target *api.GitTarget, sensitive catalog.Names) (path string, allowedSources *access.Matcher, _ error) {
	spec := target.Spec
	if err := git.CheckBranch(spec.Branch); err != nil {
		return "", nil, fmt.Errorf("spec.branch: %w", err)
	}
	path, err := folder.CleanPath(spec.Path)
	if err != nil {
		return "", nil, fmt.Errorf("spec.path: %w", err)
	}
	if spec.AllowedSourceNamespaces != nil {
		matcher, err := access.NewMatcher(spec.AllowedSourceNamespaces)
		if err != nil {
			return "", nil, fmt.Errorf("spec.allowedSourceNamespaces: %w", err)
		}
		allowedSources = &matcher
	}
	if err := folder.Layout(spec.Placement).Validate(sensitive, encryption.Enabled(target)); err != nil {
		return "", nil, fmt.Errorf("spec.placement.%w", err)
	}
	for _, ignore := range spec.IgnoreFields {
		for _, field := range []string{"/apiVersion", "/kind", "/metadata", "/metadata/name", "/metadata/namespace"} {
			if slices.Contains(ignore.Paths, field) {
				return "", nil, fmt.Errorf(
					"spec.ignoreFields: a document is found by %s, so that cannot be ignored", field)
			}
		}
	}
	return path, allowedSources, nil
}
