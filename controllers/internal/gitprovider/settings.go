package gitprovider

import (
	"cmp"
	"context"
	"errors"
	neturl "net/url"
	"path"
	"time"

	"github.com/fluxcd/pkg/apis/meta"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/shared/restrictions"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/engine/commit"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/internal/credentials"
)

// loadSettings turns a provider, and the objects that it refers to, into the engine's settings.
// It completes the guard, which then checks each of their requests. It makes no connection.
// If the error is a finding, the settings are still good enough for the engine to queue changes.
func (r *Reconciler) loadSettings(
	ctx context.Context,
	provider *api.GitProvider,
	reader *recordingReader,
	guard *guard,
) (commit.Settings, error) {
	settings, url, err := parseSpec(provider.Spec, r.DefaultCommitter)
	if err != nil {
		return settings, err
	}
	guard.spec, guard.url = provider.Spec, url
	if err := guard.loaded.CheckProvider(provider.Spec); err != nil {
		return settings, restrictions.AsFinding(err)
	}
	settings.Signer, err = loadSigner(ctx, provider, reader)
	if err != nil {
		return settings, err
	}

	resolver := credentials.Resolver{
		Read:                   reader.read,
		DefaultKnownHosts:      r.DefaultKnownHosts,
		AllowMissingKnownHosts: r.AllowMissingKnownHosts,
		AzureDevOpsURLs:        r.AzureDevOpsURLs,
		ObserveToken:           r.countToken,
		CheckAppAPI: func(root neturl.URL) error {
			guard.appAPI = &root
			return restrictions.AsFinding(guard.loaded.CheckGitHubApp(url, root))
		},
	}
	resolved, err := resolver.Resolve(ctx, provider, url)
	problem, invalid := errors.AsType[*credentials.Error](err)
	if invalid {
		return settings, status.Stalled(problem.Reason, "%v", problem)
	}
	if err != nil {
		return settings, err
	}
	if resolved.Source != nil {
		resolved.Source = guardedLogins{LoginSource: resolved.Source, guard: guard}
	}
	settings.Remote, err = remote.NewGuarded(url, resolved, guard)
	if err != nil {
		return settings, status.Stalled(meta.InvalidURLReason, "spec.url: %v", err)
	}
	settings.Forge, settings.NoForge = newForge(provider, resolved, guard)
	return settings, nil
}

// parseSpec returns the settings that need no Secret. With an error, it returns those that it has parsed so far.
func parseSpec(spec api.GitProviderSpec, defaultCommitter git.Person) (commit.Settings, remote.URL, error) {
	var settings commit.Settings
	window, err := time.ParseDuration(cmp.Or(spec.Push.CommitWindow, "5s"))
	if err != nil || window < 0 {
		return settings, remote.URL{}, status.Stalled(api.CommitConfigInvalidReason,
			"spec.push.commitWindow must be a duration such as 5s")
	}
	settings.Window = window
	settings.Committer, settings.FormerCommitter = committers(spec.Commit.Committer, defaultCommitter)

	if spec.Push.MinInterval != "" {
		interval, err := time.ParseDuration(spec.Push.MinInterval)
		if err != nil || interval < 0 {
			return settings, remote.URL{}, status.Stalled(api.CommitConfigInvalidReason,
				"spec.push.minInterval must be a duration such as 10s")
		}
		settings.MinInterval = &interval
	}

	url, err := remote.ParseURL(spec.URL)
	if err != nil {
		return settings, url, status.Stalled(meta.InvalidURLReason, "spec.url: %v", err)
	}
	for _, pattern := range spec.AllowedBranches {
		if _, err := path.Match(pattern, ""); err != nil {
			return settings, url, status.Stalled(api.InvalidConfigReason,
				"spec.allowedBranches: %q is not a valid glob pattern", pattern)
		}
	}

	message := spec.Commit.Message
	settings.Templates, err = commit.ParseTemplates(
		message.EventTemplate, message.GroupTemplate, message.ReconcileTemplate)
	if err != nil {
		return settings, url, status.Stalled(api.CommitConfigInvalidReason, "spec.commit.message.%v", err)
	}
	return settings, url, nil
}

// AuthorizeBranch returns a finding unless a provider allows a branch. In its patterns, * does not match a slash.
func AuthorizeBranch(provider *api.GitProvider, branch string) error {
	patterns := provider.Spec.AllowedBranches
	for _, pattern := range patterns {
		// A malformed pattern matches nothing, and the provider's own status reports it.
		matched, _ := path.Match(pattern, branch)
		if matched {
			return nil
		}
	}
	return status.Stalled(api.BranchNotAllowedReason,
		"the branch %q matches none of %q; add it to the GitProvider's spec.allowedBranches", branch, patterns)
}
