package e2e

import (
	"fmt"
	"testing"

	"github.com/fluxcd/pkg/runtime/conditions"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/e2e/fleet"
)

func TestMaxObjectsStopsATargetUntilItFits(t *testing.T) {
	s := newScenario(t)
	s.restrictTargets("maxObjects: 3")
	for _, name := range []string{"a", "b", "c"} {
		s.set(name, "one")
	}
	s.mirror("prune: {mode: Always}", "")
	s.Eventually(s.status).Should(HaveField("Objects", int32(3)))
	before := s.files()

	s.set("d", "one")
	s.awaitRefusedTarget("live", "maxObjects")
	s.set("a", "two")
	s.Expect(s.status().Objects).To(BeZero())
	s.Expect(s.files()).To(And(HaveLen(3), Equal(before)))

	s.unset("b")
	s.awaitValue("d", "one")
	s.awaitValue("a", "two")
	s.awaitGone(s.path("b"))
	s.awaitReady("GitTarget", "live")

	// A newer target gets what the older one leaves, and only what its rules select counts.
	s.target("newer", "")
	s.rule("newer", "{resources: [configmaps]}")
	s.awaitRefusedTarget("newer", "maxObjects")
	s.Expect(s.files()).To(HaveLen(3))
	s.patch(s.source, &corev1.ConfigMap{ObjectMeta: s.meta("c")}, "metadata: {labels: {tier: hot}}")
	s.rule("newer", "{resources: [configmaps], objectSelector: {matchLabels: {tier: hot}}}")
	s.restrictTargets("maxObjects: 4")
	s.awaitFile("newer/$ns/configmaps/c.yaml", "tier: hot")
	s.awaitReady("GitTarget", "live")

	s.restrictTargets("maxObjects: 2")
	s.awaitRefusedTarget("live", "maxObjects")
	s.awaitReady("GitTarget", "newer")
	s.restrictTargets("")
	s.awaitReady("GitTarget", "live")
	s.Expect(s.files()).To(HaveLen(4))
}

func TestMaxObjectsHoldsOverARestart(t *testing.T) {
	s := newSoloScenario(t)
	s.restrictTargets("maxObjects: 2")
	for _, name := range []string{"a", "b", "c"} {
		s.set(name, "one")
	}
	s.namespace(s.source, s.ns, "counted: $ns")
	s.cluster(s.source.Kubeconfig(s.source.Token(fleet.Admin)), "allowSourceNamespaceOverride: true")
	s.target("live",
		"clusterProviderRef: {name: $ns}, allowedSourceNamespaces: {selector: {matchLabels: {counted: $ns}}}")
	s.rule("live", "{resources: [configmaps], sourceNamespace: '*'}")
	s.awaitRefusedTarget("live", "maxObjects")
	stalledSince := func() *metav1.Time {
		return conditions.GetLastTransitionTime(&api.GitTarget{Status: s.status()}, "Stalled")
	}
	since := stalledSince()

	world.soloHub.Kill()
	s.startHub()
	// The status of a new rule shows that the new hub has reconciled the target.
	s.put("WatchRule", "second", "", "targetRef: {name: live}, rules: [{resources: [services]}]")
	s.awaitStalled("WatchRule", "second", "GitTargetReady=False/Restricted")
	s.Expect(stalledSince()).To(Equal(since))
	s.Expect(s.files()).To(BeEmpty())

	s.unset("c")
	s.awaitReady("GitTarget", "live")
	s.Eventually(s.files).Should(HaveLen(2))
}

func TestReplicasShareMaxObjects(t *testing.T) {
	r := newReplicatedScenario(t, 0, "--sharding")
	r.restrictTargets("maxObjects: 4")
	r.set("a", "one")
	r.start("one")
	r.start("two")
	r.addMembersToEach(2, "one", "two")
	r.awaitFleet(map[string]string{"a": "one"})
	targets := func() (states []string) {
		var list api.GitTargetList
		r.Expect(r.hub.List(r.ctx, &list, client.InNamespace(r.ns))).To(Succeed())
		for _, target := range list.Items {
			states = append(states, fmt.Sprint(conditions.GetReason(&target, "Ready"), " ", target.Status.Objects))
		}
		return states
	}
	r.Eventually(targets).Should(HaveEach("Succeeded 1"))

	r.set("b", "one")
	r.set("c", "one")
	r.Eventually(targets).Should(ConsistOf("Succeeded 3", "Restricted 0", "Restricted 0", "Restricted 0"))
	r.Eventually(r.awaitClusterCounts).WithArguments(4, 1).Should(HaveEach(ContainSubstring("spec.maxObjects")))
	r.restrictTargets("maxObjects: 12")
	r.awaitFleet(map[string]string{"a": "one", "b": "one", "c": "one"})
}
