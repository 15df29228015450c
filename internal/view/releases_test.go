package view_test

import (
	"encoding/json"
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	ht "github.com/backflow-hub/backflow/internal/historytest"
	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/view/viewtest"
)

// releaseLines has each cell's chart version, and a ! after an odd one.
func releaseLines(images view.Images) (lines []string) {
	for _, row := range images.Releases {
		line := row.Namespace + "/" + row.Name
		for _, cell := range row.Cells {
			line += " " + cell.Cluster + "=" + cell.ChartVersion() + map[bool]string{true: "!"}[cell.Odd]
		}
		lines = append(lines, line)
	}
	return lines
}

func TestTheHelmReleasesOfAFleet(t *testing.T) {
	t.Parallel()
	fleet := ht.NewHelmFleet(t)
	hub := viewtest.Hub(t, fleet.Repo, "east", "west", "north")
	for name, access := range map[string]view.Access{"local": viewtest.Local(t, fleet.Repo), "hub": hub} {
		t.Run(name, func(t *testing.T) {
			checkChartVersions(newReader(t, access), fleet)
			checkPagesOfReleases(newReader(t, access))
			checkReleasesInTheTimeline(newReader(t, access), fleet)
			checkComparedReleases(newReader(t, access))
		})
	}
	t.Run("a team", func(t *testing.T) {
		r := newReader(t, viewtest.Only(hub, "north", "shop"))
		r.Expect(releaseLines(r.images(""))).To(Equal([]string{"shop/api north=api-1.2.0"}))
		r.Expect(r.images("").TotalReleases).To(Equal(1))
		// The commit also wrote a record, which is no reason to hide its message.
		r.Expect(r.change(r.images("").Releases[0].Cells[0].Changed.Link).Message).To(HavePrefix("north: "))
	})
}

func checkChartVersions(r reader, fleet ht.Fleet) {
	all := []string{"pay/cache north=valkey-7.0.0", "shop/api east=api-1.3.0! north=api-1.2.0 west=api-1.2.0"}
	images := r.images("")
	r.Expect(releaseLines(images)).To(Equal(all))
	r.Expect(images).To(And(HaveField("TotalReleases", 2), HaveField("DifferingReleases", 1), HaveField("Total", 1)))
	r.Expect(images.Notes).To(BeEmpty())
	r.Expect(images.Releases[0].Cells[0].Status).To(Equal("failed"))
	r.Expect(images.Releases[1].Usual).To(Equal("api-1.2.0"))
	east := images.Releases[1].Cells[0]
	r.Expect(east.Release).
		To(Equal(view.Release{Chart: "api", Version: "1.3.0", AppVersion: "2.1", Revision: 3, Status: "deployed"}))
	// East's last upgrade changed only a value.
	r.Expect(east.Changed.Commit).To(Equal(fleet.Commits[3]))
	r.Expect(r.object(east.Link).Latest.Commit).To(Equal(fleet.Commits[4]))

	for query, want := range map[string][]string{
		"q=VALKEY": all[:1], "q=1.3.0": all[1:], "namespace=pay": all[:1], "differing=true": all[1:],
		"kind=helmrelease": all, "kind=helmreleases.backflow.dev": all, "kind=deploy": nil,
		"cluster=north,west&differing=true": nil,
	} {
		r.Expect(releaseLines(r.images(query))).To(Equal(want), query)
	}
	r.Expect(r.images("kind=helmrelease").Items).To(BeEmpty())
}

func checkPagesOfReleases(r reader) {
	first := r.images("limit=1")
	r.Expect(first.Items).To(HaveLen(1))
	r.Expect(first.Releases).To(ConsistOf(HaveField("Name", "cache")))
	second := r.images("limit=1&cursor=" + first.Next)
	r.Expect(second).To(And(HaveField("Items", BeEmpty()), HaveField("Releases", ConsistOf(HaveField("Name", "api")))))
	r.Expect(second).To(And(HaveField("Next", ""), HaveField("Total", 1), HaveField("TotalReleases", 2)))
	for _, cursor := range []string{".", ".x", "x.", first.Next + ".x"} {
		_, err := ask(r, "cursor="+cursor, view.ParseImagesQuery, view.ReadImages)
		r.Expect(err).To(MatchError(ContainSubstring("not from an earlier answer")), cursor)
	}
}

func checkReleasesInTheTimeline(r reader, fleet ht.Fleet) {
	timeline := r.timeline("")
	r.Expect(timeline.Items).To(And(HaveLen(12), HaveEach(HaveField("Kind", BeElementOf("HelmRelease", "Deployment")))))
	r.Expect(r.timeline("commit=" + fleet.Commits[5]).Items).To(BeEmpty())
	upgrade := r.timeline("kind=helmrelease&author=bob").Items
	r.Expect(upgrade).To(HaveExactElements(
		HaveField("Summary", And(ContainSubstring("1.2.0 → 1.3.0"), ContainSubstring("db.token")))))
	r.Expect(briefly(r.timeline("q=db.token").Items...)).To(ContainElement("east bob changed api"))

	change := r.change(upgrade[0].Links.Change)
	r.Expect(change.Diff.Unified).
		To(And(ContainSubstring(`+  version: "1.3.0"`), ContainSubstring(`+    token: "***"`)))
	shown, err := json.Marshal([]any{timeline, change, r.object("cluster=east&kind=HelmRelease&name=api")})
	r.Expect(err).NotTo(HaveOccurred())
	for _, hidden := range []string{ht.OldPassword, ht.NewPassword, "ENC["} {
		r.Expect(string(shown)).NotTo(ContainSubstring(hidden))
	}
}

func checkComparedReleases(r reader) {
	r.Expect(compared(r.comparison("cluster=west&against=east"))).To(HaveExactElements(
		"different Deployment shop/api image 2.0 → 2.1",
		And(HavePrefix("different HelmRelease shop/api "), ContainSubstring("1.2.0 → 1.3.0"))))
	outliers, err := ask(r, "namespace=shop", view.ParseOutliersQuery, view.ReadOutliers)
	r.Expect(err).NotTo(HaveOccurred())
	r.Expect(outliers.Counts).To(Equal(view.OutlierCounts{Odd: 2}))
}

func TestReleasesThatAreNotEncrypted(t *testing.T) {
	t.Parallel()
	release := func(name, spec, values string) ht.Object {
		return ht.NewObject("backflow.dev/v1alpha1", "HelmRelease", "shop", name, "spec: {"+spec+"}\n"+values)
	}
	api := func(revision int) ht.Object {
		return release("api", fmt.Sprint("chart: api, version: 1.0.0, status: deployed, revision: ", revision), "")
	}
	// A person wrote these values into Git.
	db := func(password string) ht.Object {
		return release("db", "chart: db, version: 2.0.0, status: deployed", "values: {password: "+password+"}\n")
	}
	flux := ht.NewObject("helm.toolkit.fluxcd.io/v2", "HelmRelease", "shop", "flux", "spec: {chart: {spec: {}}}\n")
	repo := ht.NewRepo(t)
	repo.CommitAll(
		ht.Mirror("east", "alice", api(1), db(ht.OldPassword), release("odd", "chart: [1]", ""), flux),
		ht.Mirror("west", "alice", api(9), db(ht.OldPassword)),
		ht.Mirror("west", "bob", db(ht.NewPassword)),
	)
	r := newReader(t, viewtest.Local(t, repo))

	images := r.images("")
	r.Expect(releaseLines(images)).
		To(Equal([]string{"shop/api east=api-1.0.0 west=api-1.0.0", "shop/db east=db-2.0.0 west=db-2.0.0"}))
	r.Expect(images.Notes).To(ConsistOf("Left out, because the chart cannot be read: HelmRelease shop/odd on east."))
	r.Expect(r.comparison("cluster=east&against=west&name=api").Counts).
		To(Equal(view.CompareCounts{Same: 1}), "each cluster counts its own revisions")

	timeline := r.timeline("")
	shown, err := json.Marshal([]any{
		timeline, r.change(timeline.Items[0].Links.Change), r.comparison("cluster=east&against=west"),
	})
	r.Expect(string(shown), err).NotTo(Or(ContainSubstring(ht.OldPassword), ContainSubstring(ht.NewPassword)))
	r.Expect(r.timeline("q=" + ht.NewPassword).Items).To(BeEmpty())
}
