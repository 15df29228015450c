package folder

import (
	"path"
	"testing"

	"github.com/backflow-hub/backflow/engine/catalog"
)

func TestPlacement(t *testing.T) {
	const builtIn, kustomization = "shop/configmaps/new.yaml", "resources: []\n"
	a, b, other := byHand(configMaps, "a"), byHand(configMaps, "b"), byHand(deployments, "new")
	secretBundle := byHand(secrets, "a") + "---\n" + byHand(secrets, "b")
	both := Layout{ByType: map[string]string{"v1/configmaps": "typed/{name}.yaml"}, Default: "default/{name}.yaml"}
	for name, c := range map[string]struct {
		layout Layout
		files  contents
		typ    *catalog.Type
		// want is a pattern, in which ~* stands for a hash.
		want string
	}{
		"where it already is":          {both, contents{"odd/place.yml": byHand(configMaps, "new")}, configMaps, "odd/place.yml"},
		"byType first":                 {both, contents{"a.yaml": a}, configMaps, "typed/new.yaml"},
		"then default":                 {both, contents{"a.yaml": byHand(deployments, "a")}, deployments, "default/new.yaml"},
		"a template that bundles":      {Layout{Default: "{namespace}.yaml"}, contents{"shop.yaml": other}, configMaps, "shop.yaml"},
		"siblings in a bundle":         {Layout{}, contents{"all.yaml": a + "---\n" + other, "kustomization.yaml": kustomization}, configMaps, "all.yaml"},
		"siblings in a folder":         {Layout{}, contents{"cm/a.yaml": a, "cm/b.yaml": b, "kustomization.yaml": kustomization}, configMaps, "cm/new.yaml"},
		"siblings at the top":          {Layout{}, contents{"a.yaml": a}, configMaps, "new.yaml"},
		"siblings that disagree":       {Layout{}, contents{"x/a.yaml": a, "y/b.yaml": b}, configMaps, builtIn},
		"a sibling with another name":  {Layout{}, contents{"cm/settings.yaml": a}, configMaps, builtIn},
		"the siblings' path is taken":  {Layout{}, contents{"cm/a.yaml": a, "cm/new.yaml": other}, configMaps, builtIn},
		"the only kustomization":       {Layout{}, contents{"app/kustomization.yaml": kustomization}, configMaps, "app/new.yaml"},
		"beside a namesake":            {Layout{}, contents{"kustomization.yaml": kustomization, "new.yaml": other}, configMaps, "new-configmap.yaml"},
		"two kustomizations":           {Layout{}, contents{"x/kustomization.yaml": kustomization, "y/kustomization.yaml": kustomization}, configMaps, builtIn},
		"built in, cluster-scoped":     {Layout{}, nil, roles, "_cluster/rbac.authorization.k8s.io/clusterroles/new.yaml"},
		"someone else's file":          {Layout{}, contents{builtIn: "not: ours\n"}, configMaps, "shop/configmaps/new~*.yaml"},
		"someone else's bundle":        {Layout{Default: "values.yaml"}, contents{"values.yaml": "not: ours\n"}, configMaps, "values~*.yaml"},
		"a full identity never shares": {Layout{Default: string(builtInTemplate)}, contents{builtIn: other}, configMaps, "shop/configmaps/new~*.yaml"},

		"a Secret passes a bundling template": {Layout{Default: "all.yaml"}, nil, secrets, "shop/secrets/new.sops.yaml"},
		"a Secret passes bundled siblings":    {Layout{}, contents{"all.yaml": secretBundle}, secrets, "shop/secrets/new.sops.yaml"},
		"a Secret joins no namesake":          {Layout{Default: "{namespace}/{name}.yaml"}, contents{"shop/new.yaml": other}, secrets, "shop/new~*.yaml"},
	} {
		t.Run(name, func(t *testing.T) {
			got := put(t, open(t, c.layout, c.files), live(c.typ, "new"))
			if ok, _ := path.Match(c.want, got); !ok {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestNothingJoinsAnEncryptedFile(t *testing.T) {
	f := open(t, Layout{Default: "{namespace}/{name}.yaml"}, nil)
	if secret := put(t, f, live(secrets, "a")); put(t, f, live(configMaps, "a")) == secret {
		t.Errorf("both are in %s", secret)
	}
}

func TestABlockedPathIsAnErrorThatChangesNothing(t *testing.T) {
	for name, content := range (contents{"shop": "a file where a folder belongs", "shop/configmaps/new.yaml": "broken: ["}) {
		f := open(t, Layout{}, contents{name: content})
		err := f.Apply([]Change{{Object: live(configMaps, "new")}})[0].Err
		if got := read(t, f); err == nil || len(got) != 1 || got[name] != content {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}
