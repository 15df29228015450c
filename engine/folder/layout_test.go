package folder

import (
	"strings"
	"testing"

	"github.com/backflow-hub/backflow/engine/catalog"
)

func byType(key, path string) Layout { return Layout{ByType: map[string]string{key: path}} }

func TestVariables(t *testing.T) {
	const all template = "{scope}/{namespace}/{namespaceOrCluster}/{group}/{groupPath}/{version}/{apiVersion}/{kind}/{resource}/{name}{sensitiveSuffix}"
	const rbac = "rbac.authorization.k8s.io"
	for typ, want := range map[*catalog.Type]string{
		deployments: "namespaced/shop/shop/apps/apps/v1/apps/v1/Deployment/deployments/a.yaml",
		secrets:     "namespaced/shop/shop/v1/v1/Secret/secrets/a.sops.yaml",
		roles:       "cluster/_cluster/" + rbac + "/" + rbac + "/v1/" + rbac + "/v1/ClusterRole/clusterroles/a.yaml",
	} {
		if got := all.expand(live(typ, "a"), typ == secrets); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestLayoutValidation(t *testing.T) {
	const bundle = "several sensitive objects"
	for _, c := range []struct {
		layout    Layout
		encrypted bool
		want      string
	}{
		{Layout{}, true, ""},
		{Layout{Default: string(builtInTemplate)}, true, ""},
		{Layout{Default: "all.yml"}, false, ""},
		{Layout{Default: "all.yaml", ByType: map[string]string{"v1/secrets": "{namespace}/{name}.sops.yaml"}}, true, ""},
		{byType("apps/v1/deployments", "{namespace}.yaml"), true, ""},
		{Layout{Default: "{nope}.yaml"}, false, "default: {nope} is not a variable"},
		{Layout{Default: "{name.yaml"}, false, "brace"},
		{Layout{Default: "{name}.json"}, false, "must end in"},
		{Layout{Default: "{name}"}, false, "must end in"},
		{Layout{Default: "../{name}.yaml"}, false, `".."`},
		{Layout{Default: "/{name}.yaml"}, false, "relative"},
		{byType("v1/configmaps", ".git/{name}.yaml"), false, "byType[v1/configmaps]"},
		{byType("configmaps", "{name}.yaml"), false, "write the key"},
		{Layout{Default: "all.yaml"}, true, bundle},
		{Layout{Default: "{namespace}/{name}.yaml"}, true, bundle},
		{byType("v1/secrets", "{name}.sops.yaml"), true, bundle},
		{byType("x.io/v1/tokens", "tokens.yaml"), true, bundle},
	} {
		err := c.layout.Validate(catalog.Names{"secrets", "x.io/tokens"}, c.encrypted)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v, want %q", c.layout, err, c.want)
		}
	}
}

func TestVersionsShareAFileUnlessTheTemplateSeparatesThem(t *testing.T) {
	next := *deployments
	next.Version = "v2"
	for layout, want := range map[string]int{"": 1, "{namespace}/{name}.yaml": 1, "{version}/{name}.yaml": 2, "{apiVersion}/{name}.yaml": 2} {
		f := open(t, Layout{Default: layout}, nil)
		put(t, f, live(deployments, "a"))
		put(t, f, live(&next, "a"))
		if got := read(t, f); len(got) != want {
			t.Errorf("%q: got %q", layout, got)
		}
	}
}
