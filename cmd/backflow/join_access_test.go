package main

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
)

const (
	payGrant      = "grants: [{namespaces: {names: [pay]}, sourceNamespaces: {names: [pay, pay-test]}}]"
	platformReads = "allowedNamespaces: {names: [platform]}, allowSourceNamespaceOverride: true"
)

func providerSpec(g Gomega, fields string) (spec api.ClusterProviderSpec) {
	g.Expect(yaml.UnmarshalStrict([]byte("{"+fields+"}"), &spec)).To(Succeed())
	return spec
}

// changeOf applies values of --allow-namespace, which are separated by spaces, to a spec.
func changeOf(g Gomega, before, values string) *accessChange {
	edits, err := parseNamespaceEdits(strings.Split(values, " "))
	g.Expect(err).NotTo(HaveOccurred())
	change := &accessChange{before: providerSpec(g, before), after: providerSpec(g, before), edits: edits}
	applyNamespaceEdits(&change.after, edits)
	return change
}

func TestAllowNamespaceEditsOnlyWhatItNames(t *testing.T) {
	const (
		toPay      = "pay has a grant for pay, pay-test."
		toWeb      = "web has a grant for web."
		ownName    = " may read the source namespace of the same name."
		sharedWith = "grants: [{namespaces: {names: [pay, web]}, sourceNamespaces: {names: [shared]}}]"
	)
	for _, c := range []struct {
		before, values string
		want           []string
	}{
		{"", "", nil},
		{"", "a,b c", []string{"a, b, c" + ownName}},
		{"allowedNamespaces: {names: [a, b]}", "b,c,a-", []string{"b, c" + ownName}},
		{"", "pay=pay,pay-test", []string{toPay}},
		{"", "pay=pay-test pay=pay,pay", []string{toPay}},
		{"", "pay=pay,pay-test,web=web", []string{toPay, toWeb}},
		{"allowedNamespaces: {names: [pay]}", "pay=pay,pay-test", []string{toPay}},
		{payGrant, "", []string{toPay}},
		{payGrant, "web=web", []string{toPay, toWeb}},
		{payGrant, "pay=pay", []string{"pay has a grant for pay."}},
		{payGrant, "pay-", nil},
		{payGrant, "pay-,pay", []string{"pay" + ownName}},
		{sharedWith, "pay=pay,pay-test", []string{"web has a grant for shared.", toPay}},
		{
			"grants: [{namespaces: {selector: {matchLabels: {a: b}}}, sourceNamespaces: {selector: {}}}]", "pay-",
			[]string{"each namespace with a=b has a grant for every namespace."},
		},
	} {
		g := NewWithT(t)
		got := describeAccess(changeOf(g, c.before, c.values).after)
		g.Expect(got).To(Equal(c.want), "%s, then %s", c.before, c.values)
	}
}

func TestAllowNamespaceRefuses(t *testing.T) {
	for _, value := range []string{"*", "a,,b", "Pay", "pay=", "=pay", "pay=*", "pay=a,", "pay=a-", "pay-=a", "a=b=c"} {
		_, err := parseNamespaceEdits([]string{value})
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring("exact name")), value)
	}
	_, err := parseNamespaceEdits([]string{"web,pay=pay"})
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring("of its own")))
}

func TestJoinWarnsOfWideAccess(t *testing.T) {
	const (
		selectsAll = "allowedNamespaces: {selector: {}}, allowSourceNamespaceOverride: true, "
		withGrant  = platformReads + ", " + payGrant
		byLabel    = "grants: [{namespaces: {selector: {matchLabels: {team: pay}}}, sourceNamespaces: {}}]"
	)
	for name, c := range map[string]struct {
		before, values        string
		override, addsSecrets bool
		warning, err          string
	}{
		"the first namespace":     {values: "platform", override: true, addsSecrets: true},
		"two at once":             {values: "a,b", override: true, warning: "a, b may mirror every namespace"},
		"a further one":           {before: platformReads, values: "pay", warning: "pay may mirror every namespace"},
		"the same one again":      {before: platformReads, values: "platform"},
		"a grant":                 {before: platformReads, values: "pay=pay"},
		"without the override":    {before: "allowedNamespaces: {names: [platform]}", values: "pay"},
		"the override comes last": {before: "allowedNamespaces: {names: [a, b]}", override: true, warning: "a, b may"},
		"one that is not named":   {before: "allowedNamespaces: {names: [a]}", values: "b=b", override: true, warning: "a may"},
		"under a selector":        {before: "allowedNamespaces: {selector: {}}", override: true, warning: "pay, web"},
		"Secrets come last":       {before: selectsAll, addsSecrets: true, warning: "pay, web may"},
		"a grant stays":           {before: withGrant, values: "pay", warning: "pay stays limited"},
		"a grant is lifted":       {before: withGrant, values: "pay-,pay", warning: "pay may mirror"},
		"a removal that fails":    {before: selectsAll, values: "pay-", warning: "a selector of the ClusterProvider"},
		"a removal that widens":   {before: selectsAll + payGrant, values: "pay-", err: "out of that selector"},
		"a selector adds":         {before: byLabel, values: "pay=pay", warning: "pay also reads"},
		"a malformed grant":       {before: "grants: [{namespaces: {names: ['*']}}]", err: "grants[0].namespaces"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			change := changeOf(g, c.before, c.values)
			change.after.AllowSourceNamespaceOverride = change.after.AllowSourceNamespaceOverride || c.override
			change.addsSecrets = c.addsSecrets
			change.labels = map[string]labels.Set{"pay": {"team": "pay"}, "web": nil}
			warnings, err := change.review()
			switch {
			case c.err != "":
				g.Expect(err).To(MatchError(ContainSubstring(c.err)))
			case c.warning != "":
				g.Expect(warnings, err).To(ConsistOf(HavePrefix(c.warning)))
			default:
				g.Expect(warnings, err).To(BeEmpty())
			}
		})
	}
}
