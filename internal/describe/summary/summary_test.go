package summary

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/engine/manifest"
)

func version(kind, name, body string) *history.Version {
	v := &history.Version{}
	v.ID, v.Text = manifest.ID{Version: "v1", Kind: kind, Name: name}, "kind: "+kind+"\n"+body
	return v
}

func changed(kind, before, after string) history.Change {
	return history.Change{
		Action: history.Changed, Before: version(kind, "api", before), After: version(kind, "api", after),
	}
}

func release(chartVersion string) *history.Version {
	v := version("HelmRelease", "api", "spec: {chart: store, version: "+chartVersion+"}")
	v.ID.Group = "backflow.dev"
	return v
}

func TestOf(t *testing.T) {
	const (
		old  = "spec: {replicas: 2, template: {spec: {containers: [{name: api, image: 'api:1.0'}]}}}"
		next = "spec: {replicas: 3, template: {spec: {containers: [{name: api, image: 'api:1.1'}]}}}"
	)
	long := strings.Repeat("k", 90)
	for _, c := range []struct {
		change history.Change
		want   string
	}{
		{changed("Deployment", old, next), "api: image 1.0 → 1.1, replicas 2 → 3"},
		{changed("ConfigMap", "data: {a: x}", "data: {a: z}"), "api: key a changed"},
		{changed("ConfigMap", "", "data: {a"+long+": x, b"+long+": x}"), "api: key a" + long + " added and 1 more"},
		{changed("Secret", old, next), "api: changed"},
		{changed("Vault", old, next), "api: changed"},
		{changed("Deployment", old, next+"\nsops: {mac: 'ENC[AES256_GCM,data:x]', version: 3.13.3}"), "api: changed"},
		{history.Change{Action: history.Created, After: version("Role", "a\nb", "")}, `a\nb: created`},
		{history.Change{Action: history.Deleted, Before: version("Role", "a", "")}, "a: deleted"},
		{history.Change{Action: history.Moved, After: version("Role", "a", "")}, "a: moved to another file"},
		{history.Change{Action: history.Created, After: release("1.2.0")}, "api: installed store 1.2.0"},
		{
			history.Change{Action: history.Created, After: release("1.2.0, status: failed")},
			"api: failed to install store 1.2.0",
		},
		{history.Change{Action: history.Deleted, Before: release("1.2.0")}, "api: uninstalled"},
		{
			history.Change{Action: history.Changed, Before: release("1.2.0"), After: release("1.3.0")},
			"api: chart 1.2.0 → 1.3.0",
		},
	} {
		NewWithT(t).Expect(Of(c.change, catalog.Names{"vaults"})).To(Equal(c.want))
	}
}
