package changealert

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/controllers/internal/shared/branches"
	"github.com/backflow-hub/backflow/controllers/sink"
	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/internal/historytest"
)

// fixture is a repository in which east has a Deployment, and a search that has read that.
type fixture struct {
	*WithT
	t      *testing.T
	repo   *historytest.Repo
	search search
}

func targetOf(cluster string) target {
	key := types.NamespacedName{Namespace: "fleet", Name: cluster}
	return target{key: key, uid: types.UID(cluster), cluster: cluster, path: historytest.Folder(cluster)}
}

func release(cluster, author, image string) historytest.Commit {
	return historytest.Mirror(cluster, author, historytest.Deployment("shop", "api", "api:"+image, 2))
}

func flag(cluster, name string) historytest.Commit {
	return historytest.Mirror(cluster, "alice", historytest.ConfigMap("shop", name, "on"))
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	f := &fixture{WithT: NewWithT(t), t: t, repo: historytest.NewRepo(t)}
	f.search.source = &source{
		key:        branches.Key{Provider: types.NamespacedName{Name: "git"}, Branch: "main"},
		repository: url.URL{Scheme: "https", Host: "github.com", Path: "/acme/fleet.git"},
		targets:    []target{targetOf("east")},
	}
	f.repo.Commit(release("east", "alice", "1.0"))
	f.Expect(f.read().changes).To(HaveLen(1))
	return f
}

func (f *fixture) tryIn(dir string) (result, error) {
	clone, err := git.OpenClone(dir, historytest.Branch)
	f.Expect(err).NotTo(HaveOccurred())
	defer clone.Close()
	return f.search.run(f.t.Context(), clone, historytest.Start().Add(24*time.Hour))
}

// read moves the search to the tip.
func (f *fixture) read() result {
	found, err := f.tryIn(f.repo.Dir)
	f.Expect(err).NotTo(HaveOccurred())
	f.search.from = found.to
	return found
}

func linesOf(found result) (lines []string) {
	for _, change := range found.changes {
		lines = append(lines, change.Cluster+" "+change.Summary)
	}
	return lines
}

func TestAChangeHasWhoWhatAndLinks(t *testing.T) {
	f := newFixture(t)
	f.search.uiURL = "https://page.test"
	change := release("east", "bob", "1.1")
	change.Tool = "kubectl-set"
	commit := f.repo.Commit(change)

	f.Expect(f.read().changes).To(Equal([]sink.Change{{
		Commit: commit, Time: historytest.Start().Add(time.Minute),
		Author: "bob", Email: "bob@example.com", Person: true, Tools: []string{"kubectl-set"},
		Cluster: "east", Target: "east", Action: "changed", Group: "apps", Kind: "Deployment", Namespace: "shop",
		Name: "api", Summary: "api: image 1.0 → 1.1",
		URL: "https://page.test/change?cluster=east&commit=" + commit +
			"&group=apps&kind=Deployment&name=api&namespace=shop&target=fleet%2Feast",
		CommitPageURL: "https://page.test/?cluster=east&commit=" + commit,
		CommitURL:     "https://github.com/acme/fleet/commit/" + commit,
	}}))
	f.Expect(f.read().findings).To(BeZero())
}

func TestOnlyTheTargetsOwnFoldersAreRead(t *testing.T) {
	f := newFixture(t)
	both := flag("east", "ours")
	both.Cluster = ""
	for file, text := range flag("eastern", "theirs").Files {
		both.Files[file] = text
	}
	byOther := flag("east", "by-other")
	byOther.Cluster = "west"
	f.repo.CommitAll(flag("west", "theirs"), both, byOther, release("east", "bob", "1.1"))

	found := f.read()
	f.Expect(linesOf(found)).To(Equal([]string{"east ours: created", "east api: image 1.0 → 1.1"}))
	f.Expect(found.changes[0].InGit).To(BeTrue())
	f.Expect(fmt.Sprint(found)).NotTo(ContainSubstring("theirs"))
}

func TestAStoppedTargetLosesNoCommitOfItsOwn(t *testing.T) {
	f := newFixture(t)
	west := targetOf("west")
	west.isStopped = true
	f.search.source.stopped = []target{west}
	inGit, byNewOwner := flag("west", "in-git"), flag("west", "by-new-owner")
	inGit.Cluster, byNewOwner.Cluster = "", "north"
	f.repo.CommitAll(flag("west", "own"), inGit, byNewOwner, flag("east", "later"))

	f.Expect(linesOf(f.read())).To(Equal([]string{"west own: created", "east later: created"}))
}

func TestASharedFolderGivesEachChangeOnce(t *testing.T) {
	f := newFixture(t)
	west := targetOf("west")
	west.path = historytest.Folder("east")
	f.search.source.targets = append(f.search.source.targets, west)
	byWest, inGit := flag("east", "a"), flag("east", "b")
	byWest.Cluster, inGit.Cluster = "west", ""
	f.repo.CommitAll(byWest, inGit)

	f.Expect(linesOf(f.read())).To(Equal([]string{"west a: created", " b: created"}))
}

func TestSensitiveValuesAreNotPutIntoWords(t *testing.T) {
	f := newFixture(t)
	f.search.sensitive = catalog.Names{"apps/deployments"}
	f.repo.CommitAll(
		historytest.Mirror("east", "bob", historytest.Secret("shop", "db", "hunter1")),
		historytest.Mirror("east", "bob", historytest.Secret("shop", "db", "hunter2")),
		release("east", "bob", "hunter3"),
	)
	f.Expect(linesOf(f.read())).To(Equal([]string{"east db: created", "east db: changed", "east api: changed"}))
}

func TestFiltersAndSnapshots(t *testing.T) {
	f := newFixture(t)
	snapshot := func(subject, name string) historytest.Commit {
		commit := flag("east", name)
		commit.Message = "east: " + subject
		commit.Author = "unknown (attribution unresolved)"
		return commit
	}
	f.search.filter = newFilter(fleetapi.ChangeAlertSpec{Kinds: []string{"cm"}, Authors: []string{"!system:*"}})
	robot := flag("east", "robot")
	robot.Author = "system:serviceaccount:ci:deployer"
	f.repo.CommitAll(robot, release("east", "bob", "1.1"), flag("east", "kept"))
	f.Expect(linesOf(f.read())).To(Equal([]string{"east kept: created"}))

	// A snapshot's author is its committer.
	for i, subject := range []string{"first snapshot, 1 object", "snapshot, create ConfigMap"} {
		parent := f.repo.Git("rev-parse", "main")
		made := f.repo.Commit(snapshot(subject, fmt.Sprint("listed", i)))
		message := f.repo.Git("log", "-1", "--format=%B", made)
		f.repo.Reset(f.repo.Git("commit-tree", "-p", parent, "-m", message, made+"^{tree}"))
	}
	f.Expect(f.read().changes).To(ConsistOf(And(HaveField("Name", "listed1"), HaveField("Snapshot", true))))
}

func TestWhatIsNewStartsFromItsTime(t *testing.T) {
	f := newFixture(t)
	f.repo.CommitAll(flag("west", "early"), flag("east", "early"), flag("west", "late"), flag("east", "late"))
	second := historytest.Start().Add(2 * time.Minute)

	f.search.source.targets = append(f.search.source.targets, targetOf("west"))
	f.search.joined = map[types.UID]time.Time{"west": second}
	f.Expect(linesOf(f.read())).To(Equal([]string{"east early: created", "west late: created", "east late: created"}))

	f.search.from, f.search.joined = position{unix: second.Unix()}, nil
	f.Expect(linesOf(f.read())).To(Equal([]string{"west late: created", "east late: created"}))
}

func TestAWrongClockHidesNothing(t *testing.T) {
	f := newFixture(t)
	past := flag("east", "past")
	past.Cluster, past.Time = "", historytest.Start().AddDate(-10, 0, 0)
	f.repo.CommitAll(flag("east", "before"), past)

	found := f.read()
	f.Expect(linesOf(found)).To(Equal([]string{"east before: created", "east past: created"}))
	f.Expect(found.to.unix).To(Equal(found.from.unix))
}

func TestAMergeGivesEachChangeOnce(t *testing.T) {
	f := newFixture(t)
	base := f.repo.Git("rev-parse", "main")
	side := f.repo.Commit(flag("east", "side"))
	f.repo.Reset(base)
	main := f.repo.Commit(flag("east", "main"))
	f.Expect(linesOf(f.read())).To(Equal([]string{"east main: created"}))

	tree := f.repo.Git("merge-tree", "--write-tree", main, side)
	f.repo.Reset(f.repo.Git("commit-tree", "-p", main, "-p", side, "-m", "Merge branch 'side'", tree))
	found := f.read()
	f.Expect(linesOf(found)).To(Equal([]string{"east side: created"}))
	f.Expect(found.notices).To(BeEmpty())
}

func TestARewrittenBranchIsSaid(t *testing.T) {
	f := newFixture(t)
	commits := f.repo.CommitAll(flag("east", "kept"), flag("east", "dropped"))
	f.read()
	f.repo.Reset(commits[0])
	f.repo.Commit(flag("east", "new"))

	found := f.read()
	f.Expect(found.rewritten).To(BeTrue())
	f.Expect(found.notices).To(ConsistOf(HavePrefix(
		"The branch main of the GitProvider git was rewritten, and no longer has the commit " + commits[1][:7] + ".")))
	f.Expect(linesOf(found)).To(Equal([]string{"east new: created"}))

	f.repo.Reset(f.repo.Git("commit-tree", "-m", "Squash", "main^{tree}"))
	f.Expect(f.read()).To(And(
		WithTransform(func(r result) bool { return r.rewritten }, BeTrue()), WithTransform(linesOf, BeEmpty())))
}

func TestAShallowCloneIsNotTakenForARewrite(t *testing.T) {
	f := newFixture(t)
	f.repo.CommitAll(flag("east", "a"), flag("east", "b"), flag("east", "c"))
	shallow := t.TempDir()
	f.repo.Git("clone", "--quiet", "--bare", "--depth=2", "file://"+f.repo.Dir, shallow)

	_, err := f.tryIn(shallow)
	f.Expect(err).To(MatchError(git.ErrShallow))

	f.search.deepest = true
	found, err := f.tryIn(shallow)
	f.Expect(err).NotTo(HaveOccurred())
	f.Expect(linesOf(found)).To(Equal([]string{"east c: created"}))
	f.Expect(found.notices).To(ConsistOf(ContainSubstring("may be missing")))
}

func TestMoreChangesThanAreListedAreCounted(t *testing.T) {
	f := newFixture(t)
	var documents strings.Builder
	for i := range maxListed + 5 {
		fmt.Fprintf(&documents, "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: c%d, namespace: shop}\n", i)
	}
	f.repo.Commit(historytest.Commit{Files: historytest.Files{"clusters/east/all.yaml": documents.String()}})

	found := f.read()
	f.Expect(found.changes).To(HaveLen(maxListed))
	found.add(found.findings)
	f.Expect(found.changes).To(HaveLen(maxListed))
	f.Expect(found.counts).To(Equal(sink.Counts{Created: 2 * (maxListed + 5)}))
}
