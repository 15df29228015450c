package branches

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"

	"github.com/backflow-hub/backflow/e2e/fleet"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/internal/clonecache"
)

// patience is shorter than idleInterval, so that a poll cannot pass for a fetch that was asked for.
const patience = 20 * time.Second

// fixture is a running Set, and a repository that only the provider with the UID right can read.
type fixture struct {
	*WithT
	set  *Set
	repo *fleet.Repo
	url  remote.URL
	dir  string
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{WithT: NewWithT(t), dir: filepath.Join(t.TempDir(), "cache")}
	f.SetDefaultEventuallyTimeout(patience)
	host, err := fleet.StartGit(t.TempDir())
	f.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(host.Close)
	f.repo, err = host.NewRepo("fleet")
	f.Expect(err).NotTo(HaveOccurred())
	f.url, err = remote.ParseURL(f.repo.URL)
	f.Expect(err).NotTo(HaveOccurred())
	passwords := map[types.UID]string{"right": host.Password, "wrong": "a guess"}
	f.set = NewSet(Options{Cache: NewCacheDir(f.dir), Remote: func(key Key) (*remote.Remote, error) {
		return remote.New(f.url, remote.Credentials{Username: fleet.GitUser, Password: passwords[key.UID]})
	}})
	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- f.set.Start(ctx) }()
	t.Cleanup(func() {
		cancel()
		f.Expect(<-stopped).To(Succeed())
	})
	return f
}

func (f *fixture) open(uid types.UID) *Branch {
	branch, err := f.set.Open(Key{UID: uid, Branch: "main"})
	f.Expect(err).NotTo(HaveOccurred())
	return branch
}

func (f *fixture) push(text string) {
	f.Expect(f.repo.Commit("main", map[string]string{"a.txt": text})).To(Succeed())
	f.set.Pushed(f.url.Repository(), "main")
}

func (f *fixture) awaitHead(branch *Branch) {
	f.EventuallyWithOffset(1, branch.follower.hasTip).WithArguments(f.repo.Head("main")).Should(BeTrue())
}

func TestABranchFollowsPushesUntilItsLastUserIsGone(t *testing.T) {
	f := newFixture(t)
	f.Expect(f.dir).NotTo(BeAnExistingFile(), "a hub that reads no history needs no disk")
	first, second := f.open("right"), f.open("right")
	f.Eventually(first.Err).Should(MatchError(clonecache.ErrNoBranch))
	f.push("one")
	f.awaitHead(first)

	first.Close()
	first.Close()
	f.push("two")
	f.awaitHead(second)
	folder, now := filepath.Join(f.dir, "hub-branches", second.follower.key.ID()), time.Now()
	leftover := filepath.Join(f.dir, "hub-branches", Key{UID: "of an earlier run"}.ID())
	f.Expect(os.Mkdir(leftover, 0o700)).To(Succeed())
	f.Expect(os.Mkdir(filepath.Join(f.dir, "hub-branches", "notes"), 0o700)).To(Succeed())
	sweepAfter := func(wait time.Duration) {
		now = now.Add(wait)
		f.Expect(f.set.removeUnused(now)).To(Succeed())
	}
	sweepAfter(0)
	sweepAfter(keepUnused)
	f.Expect(leftover).NotTo(BeAnExistingFile())

	second.Close()
	sweepAfter(0)
	sweepAfter(keepUnused - time.Second)
	f.Expect(folder).To(BeADirectory())
	sweepAfter(time.Second)
	f.Expect(os.ReadDir(filepath.Dir(folder))).To(ConsistOf(HaveField("Name()", "notes")))
	f.awaitHead(f.open("right"))
}

func TestAProviderReadsOnlyWithItsOwnCredentials(t *testing.T) {
	f := newFixture(t)
	f.push("one")
	f.awaitHead(f.open("right"))
	other := f.open("wrong")
	f.Eventually(func() bool { return errors.As(other.Err(), new(remote.Refusal)) }).Should(BeTrue())
	_, _, err := other.Clone()
	f.Expect(err).To(MatchError(clonecache.ErrNotFetched))
}

func TestACacheFolderHasOneHub(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	first, second := NewCacheDir(dir), NewCacheDir(dir)
	g.Expect(first.Folder("index")).To(BeADirectory())
	g.Expect(second.Folder("index")).Error().To(MatchError(ContainSubstring("another hub")))
	g.Expect(first.Close()).To(Succeed())
	g.Expect(second.Folder("index")).To(BeADirectory())
	g.Expect(second.Close()).To(Succeed())
	g.Expect(dir).To(BeADirectory())
}

func TestATemporaryCacheFolderIsRemoved(t *testing.T) {
	g, cache := NewWithT(t), NewCacheDir("")
	folder, err := cache.Folder("index")
	g.Expect(folder, err).To(BeADirectory())
	g.Expect(cache.Close()).To(Succeed())
	g.Expect(filepath.Dir(folder)).NotTo(BeAnExistingFile())
}
