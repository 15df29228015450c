package restriction

import (
	"cmp"
	"net/url"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/internal/forge"
	"github.com/backflow-hub/backflow/internal/forge/hosts"
)

// CheckProvider returns a *Refusal unless every restriction allows a GitProvider's spec. What its Secret adds is for
// CheckGitHubApp and CheckForge.
func (s Set) CheckProvider(spec api.GitProviderSpec) error {
	// A URL that does not parse is the zero URL, which no pattern allows.
	repository, _ := remote.ParseURL(spec.URL)
	if err := s.checkAddress("spec.url", repository.Address(), repositoryPattern.matches); err != nil {
		return err
	}
	// Without spec.forge, an API that is not allowed stops only the pull requests, since few providers need it.
	if spec.Forge != nil {
		kind := cmp.Or(forge.Kind(spec.Forge.Kind), hosts.KindOfProvider(spec.Provider))
		if err := s.CheckForge(kind, repository, spec.Forge.APIURL); err != nil {
			return err
		}
	}
	for _, restriction := range s.Restrictions {
		if restriction.Spec.RequireSigning && spec.Commit.Signing == nil {
			return restriction.Refuse("requireSigning",
				"commits must be signed; set the GitProvider's spec.commit.signing")
		}
	}
	return nil
}

// CheckForge returns a *Refusal unless every restriction allows the API that a client for pull requests would call.
// The kind and apiURL may be empty, as in hosts.Config.
func (s Set) CheckForge(kind forge.Kind, repository remote.URL, apiURL string) error {
	subject := "the repository in the Git host's API"
	if apiURL != "" {
		subject = "the repository under spec.forge.apiURL"
	}
	root, inAPI, err := hosts.Addresses(kind, repository, apiURL)
	if err == nil {
		return s.checkAPI(subject, root, inAPI)
	}
	// There is no client with these settings. A server that is not allowed is still refused, because correcting the
	// rest would not help.
	if given, _ := hosts.ParseAPIURL(apiURL); given != nil {
		return s.checkAddress("spec.forge.apiURL", *given, repositoryPattern.matchesServer)
	}
	return nil
}

// CheckGitHubApp returns a *Refusal unless every restriction allows the API from which a GitHub App gets its tokens.
func (s Set) CheckGitHubApp(repository remote.URL, root url.URL) error {
	return s.checkAPI("the repository under the Secret's githubAppBaseURL", root, hosts.OnGitHub(root, repository))
}
