package view_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	ht "github.com/backflow-hub/backflow/internal/historytest"
	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/view/viewtest"
)

func (r reader) tryOutliers(query string) (view.Outliers, error) {
	return ask(r, query, view.ParseOutliersQuery, view.ReadOutliers)
}

func (r reader) outliers(query string) view.Outliers {
	r.t.Helper()
	outliers, err := r.tryOutliers(query)
	r.Expect(err).NotTo(HaveOccurred(), query)
	return outliers
}

// variantLines has a * after a majority, and a - before clusters that lack an object.
func variantLines(outliers view.Outliers) (lines []string) {
	for _, item := range outliers.Items {
		line := item.Name
		for i, variant := range item.Variants {
			line += " " + map[bool]string{true: "-"}[variant.Absent] + strings.Join(variant.Clusters, ",")
			if i == 0 && item.Majority {
				line += "*"
			}
		}
		lines = append(lines, line)
	}
	return lines
}

func checkOutliers(r reader) {
	all := []string{
		"reader -north,west* east",
		"ledger north,west* east",
		"api north,west* east",
		"flags east north -west",
		"db east -north west",
	}
	outliers := r.outliers("")
	r.Expect(variantLines(outliers)).To(Equal(all))
	r.Expect(outliers.Counts).To(Equal(view.OutlierCounts{Odd: 3, NoMajority: 2}))
	r.Expect(outliers.Clusters).To(Equal([]view.OutlierCluster{
		{Name: "east", Different: 2, Extra: 1}, {Name: "north"}, {Name: "west"},
	}))
	odd := outliers.Items[1].Variants[1]
	r.Expect(odd.Summary).To(Equal("image 2.2 → 2.1"))
	r.Expect(odd.Diff.Unified).To(HavePrefix("--- north/pay/Deployment/ledger\n+++ east/pay/Deployment/ledger\n"))

	r.Expect(variantLines(r.outliers("odd=EAST"))).To(Equal(all[:3]))
	r.Expect(r.outliers("odd=west").Items).To(BeEmpty())
	r.Expect(variantLines(r.outliers("limit=2&cursor=" + r.outliers("limit=2").Next))).To(Equal(all[2:4]))
	// Of two clusters, neither is the odd one.
	r.Expect(r.outliers("cluster=north,west").Counts).To(Equal(view.OutlierCounts{NoMajority: 2, Same: 2}))
	r.Expect(r.outliers("cluster=west").Notes).To(ConsistOf(ContainSubstring("only one cluster")))
	r.Expect(r.tryOutliers("cluster=east,south")).Error().To(MatchError(view.ErrNotFound))
	r.Expect(r.tryOutliers("cluster=north,west&odd=east")).Error().To(MatchError(view.ErrInvalid))
	if r.access.Local {
		r.Expect(r.tryOutliers("label=env=prod")).Error().To(MatchError(view.ErrInvalid))
		r.Expect(r.tryOutliers("clusterGroup=prod")).Error().To(MatchError(view.ErrInvalid))
	}
}

func checkGroups(r reader) {
	r.access.Sources = slices.Clone(r.access.Sources)
	r.access.Sources[0].Groups = []string{"edge"}
	r.access.Sources[1].Groups = []string{"edge"}
	for query, want := range map[string][]string{
		"label=env=prod":                   {"north", "west"},
		"clusterGroup=edge":                {"east", "west"},
		"clusterGroup=edge&label=env=prod": {"west"},
		"cluster=east&label=env=prod":      {},
	} {
		r.Expect(r.images(query).Clusters).To(Equal(want), query)
		r.Expect(r.outliers(query).Clusters).To(HaveLen(len(want)), query)
	}
	r.Expect(r.tryOutliers("clusterGroup=other")).Error().To(MatchError(view.ErrNotFound))
}

func TestAGroupWithManyVariants(t *testing.T) {
	t.Parallel()
	var commits []ht.Commit
	for i := range 11 {
		// Each cluster spells the usual form in its own way.
		usual := ht.ConfigMap("shop", "usual", "a")
		usual.YAML += fmt.Sprintf("# %d\n", i)
		if i == 10 {
			usual = ht.ConfigMap("shop", "usual", "b")
		}
		own := ht.ConfigMap("shop", "own", fmt.Sprint(i))
		commits = append(commits, ht.Mirror(fmt.Sprint("c", i), "alice", usual, own))
	}
	left := ht.ConfigMap("shop", "usual", "a")
	repo := ht.NewRepo(t)
	repo.CommitAll(append(commits, ht.Mirror("left", "alice", left), ht.Mirror("left", "alice", left.Deleted()))...)
	r := newReader(t, viewtest.Local(t, repo))

	outliers := r.outliers("")
	r.Expect(variantLines(outliers)).To(Equal([]string{
		"usual c0,c1,c2,c3,c4,c5,c6,c7,c8,c9* c10", "own c0 c1 c2 c3 c4",
	}))
	r.Expect(outliers.Items[1].OtherClusters).To(Equal([]string{"c5", "c6", "c7", "c8", "c9", "c10"}))
	r.Expect(outliers.Notes).To(ConsistOf("Left out, with no object that you can see: left."))
}
