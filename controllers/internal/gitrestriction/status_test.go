package gitrestriction

import (
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
)

func TestARestrictionsStatus(t *testing.T) {
	namespaces := []metav1.PartialObjectMetadata{
		{ObjectMeta: metav1.ObjectMeta{Name: "pay", Labels: map[string]string{"tenant": "a"}}},
		{ObjectMeta: metav1.ObjectMeta{Name: "platform"}},
	}
	refused := []refusedObject{
		{"GitTarget", client.ObjectKey{Namespace: "pay", Name: "east"}, "teams"},
		{"GitTarget", client.ObjectKey{Namespace: "pay", Name: "west"}, "other"},
		{"GitProvider", client.ObjectKey{Namespace: "pay", Name: "git"}, "teams"},
	}
	for spec, want := range map[string]struct {
		namespaces int32
		reason     string
	}{
		"namespaces: {selector: {matchLabels: {tenant: a}}}":         {1, "Succeeded"},
		"namespaces: {selector: {}}":                                 {2, "Succeeded"},
		"namespaces: {names: [web]}":                                 {0, "NoMatchingNamespaces"},
		"namespaces: {selector: {matchLabels: {'a b': c}}}":          {2, "InvalidConfig"},
		"namespaces: {names: [web]}, allowedRepositories: ['a@h/*']": {0, "InvalidConfig"},
		"namespaces: {names: [pay]}, allowedBranches: ['[']":         {1, "InvalidConfig"},
		"namespaces: {names: [pay]}, allowedPaths: ['{team}']":       {1, "InvalidConfig"},
	} {
		g := NewWithT(t)
		obj := &fleetapi.GitRestriction{Status: fleetapi.GitRestrictionStatus{Namespaces: 9, Refused: 9}}
		obj.Name = "teams"
		g.Expect(yaml.UnmarshalStrict([]byte("{"+spec+"}"), &obj.Spec)).To(Succeed())
		g.Expect(newReport(obj, namespaces, refused).Ready().Reason).To(Equal(want.reason), spec)
		g.Expect(obj.Status).To(Equal(fleetapi.GitRestrictionStatus{
			Namespaces:    want.namespaces,
			Refused:       2,
			RefusedSample: []string{"GitProvider pay/git", "GitTarget pay/east"},
		}), spec)
	}
}
