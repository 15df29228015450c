package restriction

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
)

// withMatchers returns a restriction of each name, which requires signing.
func withMatchers(g Gomega, matchers map[string]string) (all []fleetapi.GitRestriction) {
	for name, matcher := range matchers {
		restriction := fleetapi.GitRestriction{Spec: fleetapi.GitRestrictionSpec{RequireSigning: true}}
		restriction.Name = name
		g.Expect(yaml.UnmarshalStrict([]byte(matcher), &restriction.Spec.Namespaces)).To(Succeed())
		all = append(all, restriction)
	}
	return all
}

func TestWhichRestrictionsApply(t *testing.T) {
	g := NewWithT(t)
	all := withMatchers(g, map[string]string{
		"named":      "names: [pay]",
		"nobody":     "{}",
		"tenants":    "selector: {matchLabels: {tenant: 'true'}}",
		"unlabelled": "selector: {matchExpressions: [{key: tenant, operator: DoesNotExist}]}",
	})
	namesFor := func(namespace string, namespaceLabels labels.Set) (names []string) {
		set, err := Select(all, namespace, namespaceLabels, false)
		g.Expect(err).NotTo(HaveOccurred())
		for _, restriction := range set.Restrictions {
			names = append(names, restriction.Name)
		}
		return names
	}
	g.Expect(namesFor("pay", labels.Set{"tenant": "true"})).To(Equal([]string{"named", "tenants"}))
	g.Expect(namesFor("web", nil)).To(Equal([]string{"unlabelled"}))
	g.Expect(namesFor("web", labels.Set{"tenant": "false"})).To(BeEmpty())

	g.Expect(Select(all, "web", nil, true)).Error().NotTo(HaveOccurred())
	_, err := Select(all, "web", labels.Set{"tenant": "false"}, true)
	g.Expect(err).To(MatchError(ContainSubstring("--require-git-restriction")))
	g.Expect(NameIn(err.Error())).To(BeEmpty())
}

func TestAMalformedMatcherLimitsAllAndAdmitsNone(t *testing.T) {
	g := NewWithT(t)
	all := withMatchers(g, map[string]string{"mistyped": "selector: {matchLabels: {'a b': c}}"})
	g.Expect(CheckSpec(all[0].Spec)).To(MatchError(HavePrefix("spec.namespaces: ")))

	set, err := Select(all, "pay", nil, false)
	g.Expect(err).NotTo(HaveOccurred())
	err = set.CheckProvider(api.GitProviderSpec{})
	g.Expect(err).To(MatchError(ContainSubstring("until its spec.namespaces is corrected")))
	g.Expect(NameIn("the provider is not ready: " + err.Error())).To(Equal("mistyped"))

	g.Expect(Select(all, "pay", nil, true)).Error().To(MatchError(ContainSubstring("--require-git-restriction")))
}
