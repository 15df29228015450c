package standalone

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/seal"
)

func servedTypes() *catalog.Discovery {
	resource := func(group, plural, kind string, namespaced bool, shortNames ...string) catalog.Resource {
		t := catalog.Type{Group: group, Version: "v1", Resource: plural, Kind: kind, Namespaced: namespaced}
		return catalog.Resource{Type: t, ShortNames: shortNames, Watchable: true}
	}
	return new(catalog.Discovery).With(
		resource("", "secrets", "Secret", true),
		resource("apps", "deployments", "Deployment", true, "deploy"),
		resource("a.example.com", "widgets", "Widget", true, "wd"),
		resource("b.example.com", "widgets", "Widget", false))
}

func describeQueries(queries []catalog.Query) string {
	var described []string
	for _, q := range queries {
		text := strings.Join(append(q.Groups, q.Resources...), "/")
		if len(q.Exclude) > 0 {
			text += fmt.Sprint(" except ", q.Exclude)
		}
		if !q.Namespaced {
			text += " (cluster)"
		}
		described = append(described, text)
	}
	return strings.Join(described, ", ")
}

func TestSelectTypes(t *testing.T) {
	type names = []string
	for name, c := range map[string]struct {
		options Options
		queries string
		leftOut []string
	}{
		"everything": {
			queries: "*, * (cluster)",
			leftOut: names{"secrets"},
		},
		"everything, with a sealer": {
			options: Options{Sealer: &seal.Sealer{}},
			queries: "*, * (cluster)",
		},
		"short names": {
			options: Options{Resources: names{"deploy", " wd"}},
			queries: "apps/deployments, a.example.com/widgets",
		},
		"an ambiguous name means the preferred group": {
			options: Options{Resources: names{"widgets"}},
			queries: "a.example.com/widgets",
		},
		"an ambiguous sensitive name means every group": {
			options: Options{Sensitive: names{"widgets"}},
			queries: "*, * (cluster)",
			leftOut: names{"secrets", "widgets.a.example.com", "widgets.b.example.com"},
		},
		"named namespaces leave out cluster-scoped types": {
			options: Options{Namespaces: names{"shop"}, Sensitive: names{"widgets"}},
			queries: "*",
			leftOut: names{"secrets", "widgets.a.example.com"},
		},
		"Helm releases need no sealer": {
			options: Options{Resources: names{"deploy"}, HelmReleases: true},
			queries: "apps/deployments, backflow.dev/helmreleases",
		},
		"Helm releases by name, and by their flag too": {
			options: Options{Resources: names{" HelmReleases.backflow.dev"}, HelmReleases: true},
			queries: "backflow.dev/helmreleases",
		},
		"an excluded type does not count as left out": {
			options: Options{Namespaces: names{"shop"}, Exclude: names{"secrets"}},
			queries: "* except [/secrets]",
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			selection, err := selectTypes(servedTypes(), c.options)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(describeQueries(selection.queries)).To(Equal(c.queries))
			g.Expect(selection.leftOut).To(Equal(c.leftOut))
		})
	}
}

func TestSelectTypesFails(t *testing.T) {
	type names = []string
	for name, c := range map[string]struct {
		options Options
		want    string
	}{
		"a misspelt resource":       {Options{Resources: names{"deploy", "widgts"}}, `no type "widgts"`},
		"a misspelt sensitive type": {Options{Sensitive: names{"widgts"}}, `no type "widgts"`},
		"a misspelt exclusion":      {Options{Exclude: names{"widgts"}}, `no type "widgts"`},
		"Secrets without a sealer":  {Options{Resources: names{"secret"}}, "secrets are written encrypted"},
		"releases, and none":        {Options{HelmReleases: true, Exclude: names{"helmreleases"}}, "both asked for"},
		"nothing is left":           {Options{Resources: names{"wd"}, Exclude: names{"wd"}}, "leaves none"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := selectTypes(servedTypes(), c.options)
			NewWithT(t).Expect(err).To(MatchError(ContainSubstring(c.want)))
		})
	}
}

func TestAMetricsServerThatIsDownIsNotReported(t *testing.T) {
	down := errors.New("down")
	relevant := relevantFailures(map[schema.GroupVersion]error{
		{Group: "metrics.k8s.io", Version: "v1beta1"}:        down,
		{Group: "custom.metrics.k8s.io", Version: "v1beta2"}: down,
		{Group: "example.com", Version: "v1"}:                down,
	})
	NewWithT(t).Expect(relevant).To(Equal(map[string]error{"example.com/v1": down}))
}
