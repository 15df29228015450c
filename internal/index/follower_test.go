package index

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/internal/clonecache"
	"github.com/backflow-hub/backflow/internal/historytest"
)

func TestFillingGoesNewestFirstYieldsToNewCommitsAndResumes(t *testing.T) {
	t.Parallel()
	repo := historytest.NewRepo(t)
	hashes := repo.CommitAll(releases(0, maxBatchCommits+10)...)
	f := newFixture(t, repo, east)
	f.Expect(f.status(east).Filling).To(BeTrue())
	f.update()
	f.steps(4)
	first := f.status(east)
	f.Expect(first).To(And(HaveField("Filling", true), HaveField("Commits", 3)))

	// A folder that comes later catches up, and the walk then goes on for both.
	f.setFolders(east, west)
	f.steps(5)
	first = f.status(east)
	f.Expect([]int{first.Commits, f.status(west).Commits}).To(Equal([]int{4, 4}))
	both := Filter{Areas: whole(east, west)}
	f.Expect(commitsOf(f.list(both))).To(Equal(reversed(hashes)[:first.Commits]))

	hashes = append(hashes, repo.Commit(historytest.Mirror("east", "bob", api("1"))))
	f.update()
	f.steps(1)
	f.Expect(commitsOf(f.list(both))).To(Equal(reversed(hashes)[:first.Commits+1]))

	f.Close()
	restarted := f.another(east, west)
	f.Expect(restarted.status(west).Commits).To(Equal(first.Commits + 1))
	f.Expect(commitsOf(restarted.sync().list(both))).To(Equal(reversed(hashes)))
	f.Expect(restarted.status(east)).To(And(HaveField("Filling", false), HaveField("Commits", len(hashes))))
}

func TestRunFollowsABranchFromItsFirstCommitToItsRemoval(t *testing.T) {
	t.Parallel()
	repo := historytest.NewRepo(t)
	f := newFixture(t, repo, east)
	f.run()
	f.waitFor(east, hasChanges(0))
	start, err := f.Arrivals(f.ctx, Filter{Areas: whole(east)}, "", 10)
	f.Expect(err).NotTo(HaveOccurred())

	hashes := repo.CommitAll(releases(0, 6)...)
	f.update()
	f.waitFor(east, hasChanges(3))
	f.Expect(f.Arrivals(f.ctx, Filter{Areas: whole(east)}, start.Position, 10)).To(HaveField("Changes", HaveLen(3)))

	f.setFolders(east, west)
	f.waitFor(west, hasChanges(3))

	repo.Reset(hashes[1])
	replacement := repo.Commit(historytest.Mirror("east", "bob", api("1")))
	f.update()
	f.waitFor(east, hasChanges(2))
	f.Expect(commitsOf(f.list(Filter{Areas: whole(east, west)}))).To(Equal([]string{replacement, hashes[1], hashes[0]}))

	repo.Git("update-ref", "-d", "refs/heads/main")
	f.update()
	f.waitFor(east, hasChanges(0))
	f.Expect(f.Rebuilds()).To(BeZero())
}

func TestRetainDropsOnlyWhatIsNotWanted(t *testing.T) {
	t.Parallel()
	f := newFixture(t, historytest.NewFleet(t).Repo, east, west).sync()
	other := f.another()
	kept := other.lines(Filter{Areas: whole(east), Text: "ledger"})
	f.Expect(kept).To(HaveLen(2))

	f.Expect(f.Retain(f.ctx, func(folder Folder) bool { return folder.Path == east })).To(Succeed())
	f.Expect(other.lines(Filter{Areas: whole(east, west), Text: "ledger"})).To(Equal(kept))
	f.Expect(other.status(west).Filling).To(BeTrue())
	f.Expect(f.sync().lines(Filter{Areas: whole(east, west), Text: "ledger"})).To(HaveLen(4))
	f.Expect(f.Rebuilds() + other.Rebuilds()).To(BeZero())
}

func TestSeveralFollowersShareAnIndex(t *testing.T) {
	t.Parallel()
	repo := historytest.NewRepo(t)
	hashes := repo.CommitAll(releases(0, 40)...)
	f := newFixture(t, repo, root)
	behind := f.another(root, east)
	var syncs sync.WaitGroup
	errs := make([]error, 2)
	for i, each := range []*fixture{f, behind} {
		each.update()
		syncs.Go(func() { errs[i] = each.follower.Sync(f.ctx) })
	}
	syncs.Wait()
	f.Expect(errors.Join(errs...)).To(Succeed())
	f.Expect(f.list(all())).To(HaveLen(len(hashes)))

	// A clone that lacks the index's tip is not taken for a rewritten branch.
	repo.Commit(historytest.Mirror("east", "bob", api("1")))
	before, err := f.sync().Arrivals(f.ctx, all(), "", 1)
	f.Expect(err).NotTo(HaveOccurred())
	f.Expect(behind.follower.Sync(f.ctx)).To(Succeed())
	f.Expect(behind.Arrivals(f.ctx, all(), before.Position, 1)).To(Equal(before))
}

// onDisk returns the bytes of all the index's files.
func (f *fixture) onDisk() (all string) {
	for _, name := range databaseFiles(f.dir) {
		data, err := os.ReadFile(filepath.Join(f.dir, name))
		f.Expect(err).NotTo(HaveOccurred())
		all += string(data)
	}
	return all
}

func TestNoSensitiveValueIsStored(t *testing.T) {
	t.Parallel()
	fleet := historytest.NewFleet(t)
	for _, tag := range []string{"qqq-old", "qqq-new"} {
		vault := historytest.NewObject("example.com/v1", "Vault", "shop", "v", "spec:\n  tag: "+tag+"\n")
		commit := historytest.Mirror("east", "alice", vault)
		commit.Message = "east: Vault shop/v tag " + tag
		fleet.Commit(commit)
	}
	f := newFixture(t, fleet.Repo, east, west).sync()
	vaults := Filter{Areas: whole(east), Name: "v"}
	f.Expect(f.lines(vaults)).To(ContainElement("east v: tag qqq-old → qqq-new"))

	f.follower.SetFolders(FolderSpec{Path: east, Sensitive: catalog.Names{"vaults"}}, FolderSpec{Path: east})
	f.Expect(f.lines(vaults)).To(BeEmpty(), "the old rows are hidden before the follower gets to them")
	f.Expect(f.status(east).Filling).To(BeTrue())
	f.Expect(f.sync().lines(vaults)).To(ContainElement("east v: changed"))
	f.Expect(f.list(vaults)).To(HaveEach(HaveField("Message", withheldMessage)))
	f.Expect(f.list(Filter{Areas: whole(east), Name: "db"})).To(HaveEach(HaveField("Message", HavePrefix("east: "))))
	f.setFolders(east)
	f.Expect(f.sync().lines(vaults)).To(ContainElement("east v: changed"), "fewer types rebuild nothing")

	stored := f.onDisk()
	f.Expect(strings.Contains(stored, "db: changed")).To(BeTrue())
	encoded := base64.StdEncoding.EncodeToString([]byte(historytest.NewPassword))
	for _, value := range []string{"hunter", encoded, "qqq"} {
		f.Expect(strings.Contains(stored, value)).To(BeFalse(), value)
	}
}

func TestSensitiveValuesAreDroppedWhileTheBranchCannotBeRead(t *testing.T) {
	t.Parallel()
	f := newFixture(t, historytest.NewFleet(t).Repo, east).sync()
	f.Expect(strings.Contains(f.onDisk(), "image 1.0")).To(BeTrue())

	restarted := f.another()
	restarted.follower.SetFolders(FolderSpec{Path: east, Sensitive: catalog.Names{"deployments"}})
	f.Expect(restarted.follower.Sync(f.ctx)).To(MatchError(clonecache.ErrNotFetched))
	f.Expect(strings.Contains(f.onDisk(), "image 1.0")).To(BeFalse())
}

func TestAnIndexThatIsLostOrDamagedIsRebuilt(t *testing.T) {
	t.Parallel()
	repo := historytest.NewFleet(t).Repo
	edit := func(change func([]byte) []byte) func(*fixture, string) {
		return func(f *fixture, path string) {
			data, err := os.ReadFile(path)
			f.Expect(err).NotTo(HaveOccurred())
			f.Expect(os.WriteFile(path, change(data), 0o600)).To(Succeed())
		}
	}
	const page = 4096
	for name, damage := range map[string]func(*fixture, string){
		"emptied":   edit(func([]byte) []byte { return nil }),
		"text":      edit(func([]byte) []byte { return bytes.Repeat([]byte("text\n"), page) }),
		"truncated": edit(func(data []byte) []byte { return data[:len(data)/2] }),
		// Only a query that returns rows reads this page.
		"a page of changes": edit(func(data []byte) []byte {
			clear(data[bytes.Index(data, []byte("db: changed"))/page*page:][:page])
			return data
		}),
		"another version": func(f *fixture, path string) {
			f.Expect(os.Rename(path, filepath.Join(f.dir, filePrefix+"v0-old"+fileSuffix))).To(Succeed())
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, repo, root).sync()
			want, path := f.lines(all()), f.db.path
			f.Close()
			damage(f, path)

			f = f.another(root)
			f.run()
			f.Eventually(func() []string { return f.lines(all()) }).Should(Equal(want))
			f.Expect(filepath.Glob(filepath.Join(f.dir, "*"+fileSuffix))).To(ConsistOf(Not(Equal(path))))
		})
	}

	t.Run("removed while in use", func(t *testing.T) {
		t.Parallel()
		f := newFixture(t, repo, root)
		f.run()
		f.waitFor(root, hasChanges(20))
		other := f.another()
		f.Expect(os.Remove(f.current().path)).To(Succeed())

		f.waitFor(root, hasChanges(20))
		f.Expect(other.list(all())).To(HaveLen(20))
		f.Expect([]int64{f.Rebuilds(), other.Rebuilds()}).To(Equal([]int64{1, 0}))
	})
}

func TestWhatCannotBeReadCostsOnlyItself(t *testing.T) {
	t.Parallel()
	fleet := historytest.NewFleet(t)
	// A small import leaves each object in a file of its own.
	hide := func(revision string) (restore func()) {
		hash := fleet.Git("rev-parse", revision)
		file := filepath.Join(fleet.Dir, "objects", hash[:2], hash[2:])
		NewWithT(t).Expect(os.Rename(file, file+"-hidden")).To(Succeed())
		return func() { NewWithT(t).Expect(os.Rename(file+"-hidden", file)).To(Succeed()) }
	}
	flags := historytest.ConfigMap("shop", "flags", "").File("east")
	restore := hide(fleet.Commits[6] + ":" + flags)
	f := newFixture(t, fleet.Repo, east, west).sync()
	f.Expect(f.lines(Filter{Areas: whole(east), Commit: fleet.Commits[6]})).To(ConsistOf(eastLedger))
	f.Expect(f.status(east)).To(And(HaveField("Unread", 1), HaveField("Changes", 9), HaveField("Problems",
		ConsistOf(HavePrefix("commit "+fleet.Commits[6][:10]+": "+flags+": cannot read the blob")))))
	f.Expect(f.status(west).Unread).To(BeZero())

	restore()
	f.Expect(f.another(east).sync().status(east)).To(And(HaveField("Unread", 0), HaveField("Changes", 10)))

	hide(fleet.Commits[4])
	f = newFixture(t, fleet.Repo, root).sync()
	f.Expect(commitsOf(f.list(all()))).To(Equal(reversed(fleet.Commits[6:])))
	f.Expect(f.status(root).Problems).To(ConsistOf(ContainSubstring("cannot read the commit " + fleet.Commits[4])))
}

// shallowBranch is a shallow clone that git deepens, if it may.
type shallowBranch struct {
	clonecache.Branch
	deepen  func()
	refuses atomic.Bool
}

func (b *shallowBranch) Deepen(ctx context.Context) (bool, error) {
	if b.refuses.Load() {
		return true, errors.New("the host is down")
	}
	b.deepen()
	return false, b.Update(ctx)
}

func TestAShallowClone(t *testing.T) {
	t.Parallel()
	fleet := historytest.NewFleet(t)
	cloneOf := func() (dir string, unshallow func()) {
		dir = t.TempDir()
		fleet.Git("clone", "--quiet", "--bare", "--depth=3", "file://"+fleet.Dir, dir)
		return dir, func() { fleet.Git("-C", dir, "fetch", "--quiet", "--unshallow") }
	}

	dir, unshallow := cloneOf()
	f := openFixture(t, t.TempDir(), fleet.Repo, clonecache.OpenLocal(dir, "main"), root).sync()
	f.Expect(f.status(root)).To(And(HaveField("Shallow", true), HaveField("Filling", false), HaveField("Changes", 3)))
	unshallow()
	f.Expect(f.sync().status(root)).To(And(HaveField("Shallow", false), HaveField("Commits", 9)))
	f.Expect(commitsOf(f.list(all()))).To(Equal(reversed(fleet.Commits)))

	dir, unshallow = cloneOf()
	branch := &shallowBranch{Branch: clonecache.OpenLocal(dir, "main"), deepen: unshallow}
	branch.refuses.Store(true)
	f = openFixture(t, t.TempDir(), fleet.Repo, branch, root)
	f.run()
	f.waitFor(root, func(s Status) bool { return s.Err != nil })
	f.Expect(f.status(root)).To(And(HaveField("Filling", true), HaveField("Changes", 3),
		HaveField("Err", MatchError("cannot fetch earlier commits: the host is down"))))
	branch.refuses.Store(false)
	f.waitFor(root, func(s Status) bool { return hasChanges(20)(s) && s.Err == nil && !s.Shallow })
}

func TestASearchGoesOnThroughALongHistory(t *testing.T) {
	t.Parallel()
	repo := historytest.NewRepo(t)
	repo.Commit(historytest.Mirror("east", "alice", api("1")))
	var bundle []string
	for i := range firstChunk {
		bundle = append(bundle, historytest.ConfigMap("b", "c"+strconv.Itoa(i), "").YAML)
	}
	repo.Commit(historytest.Commit{Files: historytest.Files{"bundle.yaml": strings.Join(bundle, "---\n")}})
	f := newFixture(t, repo, root).sync()

	f.Expect(f.lines(Filter{Areas: whole(root), Text: "api"})).To(ConsistOf("east api: created"))
	times, err := f.Times(f.ctx, Filter{Areas: whole(root), Text: "created"})
	f.Expect(err).NotTo(HaveOccurred())
	f.Expect(len(times.Seconds)).To(Equal(firstChunk + 1))
	f.Expect(slices.Compact(times.Seconds)).To(Equal([]int64{minute(1).Unix(), minute(0).Unix()}))
}
