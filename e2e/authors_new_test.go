package e2e

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

func configMapIn(namespace, name string) *corev1.ConfigMap {
	return (&scenario{ns: namespace}).configMap(name, "one")
}

func (s authorCase) newNamespaces() {
	s.namespace(s.source, s.ns, "mirror: $ns")
	s.set("snapshot", "one")
	s.mirror("allowedSourceNamespaces: {selector: {matchLabels: {mirror: $ns}}}",
		`{resources: [configmaps, deployments], sourceNamespace: "*"}`)
	s.awaitValue("snapshot", "one")
	committer := s.git("log", "-1", "--format=%cn", "main")

	// The first few get a watch each, and the rest share one.
	for i := range 6 {
		namespace := fmt.Sprint(s.ns, "-", i)
		s.namespace(s.source, namespace, "mirror: $ns")
		s.Expect(s.alice.Create(s.ctx, configMapIn(namespace, "a"))).To(Succeed())
		s.awaitAuthors("live/"+namespace+"/configmaps/a.yaml", "alice")
	}

	// A controller writes the status before the hub has listed.
	busy := s.ns + "-busy"
	s.namespace(s.source, busy, "mirror: $ns")
	s.apply(s.bob, (&scenario{ns: busy}).expand(deployment))
	web := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: busy, Name: "web"}}
	status := client.RawPatch(types.MergePatchType, []byte(`{"status":{"replicas":1}}`))
	s.Expect(s.source.Status().Patch(s.ctx, web, status)).To(Succeed())
	s.awaitAuthors("live/"+busy+"/apps/deployments/web.yaml", "bob")

	labelled := s.ns + "-labelled"
	s.namespace(s.source, labelled, "")
	s.Expect(s.alice.Create(s.ctx, configMapIn(labelled, "old"))).To(Succeed())
	s.namespace(s.source, labelled, "mirror: $ns")
	s.Expect(s.bob.Create(s.ctx, configMapIn(labelled, "new"))).To(Succeed())
	s.awaitAuthors("live/"+labelled+"/configmaps/new.yaml", "bob")
	s.awaitAuthors("live/"+labelled+"/configmaps/old.yaml", committer)
}

func (s authorCase) newTypes() {
	const group = "new.example.com"
	s.mirror("", `{apiGroups: ["", `+group+`], resources: ["*"]}`)
	s.defineKind(s.source, group, "Gear", "v1")
	gear := func(name string, size int) string {
		return fmt.Sprintf("apiVersion: %s/v1\nkind: Gear\nmetadata: {name: %s, namespace: $ns}\nspec: {size: %d}",
			group, name, size)
	}
	s.apply(s.alice, gear("hers", 1))
	s.apply(s.alice, gear("shared", 1))
	s.apply(s.bob, gear("shared", 2))
	s.awaitAuthors("live/$ns/"+group+"/gears/hers.yaml", "alice")

	// Unless the hub listed between the two writes, the object has no single author.
	shared := s.expand("live/$ns/" + group + "/gears/shared.yaml")
	s.awaitFile(shared, "size: 2")
	s.Expect(s.git("log", "--reverse", "--format=%an", "main", "--", shared)).To(BeElementOf(unresolved, "alice\nbob"))
}

func TestMirrorTakesTheFirstObjectOfANamespaceAsAChange(t *testing.T) {
	u := newMirrorUser(t)
	env, args := u.command([]string{"--repo", u.repo.URL, "--resources=cm", "-l", "test=$ns",
		"--watch", "--commit-window=0s"})
	mirror, err := world.Run(u.ns, env, world.binary, args...)
	u.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(mirror.Kill)
	u.Eventually(mirror.Log).Should(ContainSubstring("Mirrored"))

	u.namespace(u.source, u.ns+"-new", "")
	u.apply(u.source.Users[fleet.Alice],
		"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, namespace: $ns-new, labels: {test: $ns}}")
	u.awaitFile("$ns-new/configmaps/a.yaml", "name: a")
	// A snapshot names no field manager.
	u.Expect(u.git("log", "-1", "--format=%B", "main")).To(ContainSubstring("Field-Manager: kubectl"))
}
