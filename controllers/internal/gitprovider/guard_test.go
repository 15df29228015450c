package gitprovider

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/internal/forge"
	"github.com/backflow-hub/backflow/internal/forge/forgetest"
	"github.com/backflow-hub/backflow/internal/giterr/giterrtest"
	"github.com/backflow-hub/backflow/internal/restriction"
)

func allowing(patterns ...string) restriction.Set {
	spec := fleetapi.GitRestrictionSpec{AllowedRepositories: patterns}
	return restriction.Set{Restrictions: []restriction.Restriction{{Name: "teams", Spec: spec}}}
}

// newGuard returns the guard of a provider on a test server. The namespace's restrictions are whatever current holds.
func newGuard(g Gomega, server *httptest.Server, current *restriction.Set) *guard {
	spec := api.GitProviderSpec{URL: server.URL + "/acme/fleet.git", Provider: api.GitHubProvider}
	parsed, err := remote.ParseURL(spec.URL)
	g.Expect(err).NotTo(HaveOccurred())
	find := func(context.Context, string) (restriction.Set, error) { return *current, nil }
	return &guard{find: find, spec: spec, url: parsed}
}

func expectRestricted(g Gomega, err error, cause string) {
	finding, found := RestrictedBy(err)
	g.Expect(found).To(BeTrue(), "%v", err)
	g.Expect(finding).To(And(HaveField("Reason", "Restricted"), HaveField("Message", ContainSubstring(cause))))
	g.Expect(checkFinding(err)).To(Equal(finding))
	g.Expect(giterrtest.Kind(err)).To(Equal("refusal"))
}

func TestAClientForTheAPIFollowsTheCurrentRestrictions(t *testing.T) {
	g, host := NewWithT(t), forgetest.New(forge.GitHub, nil)
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if strings.HasSuffix(r.URL.Path, "/pulls/7") {
			http.Redirect(w, r, "/api/v3/repositories/42/pulls/1", http.StatusMovedPermanently)
			return
		}
		host.ServeHTTP(w, r)
	}))
	defer server.Close()
	current := allowing(server.URL + "/acme/*")
	guard := newGuard(g, server, &current)
	credentials := remote.Credentials{BearerToken: forgetest.Token}
	client, err := newForge(&api.GitProvider{Spec: guard.spec}, credentials, guard)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(client.ListOpen(t.Context(), "main", "backflow/")).To(BeEmpty())

	requests.Store(0)
	_, err = client.Get(t.Context(), 7)
	expectRestricted(g, err, "API redirects")
	current = allowing(server.URL + "/other/*")
	_, err = client.Create(t.Context(), forge.PullRequest{Title: "a", Branch: "backflow/a", Base: "main"}, false)
	expectRestricted(g, err, "spec.url")
	g.Expect(requests.Load()).To(BeEquivalentTo(1))
}

func TestAnAPIThatIsNotAllowedGetsNoClient(t *testing.T) {
	g := NewWithT(t)
	provider := &api.GitProvider{Spec: api.GitProviderSpec{URL: "ssh://git@ssh.github.com:443/acme/fleet.git"}}
	parsed, err := remote.ParseURL(provider.Spec.URL)
	g.Expect(err).NotTo(HaveOccurred())
	guard := &guard{loaded: allowing("ssh.github.com:443/acme/*"), url: parsed}
	_, err = newForge(provider, remote.Credentials{BearerToken: "t"}, guard)
	expectRestricted(g, err, "is github.com/acme/fleet,")
}

func TestWhatAGuardRefuses(t *testing.T) {
	g, server := NewWithT(t), httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	current := allowing(server.URL + "/acme/*")
	guard := newGuard(g, server, &current)
	g.Expect(guard.Allow(t.Context())).To(Succeed())

	guard.loaded = allowing("git.example.com/*")
	expectRestricted(g, guard.Allow(t.Context()), "spec.url")
	guard.loaded = restriction.Set{}

	// The source is nil, so asking it for a token would panic.
	guard.appAPI = &url.URL{Scheme: "http", Host: guard.url.Address().Host, Path: "/other"}
	_, err := guardedLogins{guard: guard}.Login(t.Context())
	expectRestricted(g, err, "githubAppBaseURL")

	guard.find = func(context.Context, string) (restriction.Set, error) {
		return restriction.Set{}, errors.New("cannot list")
	}
	g.Expect(guard.Allow(t.Context())).To(MatchError(remote.ErrTemporary))
}
