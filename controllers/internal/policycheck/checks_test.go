package policycheck

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/internal/credentials"
)

func TestWhichPoliciesAReferenceNames(t *testing.T) {
	configMaps := map[string]credentials.Values{"two": {"b": []byte("B"), "a": []byte("A")}, "empty": {}}
	type refs = []fleetapi.PolicyReference
	for name, c := range map[string]struct {
		refs           refs
		texts, problem string
	}{
		"all keys":            {refs{{Name: "two"}}, "AB", ""},
		"one key":             {refs{{Name: "two", Key: "b"}}, "B", ""},
		"a key twice":         {refs{{Name: "two", Key: "b"}, {Name: "two"}}, "BA", ""},
		"a missing key":       {refs{{Name: "two", Key: "c"}}, "", "has no key c"},
		"no data":             {refs{{Name: "empty"}}, "", "has no data"},
		"a missing ConfigMap": {refs{{Name: "gone"}, {Name: "two"}}, "AB", "gone does not exist"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			var entries []fleetapi.Check
			for _, ref := range c.refs {
				entries = append(entries, fleetapi.Check{PolicyRef: &ref})
			}
			spec, texts := decideChecks(entries, configMaps)["policyRef"], ""
			for _, file := range spec.options.Policies {
				texts += file.Text
			}
			g.Expect(texts).To(Equal(c.texts))
			g.Expect(spec.problem.Message).To(ContainSubstring(c.problem))
			g.Expect(spec.problem.Message == "").To(Equal(c.problem == ""))
		})
	}
}

func TestWhenAnExceptionExpires(t *testing.T) {
	g := NewWithT(t)
	all, err := parseExceptions([]fleetapi.PolicyException{
		{Name: "a", Reason: "b", Expires: "2027-03-01"}, {Name: "a", Reason: "b", Expires: "2027-03-01T12:00:00+02:00"},
	})
	g.Expect(err).NotTo(HaveOccurred())
	midnight := time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)
	g.Expect(countExpired(all, midnight.Add(-time.Second))).To(BeZero())
	g.Expect(countExpired(all, midnight)).To(BeEquivalentTo(1))
	g.Expect(all.NextExpiry(midnight)).To(BeTemporally("==", midnight.Add(10*time.Hour)))

	g.Expect(parseExceptions([]fleetapi.PolicyException{{Name: "a", Reason: "b", Expires: "2027-02-30"}})).Error().
		To(MatchError(ContainSubstring("spec.exceptions[0].expires")))
}
