package gitprovider

import (
	"context"
	"errors"
	"net/http"
	"net/url"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/shared/restrictions"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/internal/giterr"
	"github.com/backflow-hub/backflow/internal/restriction"
)

// findRestrictions returns the restrictions of a namespace. See [restrictions.Finder.For].
type findRestrictions func(ctx context.Context, namespace string) (restriction.Set, error)

// guard checks each request of one Repository against the restrictions that its namespace has at that moment.
//
// A reconcile alone would not do. The engine, a pull request or a fetch may still hold an earlier Repository, or that
// of a deleted provider, and would go on to send what it has queued.
type guard struct {
	find findRestrictions
	// loaded are the restrictions that the Repository was made under. The cache that find reads may be behind them.
	loaded restriction.Set
	spec   api.GitProviderSpec
	url    remote.URL
	// appAPI is nil unless the provider logs in as a GitHub App.
	appAPI *url.URL
	// redirectRefused gets a value, if it has room, when a redirect of Git's is refused.
	redirectRefused chan struct{}
}

// Allow implements remote.Guard.
func (g *guard) Allow(ctx context.Context) error {
	return g.check(ctx, func(set restriction.Set) error {
		if err := set.CheckProvider(g.spec); err != nil || g.appAPI == nil {
			return err
		}
		return set.CheckGitHubApp(g.url, *g.appAPI)
	})
}

// AllowRedirect implements remote.Guard.
func (g *guard) AllowRedirect(ctx context.Context, to remote.URL) error {
	err := g.check(ctx, func(set restriction.Set) error { return set.CheckRedirect(to) })
	if err != nil {
		select {
		case g.redirectRefused <- struct{}{}:
		default:
		}
	}
	return err
}

func (g *guard) check(ctx context.Context, allows func(restriction.Set) error) error {
	current, err := g.find(ctx, g.loaded.Namespace)
	if err == nil {
		err = allows(current)
	}
	if err == nil {
		err = allows(g.loaded)
	}
	return requestError(err)
}

// requestError turns the result of a check into what a request fails with. Restrictions that cannot be read hold a
// request back too, but only for now.
func requestError(err error) error {
	if finding, refused := errors.AsType[status.Finding](restrictions.AsFinding(err)); refused {
		return restrictedError{finding}
	}
	return giterr.TemporaryUnlessRefused(err)
}

// RestrictedBy returns a Stalled finding if a request failed, or Settings.NoForge is set, because of a GitRestriction.
func RestrictedBy(err error) (_ status.Finding, found bool) {
	restricted, found := errors.AsType[restrictedError](err)
	return restricted.finding, found
}

// restrictedError is the error of a request that a restriction refuses. To the engine it is a remote.Refusal.
type restrictedError struct{ finding status.Finding }

func (e restrictedError) Error() string { return e.finding.Message }
func (e restrictedError) Unwrap() error { return remote.Refusal(e.finding.Message) }

// guardedLogins asks for no token while the provider is refused.
type guardedLogins struct {
	remote.LoginSource
	guard *guard
}

func (s guardedLogins) Login(ctx context.Context) (remote.Login, error) {
	if err := s.guard.Allow(ctx); err != nil {
		return remote.Login{}, err
	}
	return s.LoginSource.Login(ctx)
}

// guardedAPI carries the requests to a Git host's API.
type guardedAPI struct {
	guard *guard
	// allows checks the API's address.
	allows func(restriction.Set) error
	next   http.RoundTripper
}

func (t guardedAPI) RoundTrip(request *http.Request) (*http.Response, error) {
	allows := t.allows
	if isRedirect := request.Response != nil; isRedirect {
		allows = restriction.Set.CheckAPIRedirect
	}
	err := t.guard.Allow(request.Context())
	if err == nil {
		err = t.guard.check(request.Context(), allows)
	}
	if err == nil {
		return t.next.RoundTrip(request)
	}
	if request.Body != nil {
		_ = request.Body.Close()
	}
	return nil, err
}
