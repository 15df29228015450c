package permission

import (
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
)

func TestGrantsOf(t *testing.T) {
	const (
		toPay      = "{namespaces: {names: [pay]}, sourceNamespaces: "
		labelled   = "{selector: {matchLabels: {team: pay}}}"
		malformed  = "{selector: {matchExpressions: [{key: a, operator: Near}]}}"
		payByName  = toPay + "{names: [books]}}"
		payByLabel = toPay + labelled + "}"
	)
	hub := Namespaces{"pay": {"team": "pay"}, "plain": nil}
	source := Namespaces{"ledger": {"team": "pay"}, "shop": nil}
	pay := func(sources ...string) []Grant { return []Grant{{Namespace: "pay", Sources: sources}} }
	for name, test := range map[string]struct {
		spec   string
		source Namespaces
		want   []Grant
	}{
		"no grant":               {"allowedNamespaces: {selector: {}}", source, nil},
		"a name needs no labels": {"grants: [" + payByName + "]", nil, pay("books")},
		"grants add up":          {"grants: [" + payByName + "," + payByLabel + "]", source, pay("books", "ledger")},
		"every namespace":        {"grants: [" + toPay + "{selector: {}}}]", source, pay("ledger", "shop")},
		"no namespace":           {"grants: [" + toPay + "{}}]", source, pay()},
		"unknown labels": {
			"grants: [" + payByName + "," + payByLabel + "]", nil,
			[]Grant{{Namespace: "pay", Sources: []string{"books"}, Incomplete: true}},
		},
		"by label": {"grants: [{namespaces: " + labelled + ", sourceNamespaces: {names: [a]}}]", nil, pay("a")},
		"a grantee that does not exist": {
			"grants: [{namespaces: {names: [gone]}, sourceNamespaces: {names: [a]}}]", nil, nil,
		},
		"malformed sources": {"grants: [" + payByName + "," + toPay + malformed + "}]", source, nil},
		"malformed grantees": {
			"grants: [" + payByName + ", {namespaces: " + malformed + ", sourceNamespaces: {}}]", source, nil,
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			var cluster api.ClusterProvider
			g.Expect(yaml.UnmarshalStrict([]byte("{"+test.spec+"}"), &cluster.Spec)).To(Succeed())
			g.Expect(GrantsOf(&cluster, hub, test.source)).To(Equal(test.want))
		})
	}
}
