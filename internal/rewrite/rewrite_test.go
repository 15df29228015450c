package rewrite

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/helm/helmtest"
)

func TestWhatMatchesNothingIsSaid(t *testing.T) {
	g := NewWithT(t)
	rules := patchRules(g, "{apiVersion: apps/v1, kind: Deployment, metadata: {name: a.pi}}\n---\n"+
		"{apiVersion: v1, kind: Widget, metadata: {name: api}}")
	rules.Map = mapRules(g, "registry:docker.io=a.test,host:a.test=b.test").Map
	pod := "---\n{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{image: '${IMAGE}'}]}}"
	g.Expect(rules.Apply(load(g, shop+pod))).To(Equal([]string{
		"The map host:a.test=b.test matches nothing",
		"No registry is mapped in Pod a, where the name of an image has a variable or is not valid",
		"The patch at p.yaml:1 matches nothing: it is for group apps, version v1, kind Deployment, name a.pi",
		"The patch at p.yaml:2 matches nothing: it is for version v1, kind Widget, name api",
	}))
}

func TestAPatchComesAfterTheMapAndBeforeAMove(t *testing.T) {
	g := NewWithT(t)
	rules := patchRules(g, "target: {namespace: shop, labelSelector: tier}\n"+
		"patch: {spec: {template: {spec: {containers: [{name: proxy, image: 'proxy:2'}]}}}}")
	rules.Map = mapRules(g, "registry:docker.io/library=a.test").Map
	f := load(g, shop)
	g.Expect(rules.Apply(f)).To(BeEmpty())
	g.Expect(f.MoveNamespaces(map[string]string{"shop": "copy"})).To(Succeed())

	api := f.Objects[0]
	g.Expect(manifest.Encode(contentOf(g, api))).
		To(And(ContainSubstring("image: a.test/api:1"), ContainSubstring("image: proxy:2")))
	g.Expect(manifest.Encode(api.BeforeRewrite())).
		To(And(ContainSubstring("image: api:1"), ContainSubstring("namespace: copy")))
	g.Expect(f.Objects[1].BeforeRewrite()).To(BeNil())
}

func TestAnObjectThatIsDeletedOrRenamedIsNeverExtra(t *testing.T) {
	g := NewWithT(t)
	f := load(g, shop)
	deleted, renamed := f.Objects[1].ID, f.Objects[2].ID
	g.Expect(patchRules(g, `
- {target: {name: api-worker}, patch: {$patch: delete}}
- {target: {kind: Widget}, patch: [{op: replace, path: /metadata/name, value: other}]}`).Apply(f)).To(BeEmpty())

	g.Expect(f.Objects).To(HaveExactElements(HaveField("ID.Name", "api"), HaveField("ID.Name", "other")))
	g.Expect([]bool{f.Excludes(f.Objects[0].ID), f.Excludes(deleted), f.Excludes(renamed)}).
		To(Equal([]bool{false, true, true}))
}

func TestAPatchMaySetASecretsStringData(t *testing.T) {
	g := NewWithT(t)
	f := load(g, secret)
	g.Expect(patchRules(g, "{target: {kind: Secret}, patch: {stringData: {user: a}}}").Apply(f)).To(BeEmpty())
	g.Expect(contentOf(g, f.Objects[0])).To(And(
		HaveKeyWithValue("data", manifest.Map{"password": "aHVudGVyMg==", "user": "YQ=="}), Not(HaveKey("stringData")),
	))
	g.Expect(f.Objects[0].Sensitive).To(BeTrue())
}

func TestWhatHelmStoresIsNotRewritten(t *testing.T) {
	g := NewWithT(t)
	rules := patchRules(g, "{target: {}, patch: {metadata: {labels: {a: b}}}}")
	release := helmtest.Release{Name: "api", Namespace: "shop"}
	for _, doc := range []manifest.Map{release.Document(t), release.RecordDocument(t), release.Secret(t)} {
		g.Expect(rewritten(g, rules, doc)).To(Equal(doc))
	}
}
