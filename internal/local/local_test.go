package local

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/e2e/fleet"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/internal/historytest"
	"github.com/backflow-hub/backflow/internal/repository"
	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/web/link"
)

func tryOpen(t *testing.T, where repository.Options, cacheDir string) (*History, error) {
	repo, err := repository.Open(t.Context(), where)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return Open(t.Context(), repo, Options{CacheDir: cacheDir, Flags: []string{"--ssh-config", "none"}})
}

func openIndexed(t *testing.T, where repository.Options, cacheDir string) *History {
	t.Helper()
	g := NewWithT(t)
	h, err := tryOpen(t, where, cacheDir)
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(h.Close)
	g.Expect(h.WaitUntilIndexed(t.Context())).To(Succeed())
	return h
}

func timelineOf(t *testing.T, h *History) view.Timeline {
	t.Helper()
	timeline, err := view.ReadTimeline(t.Context(), h.Access(), view.TimelineQuery{})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return timeline
}

func newChange() historytest.Commit {
	return historytest.Mirror("east", "erin", historytest.ConfigMap("shop", "new", "a"))
}

func TestTheFirstCommitOfAnEmptyRepositoryAppears(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	repo := historytest.NewRepo(t)
	h := openIndexed(t, repository.Options{Repo: repo.Dir}, repository.NoCache)
	const noCommit = "The branch has no commit yet. Changes appear here once one is pushed."
	g.Eventually(func() view.Progress { return timelineOf(t, h).Progress }, time.Minute).Should(
		Equal(view.Progress{Warnings: []string{noCommit}}))

	repo.Commit(newChange())
	g.Eventually(func() view.Timeline { return timelineOf(t, h) }, time.Minute).Should(
		And(HaveField("Items", HaveLen(1)), HaveField("Progress", BeZero())))
}

func TestASecondRunHasWhatWasPushedMeanwhile(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	repo, cacheDir := historytest.NewFleet(t), t.TempDir()
	where := repository.Options{Repo: repo.Dir, Path: "clusters/east"}
	openIndexed(t, where, cacheDir).Close()
	g.Expect(os.ReadDir(cacheDir)).NotTo(BeEmpty())

	commit := repo.Commit(newChange())
	timeline := timelineOf(t, openIndexed(t, where, cacheDir))
	g.Expect(timeline.Items).To(And(HaveLen(11), HaveEach(HaveField("Cluster", "east"))))
	g.Expect(timeline.Items[0].Commit).To(Equal(commit))
}

func TestWhatCannotBeOpenedIsNamed(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	repo := historytest.NewFleet(t)
	g.Expect(tryOpen(t, repository.Options{Repo: repo.Dir, Branch: "mian"}, t.TempDir())).Error().To(
		MatchError(ContainSubstring("mian")))
	g.Expect(tryOpen(t, repository.Options{Repo: filepath.Join(t.TempDir(), "nowhere")}, t.TempDir())).Error().To(
		MatchError(ContainSubstring("nowhere")))

	h := openIndexed(t, repository.Options{Repo: repo.Dir, Path: "clusters/eats"}, t.TempDir())
	g.Expect(timelineOf(t, h).Warnings).To(ConsistOf(ContainSubstring("clusters/eats. Check --path.")))
}

func TestARepositoryThatGoesAwayIsReported(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	repo := historytest.NewFleet(t)
	h := openIndexed(t, repository.Options{Repo: repo.Dir}, t.TempDir())
	warnings := func() []string { return timelineOf(t, h).Warnings }

	g.Expect(os.Rename(repo.Dir, repo.Dir+"-moved")).To(Succeed())
	g.Eventually(warnings, time.Minute).Should(ConsistOf(HavePrefix("New commits cannot be read")))
	g.Expect(os.Rename(repo.Dir+"-moved", repo.Dir)).To(Succeed())
	g.Eventually(warnings, time.Minute).Should(BeEmpty())
}

func TestARepositoryOnAGitHost(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	server, err := fleet.StartGit(t.TempDir())
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(server.Close)
	hosted, err := server.NewRepo("fleet")
	g.Expect(err).NotTo(HaveOccurred())
	repo := historytest.InitRepo(t, hosted.Dir)
	commits := repo.CommitAll(historytest.FleetCommits()...)

	login := func(context.Context, remote.URL) (remote.Credentials, error) {
		return remote.Credentials{Username: fleet.GitUser, Password: server.Password}, nil
	}
	h := openIndexed(t, repository.Options{Repo: hosted.URL, Credentials: login}, t.TempDir())

	// Nobody has read the history yet. The first answer has what was pushed meanwhile.
	repo.Commit(newChange())
	h.poller.mu.Lock()
	h.poller.last.ended, h.poller.catchUpWait = time.Now().Add(-watchedInterval), time.Minute
	h.poller.mu.Unlock()
	g.Expect(timelineOf(t, h)).To(And(HaveField("Items", HaveLen(21)), HaveField("Progress", BeZero())))

	query := view.ObjectQuery{Object: link.Ref{Cluster: "east", Kind: "cm", Name: "flags"}}
	g.Expect(view.ReadObjectHistory(t.Context(), h.Access(), query)).To(HaveField("Restore",
		HaveSuffix("--repo %s --path clusters/east --at %s --ssh-config none", hosted.URL, commits[6])))
}
