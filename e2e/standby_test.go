package e2e

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backflow-hub/backflow/internal/helm"
	"github.com/backflow-hub/backflow/internal/helm/helmtest"
)

func TestAStandbyFollowsItsPrimary(t *testing.T) {
	s := newScenario(t)
	key := s.ageKey()
	for _, name := range []string{"a", "b", "c"} {
		s.set(name, "one")
	}
	s.setSecret("db", "")
	s.mirror(encryptedTo(key), "{resources: [configmaps, secrets]}")
	s.addStandby("west", world.west)
	const spec = "prune: true, decryption: {secretRef: {name: keys}}"
	s.standbyOf("$ns", spec)
	s.awaitStalled("FleetRestore", "$ns", "Ready=False/MissingSecret")
	s.secret("keys", texts{"wrong.agekey": s.ageKey().String()})
	s.awaitStalled("FleetRestore", "$ns", "Ready=False/DecryptionFailed")
	s.Expect(s.valuesOn(world.west)).To(BeEmpty())

	s.secret("keys", texts{"right.agekey": key.String()})
	s.awaitReady("FleetRestore", "$ns")
	s.Expect(s.valuesOn(world.west)).To(Equal(texts{"a": "one", "b": "one", "c": "one"}))
	secret := &corev1.Secret{}
	s.Expect(world.west.Get(s.ctx, client.ObjectKey{Namespace: s.ns, Name: "db"}, secret)).To(Succeed())
	s.Expect(string(secret.Data["password"])).To(Equal(plaintext))

	// A commit is compared only in what it changed, so the drift in c stays until the interval.
	s.upsert(world.west, s.configMap("c", "drift"))
	s.upsert(world.west, s.configMap("local", "mine"))
	s.set("a", "two")
	s.awaitValuesOn(world.west, HaveKeyWithValue("a", "two"))
	s.Expect(s.valuesOn(world.west)).To(HaveKeyWithValue("c", "drift"))
	s.unset("b")
	s.awaitValuesOn(world.west, Not(HaveKey("b")))
	s.Eventually(s.getFleetRestore).Should(HaveField("Status.Standbys", ConsistOf(And(
		HaveField("Commit", s.repo.Head("main")), HaveField("Ready", true), HaveField("Lag.Duration", BeZero())))))

	s.standbyOf("$ns", spec+", interval: 1s")
	s.awaitReady("FleetRestore", "$ns")
	s.upsert(world.west, s.configMap("a", "drift"))
	s.awaitValuesOn(world.west, Equal(texts{"a": "two", "c": "one", "local": "mine"}))
	// The value is back before the run that mended it has handed over its fields.
	s.syncNow("$ns")
	idle := s.standbyWrites(world.west)
	s.Consistently(s.standbyWrites, "2500ms", "500ms").WithArguments(world.west).Should(Equal(idle))

	// Drift is mended while the Git host is down, too.
	s.repo.Intercept(unavailable)
	s.syncNow("$ns")
	s.awaitCondition("FleetRestore", "$ns", "Ready=False/SourceUnavailable")
	s.upsert(world.west, s.configMap("a", "drift"))
	s.awaitValuesOn(world.west, HaveKeyWithValue("a", "two"))
	s.repo.Intercept(nil)

	s.standbyOf("$ns", spec+", interval: 1s, suspend: true")
	s.awaitCondition("FleetRestore", "$ns", "Ready=False/Suspended")
	s.set("a", "three")
	s.awaitValue("a", "three")
	s.syncNow("$ns")
	s.Expect(s.valuesOn(world.west)).To(HaveKeyWithValue("a", "two"))
	s.standbyOf("$ns", spec)
	s.awaitValuesOn(world.west, HaveKeyWithValue("a", "three"))
	s.Expect(fmt.Sprint(s.getFleetRestore().Status)).NotTo(ContainSubstring(plaintext))
}

func TestAStandbyPrunesWithCare(t *testing.T) {
	s := newScenario(t)
	s.namespace(world.west, s.ns, "")
	s.upsert(world.west, s.configMap("found", "x"))
	s.pushValues("live", texts{"found": "x", "replaced": "x", "a": "x", "b": "x", "c": "x", "d": "x", "e": "x"})
	s.push(texts{"live/claim.yaml": "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, " +
		"namespace: $ns}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}"})
	s.addStandby("west", world.west)
	s.standbyOf("$ns", "prune: true")
	s.awaitReady("FleetRestore", "$ns")

	s.Expect(world.west.Delete(s.ctx, s.configMap("replaced", ""))).To(Succeed())
	s.upsert(world.west, s.configMap("replaced", "mine"))
	s.push(texts{"live/found.yaml": "", "live/replaced.yaml": "", "live/claim.yaml": "", "live/e.yaml": ""})
	s.syncNow("$ns")
	want := texts{"found": "x", "replaced": "mine", "a": "x", "b": "x", "c": "x", "d": "x"}
	s.Expect(s.valuesOn(world.west)).To(Equal(want))
	claim := &corev1.PersistentVolumeClaim{}
	s.Expect(world.west.Get(s.ctx, client.ObjectKey{Namespace: s.ns, Name: "data"}, claim)).To(Succeed())
	s.Expect(claim.DeletionTimestamp).To(BeNil())

	for _, files := range []texts{
		{"live/a.yaml": "kind: [broken"},
		{"live/a.yaml": "", "live/b.yaml": "", "live/c.yaml": "", "live/d.yaml": "", "live/README.md": "empty"},
		{"live/README.md": "", "README.md": "missing"},
	} {
		s.push(files)
		s.syncNow("$ns")
		s.awaitStalled("FleetRestore", "$ns", "Ready=False/FolderUnusable")
		s.Expect(s.valuesOn(world.west)).To(Equal(want))
	}

	s.pushValues("live", texts{"a": "x", "b": "x"})
	s.syncNow("$ns")
	s.Expect(s.awaitStalled("FleetRestore", "$ns", "Ready=False/PruneNeedsApproval")).To(ContainSubstring("2 of 4"))
	// New objects do not make the prune look small.
	s.pushValues("live", texts{"f": "x", "g": "x", "h": "x", "i": "x"})
	s.syncNow("$ns")
	s.Expect(s.valuesOn(world.west)).To(And(HaveKey("c"), HaveKey("d"), HaveKey("i")))
	s.approvePrune()
	s.awaitReady("FleetRestore", "$ns")
	s.Expect(s.valuesOn(world.west)).To(And(HaveLen(8), Not(HaveKey("c")), Not(HaveKey("d"))))
}

func TestAStandbyGetsRewrittenObjects(t *testing.T) {
	s := newScenario(t)
	s.push(texts{"live/api.yaml": `{apiVersion: apps/v1, kind: Deployment, metadata: {name: api, namespace: shop},
  spec: {replicas: 3, selector: {matchLabels: {app: api}}, template: {metadata: {labels: {app: api}},
  spec: {containers: [{name: api, image: "east.example.com/api:1", args: ["${HOME}"]}]}}}}`})
	s.addStandby("west", world.west)
	const rules = "map: {registries: {east.example.com: west.example.com}}, " +
		"patches: [{target: {kind: Deployment}, patch: '[{op: replace, path: /spec/replicas, value: 0}]'}]"
	s.standbyOf("$ns", rules+", namespaceMap: {shpo: $ns}")
	s.Expect(s.awaitStalled("FleetRestore", "$ns", "Ready=False/RestoreFailed")).To(ContainSubstring("shpo"))
	s.standbyOf("$ns", "patches: [{patch: 'no patch'}]")
	s.Expect(s.awaitStalled("FleetRestore", "$ns", "Ready=False/InvalidConfig")).To(ContainSubstring("spec.patches[0]"))

	s.standbyOf("$ns", rules+", namespaceMap: {shop: $ns}")
	s.awaitReady("FleetRestore", "$ns")
	api := &appsv1.Deployment{}
	s.Expect(world.west.Get(s.ctx, client.ObjectKey{Namespace: s.ns, Name: "api"}, api)).To(Succeed())
	s.Expect(*api.Spec.Replicas).To(BeZero())
	s.Expect(api.Spec.Template.Spec.Containers).To(ConsistOf(
		And(HaveField("Image", "west.example.com/api:1"), HaveField("Args", ConsistOf("${HOME}")))))
}

func TestAStandbyIsNotItsOwnPrimary(t *testing.T) {
	s := newScenario(t)
	s.pushValues("live/apps", texts{"a": "one"})
	s.addStandby("west", world.west)
	s.standbyOf("$ns", restoreSource("live/apps"))
	s.awaitReady("FleetRestore", "$ns")

	// The mirror comes later, above the folder, through another GitProvider and another ClusterProvider.
	s.put("GitProvider", "other", s.providerDefaults(), "")
	s.target("live", "providerRef: {name: other}, clusterProviderRef: {name: west}")
	s.rule("live", "{resources: [services]}")
	s.Expect(s.awaitStalled("FleetRestore", "$ns", "Ready=False/MirroredIntoSource")).
		To(ContainSubstring(s.ns + "/live"))
	s.pushValues("live/apps", texts{"a": "two"})
	s.syncNow("$ns")
	s.Expect(s.valuesOn(world.west)).To(Equal(texts{"a": "one"}))

	s.Expect(s.hub.Delete(s.ctx, s.named("GitTarget", "live"))).To(Succeed())
	s.awaitValuesOn(world.west, Equal(texts{"a": "two"}))
}

func TestTheOlderFleetRestoreWins(t *testing.T) {
	s := newScenario(t)
	s.pushValues("older", texts{"shared": "older", "a": "older"})
	s.pushValues("live", texts{"shared": "newer", "b": "newer"})
	s.addStandby("west", world.west)
	s.standbyOf("$ns-older", restoreSource("older")+", prune: true")
	s.awaitReady("FleetRestore", "$ns-older")
	s.standbyOf("$ns", "prune: true")
	s.Expect(s.awaitStalled("FleetRestore", "$ns", "Ready=False/ObjectConflict")).
		To(And(ContainSubstring("shared"), ContainSubstring(s.ns+"-older")))
	s.syncNow("$ns")
	s.Expect(s.valuesOn(world.west)).To(Equal(texts{"shared": "older", "a": "older", "b": "newer"}))
	s.awaitReady("FleetRestore", "$ns-older")

	// Deleting a FleetRestore leaves its objects, and frees them.
	s.Expect(s.hub.Delete(s.ctx, s.named("FleetRestore", "$ns-older"))).To(Succeed())
	s.awaitReady("FleetRestore", "$ns")
	s.awaitValuesOn(world.west, Equal(texts{"shared": "newer", "a": "older", "b": "newer"}))
}

func TestAStandbyFollowsAHelmRelease(t *testing.T) {
	s := newScenario(t)
	key := s.ageKey()
	s.secret("keys", texts{"a.agekey": key.String()})
	for _, name := range []string{"a", "b", "c"} {
		s.set(name, "one")
	}
	secretOf := func(r helmtest.Release) client.Object { return &unstructured.Unstructured{Object: r.Secret(t)} }
	first := helmtest.Release{Namespace: s.ns, Name: "api", Spec: helm.Spec{Version: "1.2.0", Revision: 1}}
	s.upsert(s.source, secretOf(first))
	s.mirror(encryptedTo(key), "{resources: [configmaps]}, {resources: [helmreleases.backflow.dev]}")
	s.addStandby("west", world.west)
	s.standbyOf("$ns", "prune: true, decryption: {secretRef: {name: keys}}")
	s.awaitReady("FleetRestore", "$ns")
	revisions := func() (states []string) {
		var list corev1.SecretList
		s.Expect(world.west.List(s.ctx, &list, client.InNamespace(s.ns))).To(Succeed())
		for _, secret := range list.Items {
			states = append(states, secret.Labels["version"]+" "+secret.Labels["status"])
		}
		return states
	}
	s.Expect(revisions()).To(Equal([]string{"1 deployed"}))

	second := first
	second.Spec = helm.Spec{Version: "1.3.0", Revision: 2}
	s.upsert(s.source, secretOf(second))
	upgraded := Equal([]string{"1 superseded", "2 deployed"})
	s.Eventually(revisions).Should(upgraded)
	s.syncNow("$ns")
	s.Expect(revisions()).To(upgraded, "a comparison adds no revision")

	s.Expect(s.source.Delete(s.ctx, secretOf(first))).To(Succeed())
	s.Expect(s.source.Delete(s.ctx, secretOf(second))).To(Succeed())
	s.Eventually(revisions).Should(BeEmpty())
	s.awaitReady("FleetRestore", "$ns")
}
