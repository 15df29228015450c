// Package hosts has a forge.Client for each kind of Git host.
//
// Every request goes through a client of go-scm. Its drivers are used for the calls that they get right. They cannot
// make a draft or list by branch, and each host's file says what else it sends itself, and why.
package hosts

import (
	"fmt"
	"net/http"

	"github.com/jenkins-x/go-scm/scm"
	azuredriver "github.com/jenkins-x/go-scm/scm/driver/azure"
	"github.com/jenkins-x/go-scm/scm/driver/github"
	"github.com/jenkins-x/go-scm/scm/driver/gitlab"
	"github.com/jenkins-x/go-scm/scm/driver/stash"

	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/internal/forge"
	"github.com/backflow-hub/backflow/internal/hosthttp"
)

// Config says where a repository's API is, and how to log in.
type Config struct {
	// Kind may be empty for a well-known public host.
	Kind forge.Kind
	// APIURL is derived from RepositoryURL if it is empty.
	APIURL string
	// RepositoryURL is the URL for Git, in any form that remote.ParseURL takes.
	RepositoryURL string
	// Credentials must have a Password, a BearerToken or a Source of tokens.
	Credentials remote.Credentials
	// Transport may be nil. If it is set, the credentials' TLS is not used.
	Transport http.RoundTripper
}

// New returns the client for a repository. It does not connect, so each error is about the Config. A client keeps to
// the pauses that the host asks of it, so all users of a repository should share one.
func New(config Config) (forge.Client, error) {
	repository, err := remote.ParseURL(config.RepositoryURL)
	if err != nil {
		return nil, err
	}
	where, err := locate(config.Kind, repository.Address(), config.APIURL)
	if err != nil {
		return nil, err
	}
	login, err := newAuthenticator(where.kind, repository, config.Credentials)
	if err != nil {
		return nil, err
	}
	transport := config.Transport
	if transport == nil {
		transport = hosthttp.NewRoundTripper(config.Credentials.TLS)
	}
	host, err := newHost(where, &http.Client{Transport: newExchange(where.kind, login, transport)})
	if err != nil {
		return nil, fmt.Errorf("the API's URL: %w", err)
	}
	return &client{kind: where.kind, host: host, login: login}, nil
}

func newHost(where location, httpClient *http.Client) (host, error) {
	driver, err := newDriver(where)
	if err != nil {
		return nil, err
	}
	driver.Client = httpClient
	shared := api{driver: driver, repository: where.repository()}
	switch where.kind {
	case forge.GitHub:
		return gitHub{shared, where.path[0]}, nil
	case forge.GitLab:
		return gitLab{shared}, nil
	case forge.Gitea:
		return gitea{shared, where.path[0]}, nil
	case forge.BitbucketServer:
		return bitbucket{shared, where.path[0], where.path[1]}, nil
	default:
		return newAzure(shared, where), nil
	}
}

func newDriver(where location) (*scm.Client, error) {
	switch where.kind {
	case forge.GitHub:
		return github.New(where.base.String())
	case forge.GitLab:
		return gitlab.New(where.base.String())
	case forge.BitbucketServer:
		return stash.New(where.base.String())
	case forge.Azure:
		return azuredriver.New(where.base.String())
	default:
		// The driver for Gitea asks for the version while it is built. It takes no context, and no HTTP client of ours.
		return &scm.Client{Driver: scm.DriverGitea, BaseURL: where.base.JoinPath("/")}, nil
	}
}
