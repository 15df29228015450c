package e2e

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/internal/hostlogin/logintest"
)

// restrictRepositories applies a GitRestriction that is named like the namespace, and by default applies to it.
func (s *scenario) restrictRepositories(spec string, patterns ...string) {
	s.t.Helper()
	quoted := make([]string, len(patterns))
	for i, pattern := range patterns {
		quoted[i] = "'" + strings.TrimPrefix(pattern, "http://") + "'"
	}
	defaults := "namespaces: {names: [$ns]}, allowedRepositories: [" + strings.Join(quoted, ", ") + "]"
	s.put("GitRestriction", "$ns", defaults, spec)
	s.t.Cleanup(func() { _ = s.hub.Delete(context.Background(), s.named("GitRestriction", "$ns")) })
}

// awaitRestrictedProvider waits until the scenario's restriction refuses a provider, for a cause.
func (s *scenario) awaitRestrictedProvider(name, field, cause string) {
	s.t.Helper()
	s.awaitMessage("GitProvider", name, "Stalled=True/Restricted",
		And(ContainSubstring("GitRestriction "+s.ns+", spec."+field), ContainSubstring(cause)))
}

// countingHost is the Git server on another port.
type countingHost struct {
	*httptest.Server
	connections atomic.Int32
}

func startCountingHost(t *testing.T) *countingHost {
	host := &countingHost{Server: httptest.NewUnstartedServer(world.Git)}
	host.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			host.connections.Add(1)
		}
	}
	host.Start()
	t.Cleanup(host.Close)
	return host
}

func TestNoConnectionComesBeforeTheRestriction(t *testing.T) {
	s, host := newScenario(t), startCountingHost(t)
	address := host.Listener.Addr().String()
	s.secret("app", map[string]string{
		"githubAppID": logintest.AppID, "githubAppPrivateKey": logintest.NewGitHub(t, "orgs/team").PEM(),
		"githubAppBaseURL": host.URL + "/other/api/v3",
	})
	s.restrictRepositories("", s.repo.URL, address+"/team/*")
	allowed := "url: '" + host.URL + "/team/fleet.git', "
	refused := map[string]struct{ spec, cause string }{
		"path":    {"url: '" + host.URL + "/" + s.ns + ".git'", "spec.url is " + address + "/" + s.ns},
		"dots":    {"url: '" + host.URL + "/team/../" + s.ns + ".git'", "plain names"},
		"escapes": {"url: '" + host.URL + "/team/..%2F" + s.ns + ".git'", "plain names"},
		"user":    {"url: 'http://team@" + address + "/other/fleet.git'", "is " + address + "/other/fleet"},
		"ssh":     {"url: 'ssh://git@" + address + "/other/fleet.git'", "is " + address + "/other/fleet"},
		"api":     {allowed + "forge: {kind: gitea, apiURL: '" + host.URL + "/other'}", "spec.forge.apiURL"},
		"app":     {allowed + "secretRef: {name: app}", "githubAppBaseURL"},
	}
	for name, provider := range refused {
		s.put("GitProvider", name, s.providerDefaults(), provider.spec)
	}
	s.target("live", "providerRef: {name: app}")
	for name, provider := range refused {
		s.awaitRestrictedProvider(name, "allowedRepositories", provider.cause)
	}
	s.Expect(s.awaitStalled("GitTarget", "live", "Stalled=True/Restricted")).To(ContainSubstring("githubAppBaseURL"))
	s.awaitReady("GitProvider", "git")
	s.Eventually(func() (fleetapi.GitRestrictionStatus, error) {
		var restriction fleetapi.GitRestriction
		err := s.hub.Get(s.ctx, client.ObjectKey{Name: s.ns}, &restriction)
		return restriction.Status, err
	}).Should(And(
		HaveField("Namespaces", BeEquivalentTo(1)),
		HaveField("Refused", BeEquivalentTo(len(refused)+1)),
		HaveField("RefusedSample", ContainElement("GitProvider "+s.ns+"/api")),
	))
	s.Expect(host.connections.Load()).To(BeZero())

	s.restrictRepositories("", address+"/{namespace}")
	s.awaitReady("GitProvider", "path")
	s.awaitRestrictedProvider("git", "allowedRepositories", "spec.url")
	s.Expect(host.connections.Load()).NotTo(BeZero())
}

func TestARedirectStaysWithinTheRestriction(t *testing.T) {
	s, host := newScenario(t), startCountingHost(t)
	moved, err := world.Git.NewRepo(s.ns + "-moved")
	s.Expect(err).NotTo(HaveOccurred())
	movedURL := host.URL + "/" + s.ns + "-moved.git"
	s.restrictRepositories("", s.repo.URL)
	s.set("a", "one")
	s.mirror("", "")
	s.awaitValue("a", "one")

	_, err = s.repo.Git("push", "--mirror", moved.Dir)
	s.Expect(err).NotTo(HaveOccurred())
	s.repo.Intercept(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		_, rest, _ := strings.Cut(r.URL.RequestURI(), ".git")
		http.Redirect(w, r, movedURL+rest, http.StatusMovedPermanently)
	})
	s.set("a", "two")
	s.awaitRestrictedProvider("git", "allowedRepositories", "redirects to is "+host.Listener.Addr().String())
	s.awaitCondition("GitTarget", "live", "Stalled=True/Restricted")
	s.Expect(host.connections.Load()).To(BeZero())

	s.restrictRepositories("", s.repo.URL, movedURL)
	s.Eventually(moved.Files).WithArguments("main").Should(HaveKeyWithValue(s.path("a"), s.document("a", "two")))
}

func TestARedirectToAnotherHostNamesTheRestriction(t *testing.T) {
	s, host := newScenario(t), startCountingHost(t)
	elsewhere := strings.Replace(host.URL, "127.0.0.1", "localhost", 1)
	s.restrictRepositories("", s.repo.URL)
	s.repo.Intercept(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		http.Redirect(w, r, elsewhere+r.URL.RequestURI(), http.StatusMovedPermanently)
	})
	s.put("GitProvider", "moved", s.providerDefaults(), "")
	s.awaitRestrictedProvider("moved", "allowedRepositories", "redirects to is localhost:")

	// No restriction makes the hub follow it.
	s.restrictRepositories("", s.repo.URL, elsewhere+"/*")
	s.awaitMessage("GitProvider", "moved", "Ready=False/ConnectionFailed", ContainSubstring("redirects elsewhere"))
	s.Expect(host.connections.Load()).To(BeZero())
}

func TestALabelStopsAProviderAndItsQueue(t *testing.T) {
	s := newScenario(t)
	s.restrictRepositories("namespaces: {selector: {matchLabels: {restricted: $ns}}}",
		world.Git.URL+"/{namespace}-witness")
	s.awaitCondition("GitRestriction", "$ns", "Ready=True/NoMatchingNamespaces")
	s.provider("push: {commitWindow: 1h}")
	s.set("a", "one")
	s.mirror("", "")
	s.awaitValue("a", "one")
	awaitReceived := s.startSecondTarget()
	s.set("a", "queued")
	awaitReceived("a", "queued")
	head := s.repo.Head("main")

	s.namespace(s.hub, s.ns, "restricted: $ns")
	s.awaitRestrictedProvider("git", "allowedRepositories", "spec.url")
	s.awaitStalled("GitTarget", "live", "Stalled=True/Restricted")
	s.awaitCondition("GitRestriction", "$ns", "Ready=True/Succeeded")
	s.set("a", "later")
	awaitReceived("a", "later")
	s.Expect(s.repo.Head("main")).To(Equal(head))

	s.provider("")
	s.awaitRestrictedProvider("git", "allowedRepositories", "spec.url")
	s.namespace(s.hub, s.ns, "")
	s.awaitValue("a", "later")
}

func TestARestrictionsOtherChecksOfAProvider(t *testing.T) {
	s := newScenario(t)
	s.restrictRepositories("")
	s.awaitRestrictedProvider("git", "allowedRepositories", "the list is empty")

	s.restrictRepositories("", s.repo.URL, "git@git.example.com:team/*")
	s.Expect(s.awaitStalled("GitRestriction", "$ns", "Ready=False/InvalidConfig")).To(ContainSubstring("has a user"))
	s.awaitRestrictedProvider("git", "allowedRepositories", "has a user")

	s.restrictRepositories("requireSigning: true", s.repo.URL)
	s.awaitRestrictedProvider("git", "requireSigning", "spec.commit.signing")
	s.provider("commit: {signing: {secretRef: {name: signing}, generateWhenMissing: true}}")
	s.awaitReady("GitProvider", "git")

	for expression, valid := range map[string]bool{
		"operator: In, values: [a]": true, "operator: Exists": true,
		"operator: in, values: [a]": false, "operator: NotIn": false, "operator: Exists, values: [a]": false,
	} {
		spec := fmt.Sprintf("namespaces: {selector: {matchExpressions: [{key: a, %s}]}}", expression)
		err := s.hub.Create(s.ctx, s.object("GitRestriction", "$ns-dry-run", "", spec), client.DryRunAll)
		s.Expect(err == nil).To(Equal(valid), "%s: %v", expression, err)
	}
}
