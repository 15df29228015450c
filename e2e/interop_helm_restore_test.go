//go:build interop

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

// restoredStore is a release of the chart store that a mirror has recorded at both versions.
type restoredStore struct {
	*scenario
	name                string
	original, rebuilt   helmCLI
	inSource, inRebuilt operator
	// at12 is the last commit with version 1.2.0.
	at12 string
}

func TestInteropHelmWorksOnWhatWasRestored(t *testing.T) {
	t.Parallel()
	withHelm3And4(t, func(t *testing.T, program string) {
		r := mirrorStore(newScenario(t), program)
		r.restoreTheTip()
		r.restoreAnEarlierCommit()
		r.copyWithinTheCluster()
		r.expectNoPlaintext()
	})
}

func mirrorStore(s *scenario, program string) restoredStore {
	key := s.ageKey()
	r := restoredStore{
		scenario: s, name: "by-" + program,
		original: s.helmAs(program, s.source, fleet.Alice), rebuilt: s.helmAs(program, world.west, fleet.Alice),
		inSource: operator{s, s.source, key, ""}, inRebuilt: operator{s, world.west, key, ""},
	}
	r.original.run("install", r.name, store12, "--set", "clusterRole=true,cache.size=32,db.password="+plaintext)
	s.t.Cleanup(func() { _ = s.source.Delete(context.Background(), r.clusterRole()) })
	s.mirror(encryptedTo(key), "{resources: [helmreleases.backflow.dev, deployments, services, configmaps, secrets]}, "+
		"{apiGroups: [store.example.com], resources: [trinkets]}")
	s.Eventually(s.files).Should(ContainElement(ContainSubstring("kind: Trinket")))
	r.inSource.awaitNoDifference()
	r.at12 = s.git("rev-parse", "main")
	r.original.run("upgrade", r.name, store13, "--reuse-values")
	r.inSource.awaitNoDifference()
	return r
}

func (r restoredStore) clusterRole() *rbacv1.ClusterRole {
	return &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: "store-" + r.name}}
}

// restoreTheTip starts with a cluster that has neither the namespace nor, for the first to come, the chart's CRD.
func (r restoredStore) restoreTheTip() {
	r.Expect(r.inSource.expect(0, "diff")).NotTo(ContainSubstring("by hand"))
	r.Expect(r.inRebuilt.expect(0, "restore --yes")).To(And(
		ContainSubstring("chart store 1.3.0, as revision 2"),
		ContainSubstring("lacks ClusterRole store-"+r.name),
		Not(ContainSubstring(plaintext)),
	))
	r.Expect(r.inRebuilt.expect(0, "restore")).To(ContainSubstring("nothing to do"))
	r.expectListed(r.rebuilt, "store-1.3.0", 2)

	r.rebuilt.run("upgrade", r.name, store13, "--set", "greeting=changed,replicas=2,cache.size=16,db.password=next")
	cache := &corev1.ConfigMap{ObjectMeta: r.meta(r.name + "-cache")}
	r.Expect(r.exists(world.west, cache)).To(BeTrue())
	r.Expect(cache.Data).To(HaveKeyWithValue("size", "16"))
	r.uninstall(world.west, r.rebuilt)
}

func (r restoredStore) restoreAnEarlierCommit() {
	r.inRebuilt.expect(0, "restore --yes --at "+r.at12)
	r.expectListed(r.rebuilt, "store-1.2.0", 1)
	r.upgradeTo13(world.west, r.rebuilt)

	r.Expect(r.inRebuilt.expect(0, "restore --yes --at "+r.at12)).To(And(
		ContainSubstring("chart store 1.3.0 → 1.2.0, as revision 3"),
		ContainSubstring("no longer renders ConfigMap "+r.ns+"/"+r.name+"-search"),
		Not(ContainSubstring(plaintext)),
	))
	r.expectListed(r.rebuilt, "store-1.2.0", 3)
	r.Expect(r.inRebuilt.expect(0, "restore --yes --prune helmreleases.backflow.dev --at "+r.at12)).
		To(ContainSubstring("0 to create, 0 to update, 0 to replace, 1 to delete"))
	r.upgradeTo13(world.west, r.rebuilt)
	r.uninstall(world.west, r.rebuilt)
}

// copyWithinTheCluster uninstalls one copy at once, since an upgrade would replace the record that was restored.
func (r restoredStore) copyWithinTheCluster() {
	copied := r.original.in(r.ns + "-copy")
	restore := "restore helmreleases.backflow.dev/" + r.name + " --yes --namespace-map $ns=$ns-copy --at " + r.at12
	r.Expect(r.inSource.expect(0, restore)).To(ContainSubstring("leaves out ClusterRole store-" + r.name))
	r.expectListed(copied, "store-1.2.0", 1)
	r.Expect(r.inSource.expect(0, restore)).To(ContainSubstring("nothing to do"))
	r.uninstall(r.source, copied)
	r.Expect(r.inSource.expect(0, "diff")).NotTo(ContainSubstring("by hand"))

	r.inSource.expect(0, restore)
	r.upgradeTo13(r.source, copied)
	r.Expect(r.exists(r.source, r.clusterRole())).To(BeTrue())
	r.Expect(r.exists(r.source, &corev1.ConfigMap{ObjectMeta: r.meta(r.name + "-farewell")})).To(BeFalse())
}

// expectListed checks what Helm's own commands say of the release.
func (r restoredStore) expectListed(h helmCLI, chart string, revision int) {
	r.t.Helper()
	type listed struct{ Name, Namespace, Revision, Status, Chart string }
	var releases []listed
	r.Expect(json.Unmarshal([]byte(h.run("list", "-o", "json")), &releases)).To(Succeed())
	r.Expect(releases).To(ConsistOf(listed{r.name, h.namespace, fmt.Sprint(revision), "deployed", chart}))
	r.Expect(h.run("get", "values", r.name, "-o", "json")).
		To(MatchJSON(`{"clusterRole": true, "cache": {"size": 32}, "db": {"password": "` + plaintext + `"}}`))

	var history []struct{ Status string }
	r.Expect(json.Unmarshal([]byte(h.run("history", r.name, "-o", "json")), &history)).To(Succeed())
	r.Expect(history[:len(history)-1]).NotTo(ContainElement(HaveField("Status", Not(Equal("superseded")))))
}

// upgradeTo13 checks that the upgrade removes an object, a key and a list item, and changes other fields.
func (r restoredStore) upgradeTo13(cluster *fleet.Cluster, h helmCLI) {
	r.t.Helper()
	h.run("upgrade", r.name, store13, "--set", "db.password=next")
	in := func(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: h.namespace, Name: name} }
	settings := &corev1.ConfigMap{ObjectMeta: in(r.name + "-settings")}
	workload := &appsv1.Deployment{ObjectMeta: in(r.name)}
	db := &corev1.Secret{ObjectMeta: in(r.name + "-db")}
	for _, obj := range []client.Object{settings, workload, db} {
		r.Expect(r.exists(cluster, obj)).To(BeTrue(), obj.GetName())
		r.expectNoRestoreOwner(obj)
	}
	r.Expect(r.exists(cluster, &corev1.ConfigMap{ObjectMeta: in(r.name + "-legacy")})).To(BeFalse())
	r.Expect(settings.Data).To(Equal(map[string]string{"greeting": "hello", "theme": "dark"}))
	r.Expect(db.Data).To(Equal(map[string][]byte{"password": []byte("next")}))
	r.Expect(workload.Spec.Template.Spec.Containers).To(ConsistOf(And(
		HaveField("Image", HaveSuffix(":2.1")), HaveField("Env", ConsistOf(HaveField("Name", "POD"))),
	)))
}

// uninstall checks that only what the hooks made is left.
func (r restoredStore) uninstall(cluster *fleet.Cluster, h helmCLI) {
	r.t.Helper()
	h.run("uninstall", r.name)
	r.Expect(h.run("list", "-o", "json")).To(MatchJSON("[]"))
	var configMaps corev1.ConfigMapList
	var secrets corev1.SecretList
	var workloads appsv1.DeploymentList
	for _, list := range []client.ObjectList{&configMaps, &secrets, &workloads} {
		r.Expect(cluster.List(r.ctx, list, client.InNamespace(h.namespace))).To(Succeed())
	}
	r.Expect(secrets.Items).To(BeEmpty())
	r.Expect(workloads.Items).To(BeEmpty())
	r.Expect(configMaps.Items).To(And(
		ContainElement(HaveField("Name", r.name+"-farewell")),
		HaveEach(HaveField("Name", BeElementOf(r.name+"-hook", r.name+"-farewell", "kube-root-ca.crt"))),
	))
}
