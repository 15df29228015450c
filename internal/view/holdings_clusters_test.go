package view

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/index"
	"github.com/backflow-hub/backflow/internal/inventory"
)

func TestAFileIsOfTheClusterThatTheIndexGivesIt(t *testing.T) {
	directories := index.Directories{
		{Path: ".", Cluster: "outer"},
		{Path: "fleet/a", Cluster: "renamed"},
		{Path: "fleet/a", Cluster: "earlier"},
		{Path: "fleet/a/in", Cluster: "inner"},
		{Path: "fleet/ab", Cluster: "inner"},
	}
	sources := []Source{{Folder: index.Folder{Path: "fleet"}, All: true}}
	clusters := clustersOf(sources, map[int]index.Directories{0: directories}, nil)
	for _, file := range []string{"fleet/x.yaml", "fleet/a/x.yaml", "fleet/a/in/x.yaml", "fleet/ab/x.yaml", "x.yaml"} {
		var owners []string
		for _, cluster := range clusters {
			for _, folder := range cluster.folders {
				if isWithin(file, folder.dir) && folder.has(file) {
					owners = append(owners, cluster.name)
				}
			}
		}
		if file == "x.yaml" {
			NewWithT(t).Expect(owners).To(BeEmpty(), "it is outside the source")
		} else {
			NewWithT(t).Expect(owners).To(ConsistOf(directories.ClusterOf(file)), file)
		}
	}
}

func TestWhatTwoTargetsShowOfOneCluster(t *testing.T) {
	g := NewWithT(t)
	item := func(kind, namespace, name string, text byte) inventory.Item {
		id := manifest.ID{Kind: kind, Namespace: namespace, Name: name}
		return inventory.Item{Object: &inventory.Object{ID: id, Digest: git.Hash{text}}}
	}
	equal, unequal, own := item("Pod", "shop", "a", 1), item("Pod", "shop", "b", 2), item("Pod", "web", "c", 3)
	hidden, namespace := item("Pod", "pay", "d", 4), item("Namespace", "", "shop", 5)
	h := newHolding("east")
	h.fill(Source{All: true}, clusterFolder{}, inventory.Folder{Items: []inventory.Item{equal, unequal, own}}, nil)
	h.fill(Source{Namespaces: []string{"shop", "empty"}}, clusterFolder{}, inventory.Folder{
		Items:      []inventory.Item{equal, item("Pod", "shop", "b", 6), hidden, namespace},
		Unreadable: []inventory.Unreadable{{Place: "pay/broken.yaml"}},
	}, nil)

	g.Expect(selectObjects([]*holding{h}, ObjectFilter{})).To(Equal([]manifest.ID{equal.ID, unequal.ID, own.ID}))
	g.Expect(h.namespaces).To(Equal(map[string]bool{"shop": true, "web": true, "empty": true}))
	g.Expect(h.covers(hidden.ID) || h.covers(namespace.ID)).To(BeFalse())
	g.Expect(h.doubt(equal.ID)).To(BeEmpty())
	g.Expect(h.doubt(unequal.ID)).To(HavePrefix("Several files"))
	g.Expect(unreadableNotes([]*holding{h})).To(BeEmpty())
}
