package folder

import (
	"maps"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/helm"
	"github.com/backflow-hub/backflow/internal/helm/helmtest"
)

func TestAReleaseIsSealedAndNoKustomizationListsIt(t *testing.T) {
	g := NewWithT(t)
	const kustomization = "namespace: shop\nresources: []\n"
	f := openWithTestKey(t, contents{"kustomization.yaml": kustomization}, "key")
	f.Sensitive = catalog.Sensitive()
	release := helmtest.Release{Values: manifest.Map{
		"name": "a", "metadata": manifest.Map{"name": "b"}, "sops": manifest.Map{"mac": "c"}, "spec": 1,
		"<<": "d", "null": nil, "empty": "", "none": manifest.Map{}, "list": []any{nil, 0.5, []any{true}},
	}}.Object(t)
	mustApply(t, f, Change{Object: release})
	expectDecrypted(t, f, release)

	mustApply(t, f, Change{Object: release.Derived.Record})
	files := filesOf(t, f)
	g.Expect(slices.Collect(maps.Keys(files))).To(ConsistOf("kustomization.yaml",
		"shop/backflow.dev/helmreleases/api.sops.yaml", "shop/backflow.dev/helmreleaserecords/api.sops.yaml"))
	g.Expect(files["kustomization.yaml"]).To(Equal(kustomization))
	g.Expect(files["shop/backflow.dev/helmreleases/api.sops.yaml"]).
		To(And(ContainSubstring("chart: api\n"), ContainSubstring("  name: ENC["), ContainSubstring("  spec: ENC[")))
	documents, unused, _ := f.ReadableDocuments()
	g.Expect(documents).To(HaveLen(2))
	g.Expect(unused).To(BeEmpty())
	g.Expect(f.SearchLeftOut().Objects).To(BeEmpty())
}

func TestAReleaseWithoutValuesNeverReplacesOneWithThem(t *testing.T) {
	g := NewWithT(t)
	f := openWithTestKey(t, contents{}, "key")
	f.Sensitive = catalog.Sensitive()
	mustApply(t, f, Change{Object: helmtest.Release{}.Object(t)})
	before := filesOf(t, f)

	// The folder's record would be left at the older revision.
	f.Sealer = nil
	upgraded := helmtest.Release{Spec: helm.Spec{Revision: 2}}.Object(t)
	g.Expect(applyObject(f, upgraded.Derived.WithoutValues).Err).To(MatchError(ContainSubstring("holds this kind")))
	g.Expect(filesOf(t, f)).To(Equal(before))
}
