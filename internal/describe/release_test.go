package describe

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/manifest"
)

const (
	store12 = "chart: store, version: 1.2.0, appVersion: '2.0', revision: 1, status: deployed"
	store13 = "chart: store, version: 1.3.0, appVersion: '2.1', revision: 2, status: deployed"
)

var releaseID = manifest.ID{Group: "backflow.dev", Kind: "HelmRelease", Namespace: "shop", Name: "api"}

func releaseText(spec, values string) string {
	return "kind: HelmRelease\nspec: {" + spec + "}\nvalues: {" + values + "}\n"
}

func ciphertext(data string) string { return "'ENC[AES256_GCM,data:" + data + ",iv:x,tag:x,type:str]'" }

func TestTheDetailsOfARelease(t *testing.T) {
	with := func(old, next string) string { return strings.Replace(store12, old, next, 1) }
	a, b := ciphertext("a"), ciphertext("b")
	for _, c := range []struct{ spec, valuesBefore, valuesAfter, want string }{
		{store13, "", "", "chart 1.2.0 → 1.3.0"},
		{store13 + ", rollbackTo: 7", "", "", "chart 1.2.0 → 1.3.0, back to revision 7"},
		{with("store", "shop"), "", "", "chart store 1.2.0 → shop 1.2.0"},
		{with("'2.0'", "'2.1'"), "", "", "app version 2.0 → 2.1"},
		{with("deployed", "failed"), "", "", "status deployed → failed"},
		{with("revision: 1", "revision: 2"), "key: " + a, "key: " + b, "revision 1 → 2"},
		{store12, "key: " + a + ", list: [" + a + "]", "key: hunter2, list: [" + b + "]", ""},
		{store13, "", "db: {password: " + a + "}", "chart 1.2.0 → 1.3.0, value db.password added"},
		{store12, "a: 1, b: true", "", "values a, b removed"},
		{store12, "replicas: 1, env: [{name: A}]", "replicas: 2, env: [{name: B}]", "values env, replicas changed"},
		{store12, "", `"a\nb": x`, `value a\nb added`},
	} {
		update := Update{
			ID:        releaseID,
			Before:    decodeRelease(releaseText(store12, c.valuesBefore)),
			After:     decodeRelease(releaseText(c.spec, c.valuesAfter)),
			Sensitive: true,
		}
		NewWithT(t).Expect(update.Details(100)).To(Equal(c.want))
	}
}

func TestTheSubjectOfAHelmOperation(t *testing.T) {
	old, next := releaseText(store12, ""), releaseText(store13, "")
	failed := strings.Replace(next, "deployed", "failed", 1)
	record := Change{ID: releaseID, Before: "a", After: "b", Sensitive: true}
	record.ID.Kind = "HelmReleaseRecord"
	for _, c := range []struct {
		operation           Operation
		before, after, want string
	}{
		{Operation{Verb: "install"}, "", old, "install shop/api: chart store 1.2.0"},
		{Operation{Verb: "upgrade"}, old, next, "upgrade shop/api: chart 1.2.0 → 1.3.0"},
		{Operation{Verb: "upgrade", Failed: true}, old, failed, "upgrade shop/api failed: chart 1.2.0 → 1.3.0"},
		{Operation{Verb: "rollback"}, failed, old, "rollback shop/api: chart 1.3.0 → 1.2.0"},
		{Operation{Verb: "uninstall"}, old, "", "uninstall shop/api"},
		{Operation{Verb: "upgrade"}, old, "{", "upgrade shop/api"},
		{
			Operation{Verb: "upgrade"}, old, releaseText(store13, strings.Repeat("k", 60)+": x"),
			"upgrade shop/api: chart 1.2.0 → 1.3.0 and 1 more",
		},
		{Operation{}, old, next, "HelmRelease shop/api chart 1.2.0 → 1.3.0"},
		{Operation{}, "", next, "create HelmRelease shop/api"},
	} {
		c.operation.Namespace, c.operation.Name = "shop", "api"
		release := Change{ID: releaseID, Before: c.before, After: c.after, Sensitive: true}
		subject, _ := Commit{Cluster: "east", Changes: []Change{record, release}, Operation: c.operation}.Subject()
		NewWithT(t).Expect(subject).To(Equal("east: " + c.want))
	}
}

func TestALongReleaseNameMakesRoomForTheVersions(t *testing.T) {
	id := releaseID
	id.Name = strings.Repeat("n", 53)
	subject, _ := Commit{
		Cluster:   "east",
		Changes:   []Change{{ID: id, Before: releaseText(store12, ""), After: releaseText(store13, "")}},
		Operation: Operation{Verb: "upgrade", Namespace: id.Namespace, Name: id.Name},
	}.Subject()
	g := NewWithT(t)
	g.Expect(subject).To(MatchRegexp(`^east: upgrade shop/n+…n+: chart 1.2.0 → 1.3.0$`))
	g.Expect(width(subject)).To(Equal(SubjectColumns))
}
