package policy

import (
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backflow-hub/backflow/engine/manifest"
)

func TestWhichNamesMayBeThePluralOfAKind(t *testing.T) {
	for pair, want := range map[string]bool{
		"Index indices": true, "Shelf shelves": true, "Person people": true, "Datum data": true, "Child children": true,
		"Schema schemata": true, "Analysis analyses": true, "Redis redis": true, "NetworkMap network-maps": true,
		"Issuer certificates": false, "ClusterIssuer issuers": false, "Certificate certificaterequests": false,
		"KafkaUser kafkas": false, "Kafka kafkausers": false, "TCPRoute tlsroutes": false, "Peer pods": false,
		"Task taskruns": false, "Application applicationsets": false, "ApplicationSet applications": false,
	} {
		kind, name, _ := strings.Cut(pair, " ")
		NewWithT(t).Expect(mayBePluralOf(name, schema.GroupKind{Group: "x.io", Kind: kind})).To(Equal(want), pair)
	}
}

const (
	anIndex  = `{apiVersion: x.io/v1, kind: Index, metadata: {name: a, namespace: shop}}`
	indexCRD = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: indices.x.io},
	  spec: {group: x.io, scope: Namespaced, names: {kind: Index, plural: indices}}}`
)

func TestAPolicyAndAnIrregularPlural(t *testing.T) {
	none, rule := folderOf(t), ruleFor("x.io", "v1", "indices", "*")
	forIndices := refusing(rule)
	// The other policy passes, so only its spelling matters.
	other := func(resource string) string {
		spec := validating("true") + ", matchConstraints: {" + ruleFor("x.io", "v1", resource, "*") + "}"
		return strings.Replace(policyWith(spec), "name: p", "name: other", 1)
	}
	runAdmissionCases(t, []admissionCase{
		{"with no CRD", forIndices, anIndex, none, "Unknown .*plural of Index is not known.*If it is indices: failed"},
		{"with its CRD", forIndices, anIndex, folderOf(t, indexCRD), "Fail"},
		{"with its CRD beside the policy", forIndices + "---\n" + indexCRD, anIndex, none, "Fail"},
		{"an object that passes either way", other("indices"), anIndex, none, ""},
		{"one that fails either way", policyWith(validating("false")) + other("indices"), anIndex, none, "Fail"},
		{"an exclusion", refusing("excludeR" + rule[1:]), anIndex, none, "Unknown .*If it is indexs"},
		{"another kind's plural", refusing(ruleFor("x.io", "v1", "shards", "*")), anIndex, none, ""},
		{"hyphens", refusing(ruleFor("x.io", "v1", "in-dexes", "*")), anIndex, none, "Fail"},
		{
			"another policy's misspelling", refusing(ruleFor("x.io", "v1", "indexes", "*")) + other("index"),
			anIndex, none, "Unknown",
		},
	})
}

func TestAPolicyThatMatchesNothingGetsANote(t *testing.T) {
	const nothing, noPlural = "The policy p judged nothing", "The policy p names lookups.x.io, which is"
	itsCRD := "---\n" + strings.ReplaceAll(indexCRD, "indices", "lookups")
	ids := []manifest.ID{objectOf(t, threeReplicas).ID, objectOf(t, anIndex).ID}
	for policy, want := range map[string]string{
		refusing(ruleFor("apps", "v1", "deployments", "UPDATE")):  "",
		refusing(ruleFor("*", "v1", "deployments/*", "*")):        "",
		refusing(ruleFor("x.io", "v1", "indices", "*")):           "",
		refusing(ruleFor("apps", "v1", "deployment", "*")):        nothing,
		refusing(ruleFor("", "v1", "deployments", "*")):           nothing,
		refusing(ruleFor("apps", "v1", "deployments", "DELETE")):  nothing,
		refusing(ruleFor("apps", "v1", "deployments/scale", "*")): nothing,
		refusing(ruleFor("x.io", "v1", "lookups", "*")):           noPlural,
		refusing(ruleFor("x.io", "v1", "lookups", "*")) + itsCRD:  "",
	} {
		notes := checksOf(t, Options{Policies: []File{{Text: policy}}}).UnmatchedNotes(slices.Values(ids))
		if want == "" {
			NewWithT(t).Expect(notes).To(BeEmpty(), policy)
		} else {
			NewWithT(t).Expect(notes).To(ConsistOf(HavePrefix(want)), policy)
		}
	}
}
