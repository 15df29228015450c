package catalog

import (
	"strings"
	"testing"
)

func TestOnlyItsGroupSelectsHelmRelease(t *testing.T) {
	flux := Type{"helm.toolkit.fluxcd.io", "v2", "helmreleases", "HelmRelease", true}
	type names = []string
	for _, c := range []struct {
		query Query
		want  Type
	}{
		{Query{Resources: names{" HelmReleases.Backflow.dev "}}, HelmRelease()},
		{Query{Resources: names{"helmreleases.backflow.dev"}, Groups: names{""}, Versions: names{"v1"}}, HelmRelease()},
		{Query{Resources: names{"helmreleases"}, Groups: names{"backflow.dev"}}, HelmRelease()},
		{Query{Resources: names{"helmreleases"}}, flux},
		{Query{Resources: names{"helmreleases"}, Groups: names{"*"}}, flux},
		{Query{Resources: names{"*"}, Groups: names{"*", "backflow.dev"}}, flux},
	} {
		c.query.Namespaced = true
		matches, problems := (&Registry{types: []Type{flux}}).Resolve(c.query)
		if len(matches) != 1 || matches[0].Type != c.want || len(problems) > 0 {
			t.Errorf("%+v selects %v, with the problems %q; want %v", c.query, matches, problems, c.want)
		}
		if got := c.query.Selects(HelmReleaseRecord()); got != (c.want == HelmRelease()) {
			t.Errorf("%+v: Selects is %t for the record", c.query, got)
		}
	}
}

func TestANearMissSaysHowToNameHelmReleases(t *testing.T) {
	for name, namespaced := range map[string]bool{
		"helmreleases": true, "HelmRelease": true, "helmreleaserecords.backflow.dev": true,
		"helmreleases.backflow.dev": false,
	} {
		matches, problems := new(Registry).Resolve(Query{Resources: []string{name}, Namespaced: namespaced})
		problem := strings.Join(problems, "")
		if len(matches) > 0 || !strings.Contains(problem, "helmreleases.backflow.dev") ||
			!strings.Contains(problem, " a WatchRule") {
			t.Errorf("%s selects %v, with the problem %q", name, matches, problem)
		}
	}
}

func TestABareNameMeansTheClustersOwnHelmRelease(t *testing.T) {
	ours := HelmRelease().GroupKind()
	flux := Resource{Type: Type{"helm.toolkit.fluxcd.io", "v2", "helmreleases", "HelmRelease", true}, Watchable: true}
	withoutFlux := new(Discovery)
	withFlux := withoutFlux.With(flux)
	if !withoutFlux.Refers("helmrelease", ours) || withFlux.Refers("helmrelease", ours) {
		t.Error("a bare name must mean the derived type only where the cluster has none of that name")
	}
	if !withFlux.Refers("helmreleases.backflow.dev", ours) {
		t.Error("the qualified name must always mean the derived type")
	}
}
