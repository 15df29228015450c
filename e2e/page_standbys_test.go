package e2e

import (
	"fmt"
	"net/http"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/e2e/fleet"
	"github.com/backflow-hub/backflow/internal/view"
)

// removeFleetRestoreCRD leaves the hub's cluster as an upgrade of the chart does, which installs no new CRD.
func (p pageScenario) removeFleetRestoreCRD() {
	crd := p.crd("")
	crd.SetName("fleetrestores.backflow.dev")
	p.Expect(p.hub.Delete(p.ctx, crd)).To(Succeed())
	p.Eventually(func() (string, error) {
		served, err := p.hub.Clientset.RESTClient().Get().AbsPath("/apis/backflow.dev/v1alpha1").DoRaw(p.ctx)
		return string(served), err
	}).ShouldNot(ContainSubstring("fleetrestores"))
}

// showStandbys installs the CRD that the hub started without. No controller then runs, so the test writes the status.
func (p pageScenario) showStandbys() {
	restores := func(page fleet.Page) (names []string, _ error) {
		health, err := fleet.ReadJSON[view.Fleet](p.ctx, page, "/api/v1/fleet")
		for _, restore := range health.Restores {
			names = append(names, restore.Name)
		}
		return names, err
	}
	p.Expect(restores(p.leader)).To(BeEmpty())
	p.Expect(p.cli("status")).NotTo(ContainSubstring("FLEETRESTORE"))

	for _, text := range readFiles(p.scenario, "charts/backflow/crds", "_fleetrestores.yaml") {
		p.Expect(fleet.ApplyYAML(p.ctx, p.hub, text)).To(Succeed())
	}
	const spec = "source: {namespace: $ns, providerRef: {name: git}, branch: main, path: prod}, " +
		"clusters: [{clusterName: lab}]"
	for _, name := range []string{"drill", "warm"} {
		p.Eventually(p.try).WithArguments(p.object("FleetRestore", name, spec, "")).Should(Succeed())
	}
	const status = `{"status": {"clusters": {"desired": 1, "ready": 0}, "standbys": [{"cluster": "lab", "ready": false,
		"reason": "RestoreFailed", "commit": "0123456789abcdef", "lag": "10m", "failure": "the quota is full"}]}}`
	warm := &fleetapi.FleetRestore{}
	warm.Name = "warm"
	p.Expect(p.hub.Status().Patch(p.ctx, warm, client.RawPatch(types.MergePatchType, []byte(status)))).To(Succeed())

	p.Expect(p.cli("status")).
		To(MatchRegexp(`(?m)^warm +Apply +lab +0123456789 +10m +RestoreFailed +the quota is full$`))
	p.Eventually(p.get).WithArguments(p.leader.As(p.restoreReader("all", "verbs: [list]")), "/fleet", http.StatusOK).
		Should(And(ContainSubstring("drill"), ContainSubstring("0123456"), ContainSubstring("the quota is full")))
	p.Eventually(restores).WithArguments(p.leader.As(p.restoreReader("one", "verbs: [get], resourceNames: [drill]"))).
		Should(Equal([]string{"drill"}))
	// This user sees the cluster and the folder that the FleetRestores name.
	targetsOnly := p.leader.As(p.user("targets-only", p.ns, "verbs: [get, list]"))
	p.Expect(restores(targetsOnly)).To(BeEmpty())
	p.Expect(p.get(targetsOnly, "/fleet", http.StatusOK)).NotTo(ContainSubstring("the quota is full"))
}

// restoreReader returns the token of a new ServiceAccount, which may do what a rule says with FleetRestores.
func (p pageScenario) restoreReader(name, rule string) string {
	p.t.Helper()
	name = "restores-" + name
	p.apply(p.hub, fmt.Sprintf(`
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: %[1]s}
rules: [{apiGroups: [backflow.dev], resources: [fleetrestores], %[2]s}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: %[1]s}
roleRef: {kind: ClusterRole, name: %[1]s}
subjects: [{kind: ServiceAccount, namespace: $ns, name: %[1]s}]
`, name, rule))
	token, err := p.hub.ServiceAccountToken(p.ctx, p.ns, name)
	p.Expect(err).NotTo(HaveOccurred())
	return token
}
