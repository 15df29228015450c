package live

import (
	"errors"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	release "helm.sh/helm/v4/pkg/release/v1"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/helm"
	"github.com/backflow-hub/backflow/internal/helm/helmtest"
)

func moveToCopy(mayOwn bool) adaptation {
	return adaptation{
		from: "shop", to: "copy",
		identify: Types{Discovery: (&catalog.Discovery{}).With()}.identify,
		mayOwn:   func(manifest.ID) bool { return mayOwn },
	}
}

func namesIn(g *WithT, text string) (names []string) {
	all, err := helm.Objects(text)
	g.Expect(err).NotTo(HaveOccurred())
	for _, obj := range all {
		id, _ := manifest.Identify(obj)
		names = append(names, id.String())
	}
	return names
}

func TestTheManifestOfACopy(t *testing.T) {
	g := NewWithT(t)
	const unstated = "# Source: a.yaml\nkind:   ConfigMap\napiVersion: v1\nmetadata: {name: unstated}\n"
	record := helmtest.Release{Manifest: "---\n" + unstated + "---\n# Source: b.yaml\n" + strings.Join([]string{
		object("v1", "ConfigMap", `"name": "stated", "namespace": "shop"`),
		`{apiVersion: v1, kind: List, items: [` + object("v1", "Secret", `"name": "item", "namespace": "shop"`) + `]}`,
		object("v1", "Namespace", `"name": "shop"`),
		object("v1", "ConfigMap", `"name": "elsewhere", "namespace": "monitoring"`),
		object("rbac.authorization.k8s.io/v1", "ClusterRole", `"name": "shared", "namespace": "shop"`),
	}, "\n---\n")}.Record()
	moved := []string{"ConfigMap unstated", "ConfigMap copy/stated", "Secret copy/item", "Namespace copy"}

	copied, notes, err := moveToCopy(false).apply(record)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(copied.Namespace).To(Equal("copy"))
	g.Expect(namesIn(g, copied.Manifest)).To(Equal(moved))
	g.Expect(copied.Manifest).To(And(ContainSubstring(unstated), ContainSubstring("# Source: b.yaml\n")))
	g.Expect(notes).To(ConsistOf(ContainSubstring("ConfigMap monitoring/elsewhere, ClusterRole shared")))
	g.Expect(record.Namespace).To(Equal("shop"), "the folder's record stays as it is")

	copied, notes, err = moveToCopy(true).apply(record)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(namesIn(g, copied.Manifest)).To(HaveLen(len(moved) + 2))
	g.Expect(notes).To(BeEmpty())
}

func TestTheHooksOfACopy(t *testing.T) {
	job := func(container string) string {
		return "{apiVersion: batch/v1, kind: Job, metadata: {name: a, namespace: shop}, " +
			"spec: {template: {spec: {containers: [{" + container + "}]}}}}"
	}
	for name, c := range map[string]struct {
		hook  string
		event release.HookEvent
		kept  bool
	}{
		"one that moves":               {job("image: shop, args: [--name=shop-db]"), release.HookPreDelete, true},
		"the namespace as an argument": {job("args: [delete, --namespace=shop]"), release.HookPreDelete, false},
		"the namespace in a host name": {job("env: [{name: A, value: db.shop.svc}]"), release.HookPostDelete, false},
		"only for an upgrade":          {job("command: [migrate, shop]"), release.HookPreUpgrade, true},
		"one in another namespace": {
			object("v1", "ConfigMap", `"name": "a", "namespace": "monitoring"`), release.HookPreDelete, false,
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			record := helmtest.Release{}.Record()
			events := []release.HookEvent{release.HookPreInstall, release.HookPreDelete}
			record.Hooks = []*release.Hook{
				{Manifest: object("v1", "ServiceAccount", `"name": "a", "namespace": "shop"`), Events: events},
				{Manifest: c.hook, Events: []release.HookEvent{c.event}},
			}
			copied, notes, err := moveToCopy(true).apply(record)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(namesIn(g, copied.Hooks[0].Manifest)).To(ConsistOf("ServiceAccount copy/a"))
			if c.kept {
				g.Expect(copied.Hooks[0].Events).To(Equal(events))
				g.Expect(copied.Hooks[1].Events).To(ConsistOf(c.event))
				g.Expect(notes).To(BeEmpty())
				return
			}
			g.Expect(copied.Hooks[0].Events).To(ConsistOf(release.HookPreInstall))
			g.Expect(copied.Hooks[1].Events).To(BeEmpty())
			g.Expect(notes).To(ConsistOf(ContainSubstring("no delete hooks")))
		})
	}
}

func TestARewriteOfARecord(t *testing.T) {
	g := NewWithT(t)
	record := helmtest.Release{Manifest: object("v1", "ConfigMap", `"name": "a"`)}.Record()
	a := moveToCopy(false)
	a.to = a.from

	a.rewrite = func(doc manifest.Map) (manifest.Map, error) {
		g.Expect(doc).To(HaveKeyWithValue("metadata", HaveKeyWithValue("namespace", "shop")))
		return doc, nil
	}
	g.Expect(a.apply(record)).To(BeIdenticalTo(record))

	a.rewrite = func(manifest.Map) (manifest.Map, error) { return nil, nil }
	g.Expect(a.apply(record)).To(HaveField("Manifest", ""))

	a.rewrite = func(manifest.Map) (manifest.Map, error) { return nil, errors.New("hunter2") }
	_, _, err := a.apply(record)
	g.Expect(err).To(MatchError("a patch does not fit the ConfigMap shop/a as its record renders it"))

	record.Manifest = "password: [hunter2"
	_, _, err = a.apply(record)
	g.Expect(err).To(MatchError("its record is damaged: its manifest is not YAML"))
}
