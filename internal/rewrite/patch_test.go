package rewrite

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/backflow-hub/backflow/engine/manifest"
)

const shop = `apiVersion: apps/v1
kind: Deployment
metadata: {name: api, namespace: shop, labels: {tier: web}}
spec:
  replicas: 3
  template:
    spec:
      containers:
      - {name: api, image: "api:1", env: [{name: A, value: "010"}, {name: B, value: "yes"}]}
      - {name: proxy, image: "proxy:1"}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: api-worker, namespace: shop, annotations: {owner: alice}}
spec: {replicas: 2}
---
apiVersion: example.com/v1
kind: Widget
metadata: {name: api, namespace: shop}
spec: {serial: 9007199254740993, day: "2026-01-31", parts: [{name: a}, {name: b}], text: "a\n b\n"}
`

const secret = "{apiVersion: v1, kind: Secret, metadata: {name: db, namespace: shop}, stringData: {password: hunter2}}"

func kustomize(g *WithT, patches string) (built []manifest.Map) {
	files := filesys.MakeFsInMemory()
	g.Expect(files.WriteFile("/a.yaml", []byte(shop))).To(Succeed())
	g.Expect(files.WriteFile("/kustomization.yaml", []byte("resources: [a.yaml]\npatches:\n"+patches))).To(Succeed())
	output, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(files, "/")
	g.Expect(err).NotTo(HaveOccurred())
	for _, res := range output.Resources() {
		data, err := res.MarshalJSON()
		g.Expect(err).NotTo(HaveOccurred())
		built = append(built, decode(g, string(data)))
	}
	return built
}

func patched(g *WithT, text string) (docs []manifest.Map) {
	f := load(g, shop)
	g.Expect(patchRules(g, text).Apply(f)).To(BeEmpty())
	for _, o := range f.Objects {
		docs = append(docs, contentOf(g, o))
	}
	return docs
}

func TestAPatchGivesWhatKustomizeBuilds(t *testing.T) {
	const api = "apiVersion: apps/v1, kind: Deployment, metadata: {name: api, namespace: shop}"
	for name, entries := range map[string]string{
		"merge by key": `- patch: '{` + api +
			`, spec: {template: {spec: {containers: [{name: proxy, image: "b:2"}]}}}}'`,
		"delete an item": `- patch: '{` + api +
			`, spec: {template: {spec: {containers: [{name: proxy, $patch: delete}]}}}}'`,
		"delete a field":   `- patch: '{` + api + `, spec: {replicas: null}}'`,
		"delete an object": `- patch: '{` + api + `, $patch: delete}'`,
		"a custom list": `- {target: {kind: Widget}, ` +
			`patch: '{kind: Widget, metadata: {name: any}, spec: {parts: [{name: c}]}}'}`,
		"a kind": `- {target: {kind: Deployment}, ` +
			`patch: '{kind: Any, metadata: {name: any}, spec: {replicas: 0}}'}`,
		"a name's pattern": `- {target: {name: api-.*}, ` +
			`patch: '[{"op": "replace", "path": "/spec/replicas", "value": 5}]'}`,
		"a whole name": `- {target: {name: api}, patch: '[{"op": "add", "path": "/spec/on", "value": "yes"}]'}`,
		"labels":       `- {target: {labelSelector: tier=web}, patch: '- {op: remove, path: /spec/replicas}'}`,
		"annotations":  `- {target: {annotationSelector: owner}, patch: '- {op: move, from: /spec, path: /b}'}`,
		"a new name":   `- {target: {kind: Widget}, patch: '- {op: replace, path: /metadata/name, value: b}'}`,
		"an option": `- {target: {kind: Widget}, options: {allowNameChange: true}, ` +
			`patch: '{kind: Widget, metadata: {name: b}}'}`,
		"one after another": `
- {target: {name: api-worker}, patch: '- {op: add, path: /metadata/labels, value: {a: b}}'}
- {target: {labelSelector: a=b}, patch: '- {op: replace, path: /spec/replicas, value: 7}'}`,
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			g.Expect(patched(g, entries)).To(ConsistOf(kustomize(g, entries)))
		})
	}
}

func TestEveryFormOfAFileGivesTheSame(t *testing.T) {
	const (
		bare  = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: api\nspec:\n  replicas: 5\n"
		entry = "target: {kind: Deployment, name: api}\npatch: |\n  - {op: replace, path: /spec/replicas, value: 5}\n"
	)
	list := "- " + strings.ReplaceAll(entry, "\n", "\n  ")
	g := NewWithT(t)
	want := kustomize(g, list)
	for _, text := range []string{
		bare, entry, list, "patches:\n" + list, "# A comment.\n---\n" + bare + "---\n",
		"apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\npatches:\n" + list,
		"\uFEFF" + strings.ReplaceAll(list, "\n", "\r\n"),
		"target: {name: api, group: apps}\npatch: {spec: {replicas: 5}}",
		`[{"target": {"name": "api", "group": "apps"}, ` +
			`"patch": [{"op": "add", "path": "/spec/replicas", "value": 5}]}]`,
	} {
		g.Expect(patched(g, text)).To(ConsistOf(want), text)
	}
}

func TestAMalformedFileIsRefusedWithoutItsValues(t *testing.T) {
	const remove = "patch: '- {op: remove, path: /a}'"
	for text, want := range map[string]string{
		"# Nothing.":                                          "p.yaml has no patch",
		"hunter2":                                             "neither an object nor a list",
		"a: b\n---\nc: [hunter2":                              "p.yaml:3:",
		"data: {a: hunter2}":                                  "p.yaml:1: a patch without a target needs an apiVersion",
		"- {op: add, path: /a, value: hunter2}":               "a JSON 6902 patch needs a target",
		"- {path: /etc/passwd}":                               "p.yaml:1, entry 1: path is not followed",
		"patches: [{path: 'https://a.test/b'}]":               "path is not followed",
		"patches: []\nresources: [a.yaml]":                    `only patches can be used, and not "resources"`,
		"target: {kind: A}":                                   "it has no patch",
		"target: {knd: A}\n" + remove:                         `unknown field "target.knd"`,
		"targets: {kind: A}\n" + remove:                       `unknown field "targets"`,
		"target: {name: [hunter2]}\n" + remove:                "target is a map of strings",
		"target: {name: '('}\n" + remove:                      "target: error parsing regexp",
		"target: {labelSelector: '='}\n" + remove:             "target.labelSelector",
		"target: {}\npatch: '- {op: hunter2, path: /a}'":      "operation 1 needs an op",
		"target: {}\npatch: '- {op: add, path: a, value: b}'": "needs a path",
		"target: {}\npatch: '- {op: add, path: /a}'":          "needs a value",
		"target: {}\npatch: \"a: b\\n---\\nc: d\"":            "must be one document",
		strings.Repeat("#", MaxPatchSize+1):                   "larger than 1 MiB",
	} {
		NewWithT(t).Expect(ParsePatches("p.yaml", text)).Error().
			To(MatchError(And(ContainSubstring(want), Not(ContainSubstring("hunter2")))), "%.80s", text)
	}
}

func TestAPatchThatDoesNotFitNamesItsObjectAndNoValue(t *testing.T) {
	doubling := "- {op: add, path: /data/c, value: " + strings.Repeat("c", 500_000) + "}" +
		strings.Repeat("\n- {op: copy, from: /data, path: /data/a}\n- {op: copy, from: /data, path: /data/b}", 40)
	for patch, want := range map[string]string{
		"[{op: add, path: /a, value: b}, {op: test, path: /data/password, value: hunter2}]": "operation 2, test",
		"[{op: remove, path: /data/user}]":                                                  "has no such field",
		"[{op: remove, path: /metadata/name}]":                                              "without a name",
		"{data: [hunter2]}":                                                                 "the cause is left out",
		"{stringData: {password: 2}}":                                                       "put it in quotes",
		doubling:                                                                            "larger than 3 MiB",
	} {
		g := NewWithT(t)
		rules := Rules{Patches: []Patch{{Text: patch, Target: &Target{Kind: "Secret"}}}}
		g.Expect(rules.Apply(load(g, secret))).Error().To(MatchError(And(
			ContainSubstring(want), Not(ContainSubstring("hunter2")), Not(ContainSubstring("aHVudGVyMg")),
		)), "%.80s", patch)
	}
}
