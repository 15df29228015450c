package view

import (
	"encoding/json"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/historytest"
	"github.com/backflow-hub/backflow/internal/repository"
)

func TestTheLogOfHelmReleases(t *testing.T) {
	t.Parallel()
	fleet := historytest.NewHelmFleet(t)
	options, cacheDir := repository.Options{Repo: fleet.Dir}, t.TempDir()
	startLogRun(t, options, cacheDir).finish()
	r := startLogRun(t, options, cacheDir)
	defer r.finish()
	r.Expect(r.index.Wait()).To(Succeed())
	log := func(query LogQuery, usesIndex bool) (entries []LogEntry) {
		t.Helper()
		want, _ := r.search(nil, query)
		got, usedIndex := r.search(r.index, query)
		r.Expect(got).To(Equal(want))
		r.Expect(usedIndex).To(Equal(usesIndex))
		r.Expect(got).NotTo(Or(ContainSubstring(historytest.OldPassword), ContainSubstring(historytest.NewPassword)))
		r.Expect(json.Unmarshal([]byte(got), &[]any{&entries, &LogSummary{}})).To(Succeed())
		return entries
	}

	all := log(LogQuery{WithDiffs: true}, true)
	r.Expect(all).To(HaveLen(len(fleet.Commits)-1), "one commit changed only a record")
	r.Expect(all).To(HaveEach(HaveField("Changes", HaveEach(HaveField("Kind", Not(Equal("HelmReleaseRecord")))))))
	r.Expect(all[0].Changes).To(HaveExactElements(
		And(HaveField("Summary", HavePrefix("queue: uninstalled")), HaveField("Release.Version", "1.0.0"))))

	api := log(LogQuery{Scope: named("helmrelease", "api"), Cluster: "east"}, true)
	r.Expect(api).To(HaveExactElements(
		HaveField("Changes", ConsistOf(HaveField("Release.Revision", 3))),
		HaveField("Changes", ConsistOf(HaveField("Summary", ContainSubstring("1.2.0 → 1.3.0")))),
		HaveField("Changes", ConsistOf(HaveField("Release.ChartVersion()", "api-1.2.0"))),
	))

	records := log(LogQuery{Scope: named("helmreleaserecord", "api"), Cluster: "west"}, false)
	r.Expect(records).
		To(HaveExactElements(HaveField("Commit", fleet.Commits[5]), HaveField("Commit", fleet.Commits[1])))
}

func TestShowTakesABareHelmReleaseForFluxsIfThereIsOne(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	fleet := historytest.NewHelmFleet(t)
	flux := historytest.NewObject("helm.toolkit.fluxcd.io/v2", "HelmRelease", "shop", "api", "")
	fleet.Commit(historytest.Commit{Files: historytest.Files{"clusters/east/flux.yaml": flux.YAML}})
	repo, err := repository.Open(t.Context(), repository.Options{Repo: fleet.Dir, Path: historytest.Folder("east")})
	g.Expect(err).NotTo(HaveOccurred())
	for _, test := range []struct{ at, typeName, want string }{
		{"HEAD~1", "helmrelease", "backflow.dev/v1alpha1"},
		{"HEAD", "helmrelease", "helm.toolkit.fluxcd.io/v2"},
		{"HEAD", "helmrelease.backflow.dev", "backflow.dev/v1alpha1"},
	} {
		commit, err := repo.ReadCommit(t.Context(), test.at)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(Show(repo, commit, ShowQuery{Scope: named(test.typeName, "api")})).
			To(HaveKeyWithValue("apiVersion", test.want), "%+v", test)
	}
}
