// Package credentials turns a GitProvider's Secret and known hosts, or the hub's identity, into Git credentials.
//
// It accepts the Secret layouts of Flux and Argo CD. No error quotes a credential.
package credentials

import (
	"context"
	"fmt"
	neturl "net/url"

	"k8s.io/apimachinery/pkg/types"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/internal/hostlogin/azuredevops"
)

// Error says what a person must correct in a GitProvider, or in an object that it refers to.
type Error struct {
	// Reason is the reason of the GitProvider's Ready condition.
	Reason  string
	Message string
}

func (e *Error) Error() string { return e.Message }

// malformed returns the error for a Secret or a ConfigMap whose content cannot be used.
func malformed(format string, args ...any) error {
	return &Error{Reason: api.SecretMalformedReason, Message: fmt.Sprintf(format, args...)}
}

// Resolver finds the credentials of GitProviders.
type Resolver struct {
	// Read returns the content of a Secret or a ConfigMap. Resolve passes its errors on unchanged.
	Read func(ctx context.Context, kind string, key types.NamespacedName) (Values, error)
	// DefaultKnownHosts is the ConfigMap for providers that have no host keys of their own. Its name may be empty.
	DefaultKnownHosts types.NamespacedName
	// AllowMissingKnownHosts trusts any SSH host when no host keys are given anywhere.
	AllowMissingKnownHosts bool
	// AzureDevOpsURLs are the repositories that each namespace may reach with the hub's own identity.
	AzureDevOpsURLs azuredevops.Allowlist
	// CheckAppAPI, if set, may refuse the API from which a GitHub App would get its tokens. Resolve passes its errors
	// on unchanged.
	CheckAppAPI func(root neturl.URL) error
	// ObserveToken, if set, is told the result of each attempt to get a token, with the name that spec.provider has.
	ObserveToken func(provider string, err error)
}

// Resolve returns the credentials with which a provider reaches url, which is its parsed spec.url.
// The error is an *Error, or one from Read or CheckAppAPI.
func (r Resolver) Resolve(ctx context.Context, provider *api.GitProvider, url remote.URL) (remote.Credentials, error) {
	ref := provider.Spec.SecretRef
	switch {
	case provider.Spec.Provider == api.AzureProvider:
		return r.azureCredentials(provider, url)
	case ref == nil && url.IsSSH():
		return remote.Credentials{}, &Error{
			Reason:  api.SecretNotFoundReason,
			Message: "an SSH URL needs spec.secretRef, with a private key in ssh-privatekey",
		}
	case ref == nil && provider.Spec.Provider == api.GitHubProvider:
		return remote.Credentials{}, &Error{
			Reason:  api.SecretNotFoundReason,
			Message: "spec.provider github needs spec.secretRef, with githubAppID and githubAppPrivateKey",
		}
	case ref == nil:
		return remote.Credentials{}, nil
	}
	secret, err := r.Read(ctx, "Secret", types.NamespacedName{Namespace: provider.Namespace, Name: ref.Name})
	if err != nil {
		return remote.Credentials{}, err
	}

	var credentials remote.Credentials
	usesApp := usesGitHubApp(provider, secret, url)
	// An address that does not parse is reported below, and nothing is sent to it.
	if root, err := parseAppBaseURL(secret, url.Address()); usesApp && err == nil && r.CheckAppAPI != nil {
		if err := r.CheckAppAPI(root); err != nil {
			return remote.Credentials{}, err
		}
	}
	switch {
	case url.IsSSH():
		credentials, err = sshCredentials(ctx, secret)
	case usesApp:
		credentials, err = r.gitHubAppCredentials(ctx, secret, url)
	default:
		credentials, err = httpCredentials(ctx, secret)
	}
	if err != nil {
		return remote.Credentials{}, malformed("the Secret %s: %v", ref.Name, err)
	}
	if !url.IsSSH() {
		return credentials, nil
	}
	if usesApp {
		r.addGitHubApp(ctx, &credentials, ref.Name, secret, url)
	}
	credentials.HostKeys, err = r.hostKeys(ctx, provider, secret)
	return credentials, err
}
