package clonecache

import (
	"crypto/rand"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/internal/historytest"
)

func TestTheNewestCommitsComeFirstAndTheRestInSteps(t *testing.T) {
	f := newFixture(t)
	f.commit(nextDepth(firstDepth) + 10)
	branch := f.open()
	_, _, err := branch.Clone()
	f.Expect(err).To(MatchError(ErrNotFetched))

	f.Expect(branch.Update(f.Context())).To(Succeed())
	f.expectNewest(branch, firstDepth)
	changed := branch.Changed()
	f.Expect(branch.Deepen(f.Context())).To(BeTrue())
	f.Expect(changed).To(BeClosed())
	f.expectNewest(branch, nextDepth(firstDepth))
	f.Expect(branch.Deepen(f.Context())).To(BeFalse())
	f.expectAll(branch)

	// The next process finds it all.
	changed, downloads := branch.Changed(), f.downloads.Load()
	f.Expect(branch.Update(f.Context())).To(Succeed())
	f.Expect(changed).NotTo(BeClosed())
	next := f.openUpdated()
	f.Expect(next.Deepen(f.Context())).To(BeFalse())
	f.expectAll(next)
	f.Expect(f.downloads.Load()).To(Equal(downloads))

	f.Expect(filepath.WalkDir(f.options.Dir, func(name string, entry fs.DirEntry, _ error) error {
		info, err := entry.Info()
		f.Expect(info.Mode().Perm()&0o077).To(BeZero(), name)
		return err
	})).To(Succeed())
}

func TestNewCommitsLeaveNoGap(t *testing.T) {
	f := newFixture(t)
	f.commit(firstDepth + 5)
	branch := f.openUpdated()
	before, release, err := branch.Clone()
	f.Expect(err).NotTo(HaveOccurred())
	defer release()

	count := firstDepth
	for _, added := range []int{1, firstDepth - 1, firstDepth, firstDepth + 1} {
		f.commit(added)
		count += added
		f.Expect(branch.Update(f.Context())).To(Succeed())
		f.expectNewest(branch, count)
	}
	commits, _, err := readClone(before)
	f.Expect(commits, err).To(HaveLen(firstDepth))

	// These are on the host, and not in the copy, while it is deepened.
	f.commit(3)
	f.Expect(deepenFully(f.Context(), branch)).To(Succeed())
	f.Expect(branch.Update(f.Context())).To(Succeed())
	f.expectAll(branch)
}

func TestAMergeOfABranchFromBeforeTheCopyIsFollowed(t *testing.T) {
	f := newFixture(t)
	commits := f.commit(firstDepth + 20)
	branch := f.openUpdated()
	side := f.repo.Git("commit-tree", "-m", "Side", "-p", commits[5], commits[3]+"^{tree}")
	f.repo.Reset(f.repo.Git("commit-tree", "-m", "Merge", "-p", side, "-p", "main", "main^{tree}"))

	f.Expect(branch.Update(f.Context())).To(Succeed())
	found, shallow, err := readAll(branch)
	f.Expect(found, err).To(HaveLen(firstDepth + 2 + 6))
	f.Expect(shallow).To(BeTrue())
	f.Expect(branch.Deepen(f.Context())).To(BeFalse())
	f.expectAll(branch)
}

func TestARewrittenBranchKeepsNothingThatWasRemoved(t *testing.T) {
	for name, added := range map[string]int{"rewound": 0, "amended": 2, "replaced": firstDepth + 5} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			commits := f.commit(10)
			branch := f.openUpdated()
			f.repo.Reset(commits[4])
			if added > 0 {
				f.commit(added)
			}
			f.Expect(branch.Update(f.Context())).To(Succeed())
			f.Expect(f.packFiles(".pack")).To(HaveLen(1))
			f.Expect(deepenFully(f.Context(), branch)).To(Succeed())
			f.expectAll(branch)

			clone, release, err := branch.Clone()
			f.Expect(err).NotTo(HaveOccurred())
			defer release()
			_, err = clone.Revision(plumbing.NewHash(commits[9]))
			f.Expect(err).To(MatchError(plumbing.ErrObjectNotFound))
			f.Expect(clone.Lookup(commits[9][:9])).To(BeEmpty())
			f.Expect(clone.Lookup(commits[4][:9])).To(Equal([]git.Hash{plumbing.NewHash(commits[4])}))
		})
	}
}

func TestDeepenNoticesARewrittenBranch(t *testing.T) {
	f := newFixture(t)
	f.commit(firstDepth + 5)
	branch := f.openUpdated()
	f.repo.Git("update-ref", "-d", "refs/heads/main")
	f.commit(3)
	f.Expect(deepenFully(f.Context(), branch)).To(Succeed())
	f.expectAll(branch)
}

func TestABranchMayBeMissingAndComeBack(t *testing.T) {
	f := newFixture(t)
	f.options.Branch = "main"
	branch := f.open()
	for range 2 {
		f.Expect(branch.Update(f.Context())).To(MatchError(ErrNoBranch))
		_, _, err := branch.Clone()
		f.Expect(err).To(MatchError(ErrNoBranch))
		f.Expect(f.packFiles("")).To(BeEmpty())

		f.commit(2)
		f.Expect(branch.Update(f.Context())).To(Succeed())
		f.expectAll(branch)
		f.repo.Git("update-ref", "-d", "refs/heads/main")
	}
}

func TestDeepeningEndsWhereAShallowHostEnds(t *testing.T) {
	f := newFixture(t)
	commits := f.commit(firstDepth + 20)
	f.Expect(os.WriteFile(filepath.Join(f.repo.Dir, "shallow"), []byte(commits[10]+"\n"), 0o600)).To(Succeed())
	branch := f.openUpdated()
	f.Expect(branch.Deepen(f.Context())).To(BeFalse())
	f.commit(1)
	f.Expect(branch.Update(f.Context())).To(Succeed())
	f.expectNewest(branch, firstDepth+11)
}

func TestAHostThatAsksForAPauseGetsIt(t *testing.T) {
	f := newFixture(t)
	f.commit(2)
	branch := f.openUpdated()
	requests := make(chan struct{}, 10)
	f.hosted.Intercept(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		requests <- struct{}{}
		w.Header().Set("Retry-After", "120")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	for range 2 {
		f.Expect(remote.RetryAt(branch.Update(f.Context()))).To(BeTemporally(">", time.Now().Add(time.Minute)))
	}
	f.Expect(requests).To(HaveLen(1))
	f.expectAll(branch)
}

func TestUpdateDoesNotWaitForDeepen(t *testing.T) {
	f := newFixture(t)
	f.commit(firstDepth + 5)
	branch := f.openUpdated()
	held, resume := make(chan struct{}), make(chan struct{})
	f.hosted.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == http.MethodPost {
			f.serveNormally()
			close(held)
			<-resume
		}
		next.ServeHTTP(w, r)
	})
	letGo := sync.OnceFunc(func() { close(resume) })
	defer letGo()
	var deepening errgroup.Group
	deepening.Go(func() error { return deepenFully(f.Context(), branch) })
	<-held
	f.commit(1)
	f.Expect(branch.Update(f.Context())).To(Succeed())
	f.expectNewest(branch, firstDepth+1)
	letGo()
	f.Expect(deepening.Wait()).To(Succeed())
	f.expectAll(branch)
}

func TestProcessesShareAFolder(t *testing.T) {
	f := newFixture(t)
	f.commit(firstDepth + 5)
	branches := []Branch{f.open(), f.open(), f.open()}
	for range 3 {
		var processes errgroup.Group
		for _, branch := range branches {
			processes.Go(func() error {
				if err := branch.Update(f.Context()); err != nil {
					return err
				}
				return deepenFully(f.Context(), branch)
			})
		}
		f.Expect(processes.Wait()).To(Succeed())
		for _, branch := range branches {
			f.expectAll(branch)
		}
		f.commit(1)
	}
	f.Expect(f.packFiles(".pack")).To(HaveLen(4), "the first, one step, and two new commits")
}

func TestSmallPacksAreMergedIntoOneThatGitReads(t *testing.T) {
	f := newFixture(t)
	commits := f.commit(maxSmallPacks + 2)
	branch := f.open()
	var early *git.Clone
	for i, commit := range commits {
		f.repo.Reset(commit)
		f.Expect(branch.Update(f.Context())).To(Succeed())
		if i == 3 {
			clone, release, err := branch.Clone()
			f.Expect(err).NotTo(HaveOccurred())
			defer release()
			early = clone
		}
	}
	f.Expect(f.packFiles(".idx")).To(HaveLen(2))
	for _, index := range f.packFiles(".idx") {
		f.repo.Git("verify-pack", index)
	}
	f.expectAll(f.openUpdated())
	found, _, err := readClone(early)
	f.Expect(found, err).To(HaveLen(4))
}

func TestAHistoryBeyondTheLimitIsRefusedOnce(t *testing.T) {
	f := newFixture(t)
	var large strings.Builder
	for range 20_000 {
		large.WriteString(rand.Text())
	}
	f.repo.Commit(historytest.Commit{Files: historytest.Files{"1.yaml": large.String()}})
	f.commit(firstDepth + 5)
	f.options.MaxBytes = 256 << 10
	branch := f.openUpdated()
	for range 2 {
		_, err := branch.Deepen(f.Context())
		f.Expect(err).To(And(MatchError(git.ErrLimit), MatchError(ContainSubstring("256Ki"))))
	}
	f.Expect(f.downloads.Load()).To(BeEquivalentTo(2))
	f.expectNewest(branch, firstDepth)

	f.repo.Commit(historytest.Commit{Files: historytest.Files{"large": large.String() + "!"}})
	f.Expect(branch.Update(f.Context())).To(MatchError(git.ErrLimit))
	downloads := f.downloads.Load()
	f.Expect(branch.Update(f.Context())).To(MatchError(git.ErrLimit))
	f.Expect(f.downloads.Load()).To(Equal(downloads))
	f.Expect(f.packFiles("")).To(BeEmpty())
}
