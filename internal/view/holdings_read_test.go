package view_test

import (
	"testing"

	. "github.com/onsi/gomega"

	ht "github.com/backflow-hub/backflow/internal/historytest"
	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/view/viewtest"
)

func TestAFleetThatWasWrittenByHand(t *testing.T) {
	t.Parallel()
	api := func(tag string) string { return ht.Deployment("shop", "api", "example.com/api:"+tag, 1).YAML }
	repo := ht.NewRepo(t)
	commits := repo.CommitAll(
		inGit("alice", ht.Files{
			"envs/east/shop/api.yaml": api("1"), "envs/west/shop/api.yaml": api("1"),
			"envs/north/kustomization.yaml": "resources: [../../base]\n",
			"base/kustomization.yaml":       "resources: [api.yaml]\n", "base/api.yaml": api("1"),
		}),
		inGit("bob", ht.Files{"envs/east/shop/api.yaml": api("2")}))
	r := newReader(t, viewtest.Local(t, repo))

	r.Expect(view.ReadChoices(t.Context(), r.access)).To(
		HaveField("Clusters", []string{"envs/east", "envs/north", "envs/west"}))
	images := r.images("")
	r.Expect(imageLines(images)).To(Equal([]string{"api/api envs/east=2! envs/north=1 envs/west=1"}))
	r.Expect(setBy(r, images.Items[0])).To(Equal([]string{commits[1], commits[0], commits[0]}))
	r.Expect(images.Notes).To(ContainElement(HavePrefix("No commit names a cluster")))
	r.Expect(r.outliers("").Counts).To(Equal(view.OutlierCounts{Odd: 1}))

	want := []string{"different Deployment shop/api image 2 → 1"}
	for _, query := range []string{
		"cluster=envs/east&against=envs/north", "cluster=./envs/east/shop/&against=base",
		"cluster=envs/east&againstAt=" + commits[0],
	} {
		comparison := r.comparison(query)
		r.Expect(compared(comparison)).To(Equal(want), query)
		r.Expect(r.object(comparison.Items[0].Here).Latest.Author).To(Equal("bob"), query)
	}
	r.Expect(imageLines(r.images("cluster=envs/west/shop,base"))).To(Equal([]string{"api/api base=1 envs/west/shop=1"}))
	for _, name := range []string{"envs/south", "../envs", "/envs", "base/api.yaml"} {
		r.Expect(r.tryComparison("cluster=base&against="+name)).Error().To(MatchError(view.ErrNotFound), name)
	}
}

func TestWhatAGrantTellsOfFoldersAndBrokenFiles(t *testing.T) {
	t.Parallel()
	own, guess := ht.ConfigMap("shop", "own", "a"), ht.ConfigMap("shop", "hunter2", "a")
	hidden := ht.ConfigMap("shop-admin", "hidden", "hunter2")
	// The right guess and the wrong one always get the same answer.
	for name, c := range map[string]struct {
		broken ht.Files
		want   string
	}{
		"a hidden document": {ht.Files{hidden.File("east"): hidden.YAML + "a: ["}, "only-here"},
		"a hidden document that mentions the namespace": {
			ht.Files{hidden.File("east"): hidden.YAML + "subject: {namespace: shop}\na: ["}, "not-compared",
		},
		"the reader's own document": {ht.Files{own.File("east"): own.YAML + "a: ["}, "not-compared"},
	} {
		t.Run(name, func(t *testing.T) {
			repo := ht.NewRepo(t)
			repo.CommitAll(ht.Mirror("west", "alice", own, guess), inGit("bob", c.broken))
			hub := viewtest.Hub(t, repo, "east", "west")
			access := viewtest.Only(hub, "east", "shop")
			access.Sources = append(access.Sources, viewtest.Only(hub, "west").Sources...)
			r := newReader(t, access)

			r.Expect(compared(r.comparison("cluster=west&against=east"))).To(
				Equal([]string{c.want + " ConfigMap shop/hunter2", c.want + " ConfigMap shop/own"}))
			r.Expect(r.tryComparison("cluster=west&against=clusters/east/shop-admin")).Error().
				To(MatchError(view.ErrNotFound))
		})
	}
}

func TestAPeerThatWentToAnotherTargetIsNotDeleted(t *testing.T) {
	t.Parallel()
	flags := ht.ConfigMap("shop", "flags", "on")
	repo := ht.NewRepo(t)
	repo.CommitAll(ht.Mirror("east", "alice", flags), ht.Mirror("old", "alice", flags),
		ht.Mirror("new", "alice", flags), ht.Mirror("old", "alice", flags.Deleted()))
	access := viewtest.Hub(t, repo, "east", "old", "new")
	access.Sources[1].Cluster, access.Sources[2].Cluster = "west", "west"
	r := newReader(t, access)
	r.Expect(peerStates(r.object("cluster=east&kind=cm&name=flags"))).To(Equal([]string{"west same"}))
}
