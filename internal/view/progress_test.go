package view

import (
	"errors"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/index"
)

func TestAWarningTellsOnlyWhatItsReaderMaySee(t *testing.T) {
	g := NewWithT(t)
	failed := index.Status{Err: errors.New("pay/a.yaml is gone"), Unread: 2, Problems: []string{"pay/b.yaml is odd"}}
	warnings := func(access Access, source Source) []string {
		access.Sources = []Source{source}
		return access.newProgress([]index.Status{failed}).Warnings
	}
	g.Expect(warnings(Access{Local: true}, Source{All: true})).To(
		HaveExactElements(ContainSubstring("pay/a.yaml is gone"), ContainSubstring("pay/b.yaml is odd")))
	g.Expect(warnings(Access{}, Source{All: true})).To(
		HaveExactElements(Not(ContainSubstring("pay")), And(HavePrefix("2 commit(s)"), Not(ContainSubstring("pay")))))
	g.Expect(warnings(Access{}, Source{Namespaces: []string{"shop"}})).To(
		HaveExactElements(Not(ContainSubstring("pay"))))
}

func TestClustersShareAWarning(t *testing.T) {
	access := Access{Notices: []string{"A notice."}}
	for _, cluster := range []string{"a", "a", "b", "c", "d"} {
		access.Sources = append(access.Sources, Source{Cluster: cluster, Problem: "The host is down."})
	}
	NewWithT(t).Expect(access.newProgress([]index.Status{4: {Filling: true}})).To(Equal(Progress{
		Filling: true, Warnings: []string{"A notice.", "a, b, c (and 1 more): The host is down."},
	}))
}

func TestTheKeyOfAnAccessFollowsWhatItShows(t *testing.T) {
	g := NewWithT(t)
	key := func(sources ...Source) string { return Access{Sources: sources}.Key() }
	east, shop := Source{Cluster: "east", All: true}, Source{Cluster: "west", Namespaces: []string{"shop"}}
	g.Expect(key(east, shop)).To(Equal(key(shop, east)))
	g.Expect(key(east, shop)).NotTo(Equal(key(east)))
	g.Expect(key(shop)).NotTo(Equal(key(Source{Cluster: "west", Namespaces: []string{"pay"}})))
}
