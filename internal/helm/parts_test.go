package helm_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"helm.sh/helm/v4/pkg/chart/common"
	release "helm.sh/helm/v4/pkg/release/v1"

	"github.com/backflow-hub/backflow/internal/helm"
	"github.com/backflow-hub/backflow/internal/helm/helmtest"
)

func TestPartsOf(t *testing.T) {
	g := NewWithT(t)
	crd := func(name string) string {
		return "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: " + name + "}\n"
	}
	record := helmtest.Release{}.Record()
	record.Hooks = []*release.Hook{nil, {Kind: "Job", Name: "migrate"}}
	record.Chart.Files = []*common.File{
		nil,
		{Name: "crds/all.yaml", Data: []byte(crd("a") + "---\n" + crd("b"))},
		{Name: "crds/README.md", Data: []byte("{ not a manifest")},
		{Name: "files/other.yaml", Data: []byte(crd("c"))},
	}
	g.Expect(helm.PartsOf(record)).To(Equal(&helm.Parts{Hooks: []string{"Job/migrate"}, CRDs: []string{"a", "b"}}))

	record.Version, record.Manifest = 2, "# Source: store/charts/cache/templates/settings.yaml\n"
	g.Expect(helm.PartsOf(record)).To(Equal(&helm.Parts{Hooks: []string{"Job/migrate"}, Subcharts: true}))
	g.Expect(helm.PartsOf(nil).HasHook("Job", "migrate")).To(BeFalse())
}
