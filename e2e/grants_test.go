package e2e

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

const (
	// readsItAll is a target that asks for every namespace of the scenario's own ClusterProvider.
	readsItAll      = "clusterProviderRef: {name: $ns}, allowedSourceNamespaces: {selector: {}}"
	everyConfigMap  = `{resources: [configmaps], sourceNamespace: "*"}`
	namespaceDenied = "SourceNamespaceAuthorized=False/SourceNamespaceNotAllowed"
)

// newGrantScenario has the source namespaces $ns-test and $ns-other too. Each of the three has a ConfigMap named a.
func newGrantScenario(t *testing.T) *scenario {
	s := newScenario(t)
	s.namespace(s.source, "$ns-test", "team: $ns")
	s.namespace(s.source, "$ns-other", "")
	s.setEverywhere("one")
	return s
}

// setEverywhere changes the ConfigMap a in each namespace, last in $ns-test.
func (s *scenario) setEverywhere(value string) {
	s.t.Helper()
	for _, suffix := range []string{"-other", "", "-test"} {
		configMap := s.configMap("a", value)
		configMap.Namespace += suffix
		s.upsert(s.source, configMap)
	}
}

// openCluster makes a ClusterProvider that, but for its grants, lets the scenario's namespace read everything.
func (s *scenario) openCluster(grants string) {
	s.t.Helper()
	s.cluster(s.source.Kubeconfig(s.source.Token(fleet.Admin)),
		"allowSourceNamespaceOverride: true, grants: ["+grants+"]")
}

func grantOf(sources string) string {
	return "{namespaces: {names: [$ns]}, sourceNamespaces: " + sources + "}"
}

// expectWritten waits until Git has a value of the ConfigMap a for exactly the namespaces $ns+suffix.
func (s *scenario) expectWritten(value string, suffixes ...string) {
	s.t.Helper()
	var want []string
	for _, suffix := range suffixes {
		want = append(want, "live/"+s.ns+suffix+"/configmaps/a.yaml")
	}
	s.Eventually(func() []string {
		files := s.files()
		maps.DeleteFunc(files, func(_, text string) bool { return !strings.Contains(text, "value: "+value+"\n") })
		return slices.Collect(maps.Keys(files))
	}).Should(ConsistOf(want))
}

func TestAGrantIsAllThatATeamReads(t *testing.T) {
	s := newGrantScenario(t)
	s.openCluster(grantOf("{names: [$ns-test]}"))
	for _, namespace := range []string{"-test", "-other"} {
		s.secretIn(s.source, s.ns+namespace, "key", map[string]string{"password": plaintext})
	}
	s.mirror(readsItAll+", "+encryptedTo(s.ageKey()), `{resources: [configmaps, secrets], sourceNamespace: "*"}`)
	folder := "live/" + s.ns + "-test"
	granted := ConsistOf(folder+"/configmaps/a.yaml", folder+"/secrets/key.sops.yaml", "live/.sops.yaml")
	paths := func() []string { return slices.Collect(maps.Keys(s.files())) }
	s.Eventually(paths).Should(granted)

	// Not even the namespace named like the team's own is implied.
	for _, source := range []string{"sourceNamespace: $ns-other", ""} {
		s.put("WatchRule", "more", "", "targetRef: {name: live}, rules: [{resources: [configmaps], "+source+"}]")
		s.Expect(s.awaitStalled("WatchRule", "more", namespaceDenied)).To(ContainSubstring("spec.grants"))
	}
	s.clusterRule("live", "{resources: [namespaces]}")
	s.t.Cleanup(func() { _ = s.hub.Delete(context.Background(), s.named("ClusterWatchRule", "$ns")) })
	s.awaitStalled("ClusterWatchRule", "$ns", "GitTargetReady=False/GitTargetNamespaceNotAuthorized")

	s.setEverywhere("two")
	s.expectWritten("two", "-test")
	s.Expect(paths()).To(granted)

	// A check would name each object that it can see and the folder lacks.
	s.driftCheck("")
	s.awaitCondition("DriftCheck", "drift", "InSync=True")
}

func TestAGrantIsAddedAndNarrowedLive(t *testing.T) {
	s := newGrantScenario(t)
	s.openCluster("")
	s.mirror("clusterProviderRef: {name: $ns}, prune: {mode: Always}, "+
		"allowedSourceNamespaces: {names: [$ns, $ns-test, $ns-other]}", everyConfigMap)
	s.expectWritten("one", "", "-test", "-other")
	// The status of a rule for one namespace shows when the target has applied a change of the grants.
	awaitDenied := func(namespace string, change func()) {
		s.t.Helper()
		s.put("WatchRule", "probe", "",
			"targetRef: {name: live}, rules: [{resources: [limitranges], sourceNamespace: "+namespace+"}]")
		s.awaitCondition("WatchRule", "probe", "SourceNamespaceAuthorized=True")
		change()
		s.awaitCondition("WatchRule", "probe", namespaceDenied)
	}

	awaitDenied("$ns-other", func() { s.openCluster(grantOf("{names: [$ns, $ns-test]}")) })
	s.setEverywhere("two")
	s.expectWritten("two", "", "-test")

	awaitDenied("$ns", func() { s.openCluster(grantOf("{selector: {matchLabels: {team: $ns}}}")) })
	s.setEverywhere("three")
	s.expectWritten("three", "-test")

	s.namespace(s.source, "$ns-other", "team: $ns")
	s.expectWritten("three", "-test", "-other")
	awaitDenied("$ns-other", func() { s.namespace(s.source, "$ns-other", "") })
	s.setEverywhere("four")
	s.expectWritten("four", "-test")
	s.Expect(s.files()).To(HaveLen(3), "losing access leaves the files")
}

func TestAGrantFollowsTheHubsLabels(t *testing.T) {
	s := newGrantScenario(t)
	const byLabel = "{namespaces: {selector: {matchLabels: {team: $ns}}}, sourceNamespaces: {names: [$ns-test]}}"
	withGrants := func(grants string) {
		s.cluster(s.source.Kubeconfig(s.source.Token(fleet.Admin)), "allowedNamespaces: null, grants: ["+grants+"]")
	}
	withGrants(byLabel)
	s.target("live", "clusterProviderRef: {name: $ns}")
	s.rule("live", everyConfigMap)
	s.awaitStalled("GitTarget", "live", "Validated=False/NamespaceNotAuthorized")

	s.namespace(s.hub, s.ns, "team: $ns")
	s.expectWritten("one", "-test")
	withGrants(byLabel + ", " + grantOf("{names: [$ns]}"))
	s.expectWritten("one", "", "-test")

	s.openCluster("{namespaces: {selector: {matchExpressions: [{key: team, operator: Near}]}}, sourceNamespaces: {}}")
	s.awaitStalled("ClusterProvider", "$ns", "Validated=False/InvalidConfig")
	s.Expect(s.awaitStalled("GitTarget", "live", "Validated=False/NamespaceNotAuthorized")).
		To(ContainSubstring("spec.grants[0].namespaces is malformed"))
	s.Expect(s.try(s.object("ClusterProvider", "$ns-half", "", "grants: [{namespaces: {names: [$ns]}}]"))).
		To(MatchError(ContainSubstring("sourceNamespaces: Required")))
}

func TestAFailingTargetLosesANarrowedGrant(t *testing.T) {
	s := newGrantScenario(t)
	s.openCluster(grantOf("{names: [$ns-test, $ns-other]}"))
	s.mirror("clusterProviderRef: {name: $ns}", everyConfigMap)

	// No request can be made for a Secret of this name, so each reconcile fails.
	s.target("live", "clusterProviderRef: {name: $ns}, encryption: {secretRef: {name: no/such}, "+
		"age: {enabled: true, recipients: {extractFromSecret: true, generateWhenMissing: true}}}")
	s.Eventually(world.hub.Log).Should(ContainSubstring("no/such"))
	s.openCluster(grantOf("{names: [$ns-test]}"))
	s.awaitCondition("GitTarget", "live", "StreamsRunning=False")

	// The write of that status can be lost to a conflict. Then a later reconcile must write it.
	noConditions := client.RawPatch(types.MergePatchType, []byte(`{"status": {"conditions": null}}`))
	s.Expect(s.hub.Status().Patch(s.ctx, s.named("GitTarget", "live"), noConditions)).To(Succeed())
	s.awaitCondition("GitTarget", "live", "StreamsRunning=False")

	s.setEverywhere("two")
	s.target("live", "clusterProviderRef: {name: $ns}")
	s.expectWritten("two", "-test")
}

func TestAFleetMirrorKeepsToItsNamespacesGrant(t *testing.T) {
	s := newGrantScenario(t)
	s.addMember("a", "", "allowSourceNamespaceOverride: true, grants: ["+grantOf("{names: [$ns-test]}")+"]")
	s.fleetMirror("", `target: {providerRef: {name: git}, branch: main, path: live,
        allowedSourceNamespaces: {selector: {}}},
        rules: [`+everyConfigMap+`], clusterRules: [{resources: [namespaces]}]`)
	s.expectWritten("one", "-test")
	s.Eventually(s.awaitClusterCounts).WithArguments(1, 0).
		Should(ConsistOf(ContainSubstring("GitTargetNamespaceNotAuthorized")))
	s.Expect(s.files()).To(HaveLen(1))
}

func TestJoinWritesGrants(t *testing.T) {
	s := newGrantScenario(t)
	out := s.join("$ns", "--everything", "--allow-namespace=platform")
	s.Expect(out).To(And(ContainSubstring("Secrets too"), Not(ContainSubstring("Warning"))))
	s.Expect(s.joinedProvider().Spec.AllowSourceNamespaceOverride).To(BeTrue())
	s.Expect(s.join("$ns", "--allow-namespace=$ns")).To(ContainSubstring("Warning: " + s.ns + " may mirror every"))

	s.Expect(s.join("$ns", "--allow-namespace=$ns=$ns,$ns-test")).NotTo(ContainSubstring("Warning"))
	s.Expect(s.join("$ns", "--allow-namespace=web=web", "--everything", "--all-resources=false")).To(And(
		ContainSubstring("except Secrets"),
		ContainSubstring("Access: platform may read every source namespace"),
		ContainSubstring(fmt.Sprintf("Access: %[1]s has a grant for %[1]s, %[1]s-test.", s.ns)),
		ContainSubstring("Access: web has a grant for web.")))
	s.mirror(readsItAll, everyConfigMap)
	s.expectWritten("one", "", "-test")

	s.patch(s.hub, s.named("ClusterProvider", "$ns"), "spec: {allowedNamespaces: {selector: {}}}")
	s.cliFails("out of that selector", "join", "$ns", "--cluster-kubeconfig", s.source.KubeconfigPath,
		"--allow-namespace=$ns-")
	s.Expect(s.joinedProvider().Spec.GetGrants()).To(HaveLen(2))
}

func TestJoinRefusesAGrantThatTheHubWouldDrop(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	outdated, err := world.StartCluster(t.Context(), fleet.ClusterOptions{Name: "outdated"})
	g.Expect(err).NotTo(HaveOccurred())
	defer outdated.Stop()
	s := &scenario{WithT: g, t: t, ctx: t.Context(), ns: "outdated", hub: outdated, source: outdated}
	s.namespace(s.hub, fleet.HubNamespace, "")
	const file = "configbutler.ai_clusterproviders.yaml"
	for _, crd := range readFiles(g, "charts/backflow/crds", file) {
		s.apply(s.hub, strings.Replace(crd, " grants:\n", " unused:\n", 1))
	}
	s.Eventually(func() error {
		return s.hub.Create(s.ctx, s.named("ClusterProvider", "trial"), client.DryRunAll)
	}).Should(Succeed())

	// First for a new ClusterProvider, and then for one that exists.
	for range 2 {
		s.cliFails("too old for grants", "join", "$ns", "--cluster-kubeconfig", s.source.KubeconfigPath,
			"--allow-namespace=pay=pay")
		s.join("$ns", "--timeout=0")
	}
}

func TestStatusOfOneNamespace(t *testing.T) {
	s := newScenario(t)
	s.Expect(s.cli("status", "-n", "$ns")).To(Equal("The namespace " + s.ns + " has no GitTargets.\n"))
	s.set("a", "one")
	s.mirror("", "")
	s.rule("missing", "{resources: [configmaps]}")
	s.awaitStalled("WatchRule", "missing", "GitTargetReady=False/GitTargetNotFound")
	s.Eventually(func() string { return s.cli("status", "-n", "$ns") }).Should(MatchRegexp(
		`^CLUSTER.*\neast +v1\.\S+ +1/1 +1/1 +\w+ ago +-\nWatchRule ` + s.ns + `/missing: GitTargetNotFound.*\n$`))
}

func TestManyTargetsContendForOneFolder(t *testing.T) {
	s := newScenario(t)
	s.set("a", "one")
	// The oldest has never written, so it owns no folder while it is suspended.
	s.target("asleep", "path: ., suspend: true")
	s.awaitCondition("GitTarget", "asleep", "Ready=False/Suspended")
	s.mirror("", "")
	const rivals = 30
	for i := range rivals {
		s.target(fmt.Sprint("rival-", i), "path: live")
	}
	for i := range rivals {
		message := s.awaitCondition("GitTarget", fmt.Sprint("rival-", i), "Validated=False/TargetConflict")
		s.Expect(message).To(ContainSubstring(s.ns + "/live owns the folder live "))
	}
	s.barrier()
}

func TestMirrorKeepsToATargetsGrant(t *testing.T) {
	u := newMirrorUser(t)
	u.set("a", "one")
	u.openCluster(grantOf("{names: [$ns]}"))
	u.mirror("clusterProviderRef: {name: $ns}", "")
	target := []string{"--target=$ns/live", "--hub-kubeconfig", u.hub.KubeconfigPath, "--resources=cm"}
	u.fails("a grant limits the target", target...)
	u.fails("does not include the namespace kube-system", append(target, "-n", "$ns,kube-system")...)
	u.Expect(u.succeeds(append(target, "-n", "$ns")...)).To(ContainSubstring("nothing changed"))
}
