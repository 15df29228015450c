package scan

import (
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/historytest"
)

func TestTheOriginIsWhereAFindingLastBegan(t *testing.T) {
	by := func(author string, changed files) commit { return commit{Author: author, Files: changed} }
	image := func(author, image string) commit { return by(author, files{"east/api.yaml": pod("api", image)}) }
	latest := pod("api", "a:latest")
	for name, commits := range map[string][]commit{
		"in the first commit": {image("bob", "a:latest")},
		"edited since":        {image("alice", "a:1"), image("bob", "a:latest"), image("carol", "b:latest")},
		"back after a break":  {image("alice", "a:latest"), image("carol", "a:1"), image("bob", "a:latest")},
		"made again": {
			image("alice", "a:latest"), by("carol", files{"east/api.yaml": ""}), image("bob", "a:latest"),
		},
		"moved": {image("bob", "a:latest"), by("carol", files{"east/api.yaml": "", "east/all.yaml": latest})},
		"broken and repaired": {
			image("bob", "a:latest"), by("alice", files{"east/api.yaml": latest + "a: ["}), image("carol", "a:latest"),
		},
		"in a base": {
			by("alice", files{
				"east/kustomization.yaml": "resources: [../base]", "base/kustomization.yaml": "resources: [api.yaml]",
				"base/api.yaml": pod("api", "a:1"),
			}),
			by("bob", files{"base/api.yaml": latest}), by("carol", files{"west/api.yaml": latest}),
		},
	} {
		g := NewWithT(t)
		clone, hashes := historyOf(t, commits...)
		want := []string{"Fail api forbidLatest bob"}
		fresh, follower := New(testChecks(t), Limits{}).Folder(east()), New(testChecks(t), Limits{}).Folder(east())
		g.Expect(summarize(scanAndBlame(t, fresh, clone, clone.Tip))).To(Equal(want), name)
		scanAndBlame(t, follower, clone, hashes[0])
		g.Expect(summarize(scanAndBlame(t, follower, clone, clone.Tip))).To(Equal(want), name)
	}
}

func TestEachDanglingReferenceNamesItsOwnDeletedReferent(t *testing.T) {
	clone, _ := historyOf(t,
		commit{Files: files{
			"east/api.yaml": pod("api", "a:1", "a", "b"), "east/maps.yaml": configMap("a") + "---\n" + configMap("b"),
		}},
		commit{Author: "bob", Files: files{"east/maps.yaml": ""}})
	result := scanAndBlame(t, New(testChecks(t), Limits{}).Folder(east()), clone, clone.Tip)
	NewWithT(t).Expect(result.Findings).To(HaveExactElements(
		HaveField("Origin.Changed", idOf("ConfigMap", "a")), HaveField("Origin.Changed", idOf("ConfigMap", "b"))))
}

func TestAMergeIsTheOriginOnlyOfWhatNoParentHas(t *testing.T) {
	g := NewWithT(t)
	repo := historytest.NewRepo(t)
	base := repo.Commit(commit{Files: files{"east/settings.yaml": configMap("settings")}})
	side := repo.CommitAll(
		commit{Author: "bob", Files: files{"east/api.yaml": pod("api", "a:latest")}},
		commit{Author: "carol", Files: files{"east/api.yaml": pod("api", "a:latest", "settings")}})[1]
	repo.Reset(base)
	main := repo.Commit(commit{Author: "dave", Files: files{"east/settings.yaml": ""}})
	merged := repo.Commit(commit{Files: files{"east/api.yaml": pod("api", "a:latest", "settings")}})
	repo.Reset(repo.Git("commit-tree", "-p", main, "-p", side, "-m", "Merge pull request", merged+"^{tree}"))

	clone := cloneOf(t, repo.Dir)
	want := []string{"Fail api forbidLatest bob", "Fail api ConfigMap alice"}
	for _, start := range []string{base, side, main, "main"} {
		f := New(testChecks(t), Limits{}).Folder(east())
		scanAndBlame(t, f, clone, clone.Lookup(start)[0])
		result := scanAndBlame(t, f, clone, clone.Tip)
		g.Expect(summarize(result)).To(Equal(want), start)
		g.Expect(result.Findings[1].Origin.Commit).To(Equal(clone.Tip))
	}
}

func TestASearchThatAShallowCloneCutsShortGoesOnInADeeperOne(t *testing.T) {
	g := NewWithT(t)
	repo := historytest.NewRepo(t)
	commits := repo.CommitAll(
		commit{Author: "bob", Files: files{"east/api.yaml": pod("api", "a:latest")}},
		commit{Files: files{"east/api.yaml": pod("api", "b:latest")}},
		commit{Author: "carol", Files: files{"east/web.yaml": pod("web", "a:latest")}})
	dir := filepath.Join(t.TempDir(), "shallow")
	repo.Git("clone", "--quiet", "--bare", "--depth=2", "file://"+repo.Dir, dir)
	shallow := cloneOf(t, dir)

	f := New(testChecks(t), Limits{}).Folder(east())
	g.Expect(f.Scan(t.Context(), shallow, shallow.Tip)).To(Succeed())
	g.Expect(f.Result().Findings).To(HaveEach(HaveField("Origin", Origin{State: Searching})))
	g.Expect(f.Blame(t.Context(), shallow, 0)).To(Equal(NeedsHistory))
	g.Expect(f.Result().Findings).To(HaveExactElements(
		HaveField("Origin", Origin{State: CutShort, Commit: shallow.Lookup(commits[1])[0]}),
		HaveField("Origin.Author.Name", "carol")))

	version := f.Version()
	g.Expect(f.Blame(t.Context(), shallow, 0)).To(Equal(NeedsHistory))
	g.Expect(f.Version()).To(Equal(version))
	g.Expect(f.Blame(t.Context(), cloneOf(t, repo.Dir), 0)).To(Equal(Done))
	g.Expect(summarize(f.Result())).To(Equal([]string{"Fail api forbidLatest bob", "Fail web forbidLatest carol"}))
	g.Expect(f.Version()).NotTo(Equal(version))
}
