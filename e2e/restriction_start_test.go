package e2e

import (
	"context"
	"fmt"
	"net/http"
	"testing"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

// removeRestrictionCRD leaves the solo hub's cluster as helm upgrade does. The returned function installs the CRD.
func (s *scenario) removeRestrictionCRD() (install func()) {
	crd := &unstructured.Unstructured{}
	crd.SetAPIVersion("apiextensions.k8s.io/v1")
	crd.SetKind("CustomResourceDefinition")
	crd.SetName("gitrestrictions.backflow.dev")
	install = func() {
		s.Expect(s.hub.InstallHub(context.Background(), world.binary)).Error().NotTo(HaveOccurred())
	}
	s.t.Cleanup(install)
	s.Expect(s.hub.Delete(s.ctx, crd)).To(Succeed())
	s.Eventually(func() error { return s.hub.Get(s.ctx, client.ObjectKeyFromObject(crd), crd) }).
		Should(MatchError(apierrors.IsNotFound, "IsNotFound"))
	// Another test leaves an aggregated API on this cluster that does not answer, so only one group is read.
	s.Eventually(s.hub.Clientset.Discovery().ServerResourcesForGroupVersion).WithArguments("backflow.dev/v1alpha1").
		ShouldNot(HaveField("APIResources", ContainElement(HaveField("Kind", "GitRestriction"))))
	return install
}

func TestRestrictionsAcrossAnUpgradeAndARestart(t *testing.T) {
	s, host := newSoloScenario(t), startCountingHost(t)
	world.soloHub.Kill()
	installCRD := s.removeRestrictionCRD()
	s.startHub()
	s.put("GitProvider", "counted", s.providerDefaults(), "url: '"+host.URL+"/$ns.git'")
	s.awaitReady("GitProvider", "counted")

	installCRD()
	s.restrictRepositories("", s.repo.URL)
	s.awaitRestrictedProvider("counted", "allowedRepositories", "spec.url")
	s.awaitReady("GitRestriction", "$ns")

	// The provider's status now has to come from the new process.
	world.soloHub.Kill()
	s.put("GitProvider", "counted", s.providerDefaults(), "url: '"+host.URL+"/$ns.git', allowedBranches: [main]")
	connections, metrics := host.connections.Load(), fleet.FreeAddress()
	s.startHub("--require-git-restriction", "--metrics-bind-address", metrics, "--metrics-insecure")
	s.awaitRestrictedProvider("counted", "allowedRepositories", "spec.url")
	s.set("a", "one")
	s.mirror("", "")
	s.awaitValue("a", "one")
	s.Eventually(http.Get).WithArguments("http://" + metrics + "/metrics").Should(
		HaveHTTPBody(ContainSubstring(s.expand(`backflow_restricted{gitrestriction="$ns",kind="GitProvider"} 1`))))

	s.Expect(s.hub.Delete(s.ctx, s.named("GitRestriction", "$ns"))).To(Succeed())
	required := ContainSubstring("--require-git-restriction")
	s.awaitMessage("GitProvider", "counted", "Stalled=True/Restricted", required)
	s.awaitMessage("GitTarget", "live", "Stalled=True/Restricted", required)
	s.Expect(host.connections.Load()).To(Equal(connections))

	s.restrictRepositories("allowedRepositories: null")
	s.awaitReady("GitProvider", "counted")
	s.awaitReady("GitTarget", "live")
}

func TestAHubStartsWithFewListsOfRestrictions(t *testing.T) {
	const count = 12
	s := newSoloScenario(t)
	world.soloHub.Kill()
	s.restrictRepositories("", s.repo.URL)
	for i := range count {
		name := fmt.Sprint("team-", i)
		s.put("GitProvider", name, s.providerDefaults(), "")
		s.target(name, "providerRef: {name: "+name+"}")
	}
	// The metric is that of the scenario's source.
	onHub := *s
	onHub.source = s.hub
	lists := func() int {
		return onHub.metric("apiserver_request_total", `resource="gitrestrictions"`, `verb="LIST"`)
	}
	before := lists()

	s.startHub()
	for i := range count {
		s.awaitReady("GitTarget", fmt.Sprint("team-", i))
	}
	s.Expect(lists()-before).To(BeNumerically("<", count/2), "one list should serve all providers and targets")
}
