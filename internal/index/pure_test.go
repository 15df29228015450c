package index

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/engine/manifest"
)

func TestDirectoryOf(t *testing.T) {
	id := manifest.ID{Group: "apps", Kind: "Deployment", Namespace: "shop", Name: "api"}
	for _, c := range []struct{ recorded, file, want string }{
		{"eu/1", "eu/1/apps/api.yaml", "eu/1"},
		{"elsewhere", "eu/1/apps/api.yaml", "eu/1/apps"},
		{"", "eu/1/shop/apps/deployments/api.yaml", "eu/1"},
		{"", "shop/apps/deployments/api.yaml", "."},
		{"", "clusters/East/all/api.yaml", "clusters/East"},
		{"", "apps/shop/eu-1/api.yaml", "apps/shop/eu-1"},
		{"", "api.yaml", "."},
	} {
		NewWithT(t).Expect(directoryOf("east", c.recorded, c.file, id)).To(Equal(c.want), c.file)
	}
}

func TestClusterOf(t *testing.T) {
	directories := Directories{{Path: "a", Cluster: "new"}, {Path: "a", Cluster: "old"}, {Path: "a/b", Cluster: "b"}}
	for file, want := range map[string]string{"a/x.yaml": "new", "a/b/c/x.yaml": "b", "ab/x.yaml": "", "x.yaml": ""} {
		NewWithT(t).Expect(directories.ClusterOf(file)).To(Equal(want), file)
	}
}

func TestWhatACommitTouched(t *testing.T) {
	g := NewWithT(t)
	in := history.FolderReading{Locators: []history.Locator{{ID: manifest.ID{Namespace: "shop"}, Place: "a/x.yaml"}}}
	g.Expect(touchedDirectories([]string{"a/x.yaml"})).To(Equal([]string{"a"}))
	g.Expect(onlyNamespaces([]string{"a/x.yaml"}, in)).To(Equal([]string{"shop"}))
	g.Expect(touchedDirectories([]string{"a/x.yaml", "README.md"})).To(Equal([]string{".", "a"}))
	g.Expect(onlyNamespaces([]string{"a/x.yaml", "README.md"}, in)).To(BeEmpty())

	var many []string
	for i := range maxTouched + 1 {
		many = append(many, fmt.Sprintf("%d/%d/x.yaml", i%2, i))
	}
	g.Expect(touchedDirectories(many)).To(Equal([]string{"0", "1"}))
	g.Expect(onlyNamespaces(many, in)).To(BeEmpty())
}

func TestAMirrorsMessageIsSearchedWithoutItsObjects(t *testing.T) {
	const message = "east: shop/api image 1 → 2\n\nUPDATE apps/v1/deployments/shop/api\n\n" +
		"Change cause of Deployment shop/api: Fix carts\n\nCluster: east\nGit-Target: ops/live"
	changes := []history.Locator{{ID: manifest.ID{Namespace: "shop", Name: "api"}}}
	NewWithT(t).Expect(searchedPart(message, true, changes)).
		To(Equal("east: image 1 → 2 change cause of deployment fix carts ops/live"))
}

func TestEntriesSurvivePackingAndStaySorted(t *testing.T) {
	g := NewWithT(t)
	random := rand.New(rand.NewPCG(1, 2))
	var sorted, want []entry
	for range 50 {
		var added []entry
		for range 1 + random.IntN(4) {
			added = append(added, entry{random.Int64N(20) - 10, -random.Int32(), -1, 2, 3, 4, random.Uint32()})
		}
		unpacked, err := unpack(nil, pack(added))
		g.Expect(err).NotTo(HaveOccurred())
		sorted, want = mergeEntries(sorted, unpacked), append(want, added...)
	}
	slices.SortFunc(want, newestFirst)
	g.Expect(sorted).To(Equal(want))

	packed := pack(want)
	packed[9]++
	for _, damaged := range [][]byte{nil, packed[:3], packed[1:], packed} {
		g.Expect(unpack(nil, damaged)).Error().To(MatchError(errDamaged))
	}
}
