package gitprovider

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/fluxcd/pkg/apis/meta"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/engine/commit"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/internal/forge"
	"github.com/backflow-hub/backflow/internal/forge/hosts"
	"github.com/backflow-hub/backflow/internal/hosthttp"
	"github.com/backflow-hub/backflow/internal/restriction"
)

// newForge returns the client for a provider's pull requests, or a remote.Refusal that says what to set. That is no
// problem of the provider's, because only targets with spec.pullRequest need the client.
func newForge(provider *api.GitProvider, credentials remote.Credentials, guard *guard) (forge.Client, error) {
	spec := cmp.Or(provider.Spec.Forge, &api.Forge{})
	kind := cmp.Or(forge.Kind(spec.Kind), hosts.KindOfProvider(provider.Spec.Provider))
	if credentials.Source != nil {
		// Without spec.provider, a token can only be that of a GitHub App in the Secret.
		kind = cmp.Or(kind, forge.GitHub)
	}
	allows := func(set restriction.Set) error { return set.CheckForge(kind, guard.url, spec.APIURL) }
	if err := allows(guard.loaded); err != nil {
		return nil, requestError(err)
	}
	client, err := hosts.New(hosts.Config{
		Kind:          kind,
		APIURL:        spec.APIURL,
		RepositoryURL: provider.Spec.URL,
		Credentials:   credentials,
		Transport:     guardedAPI{guard: guard, allows: allows, next: hosthttp.NewRoundTripper(credentials.TLS)},
	})
	var where string
	switch {
	case err == nil:
		return client, nil
	case errors.Is(err, hosts.ErrNoToken) && provider.Spec.SecretRef == nil:
		where = "set spec.secretRef"
	case errors.Is(err, hosts.ErrNoToken):
		where = "change the Secret " + provider.Spec.SecretRef.Name
	case kind == "":
		where = "set spec.forge.kind"
	default:
		where = "check spec.url and spec.forge"
	}
	return nil, remote.Refusal(fmt.Sprintf("%s of the GitProvider %s: %v", where, provider.Name, err))
}

// forgeFinding is the ForgeConfigured condition. It never affects Ready.
func forgeFinding(settings *commit.Settings) status.Finding {
	if restricted, found := RestrictedBy(settings.NoForge); found {
		return status.False(restricted.Reason, "%s", restricted.Message)
	}
	if settings.NoForge != nil {
		return status.False(api.ForgeNotConfiguredReason, "%v", settings.NoForge)
	}
	return status.True(meta.SucceededReason, "targets may open pull requests; their status says whether that works")
}
