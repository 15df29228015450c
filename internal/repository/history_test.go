package repository

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/e2e/fleet"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/internal/historytest"
)

// hostedHistory is three commits behind git http-backend.
type hostedHistory struct {
	*WithT
	t         *testing.T
	git       *historytest.Repo
	commits   []string
	repo      *Repository
	downloads atomic.Int64
	refuses   atomic.Bool
}

func newHostedHistory(t *testing.T) *hostedHistory {
	if testing.Short() {
		t.Skip("this test runs git and a server")
	}
	h := &hostedHistory{WithT: NewWithT(t), t: t}
	server, err := fleet.StartGit(t.TempDir())
	h.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(server.Close)
	hosted, err := server.NewRepo("repo")
	h.Expect(err).NotTo(HaveOccurred())
	hosted.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if h.refuses.Load() {
			http.Error(w, "revoked", http.StatusForbidden)
			return
		}
		if r.Method == http.MethodPost {
			h.downloads.Add(1)
		}
		next.ServeHTTP(w, r)
	})
	h.git = historytest.InitRepo(t, hosted.Dir)
	h.commits = h.git.CommitAll(make([]historytest.Commit, 3)...)
	login := func(context.Context, remote.URL) (remote.Credentials, error) {
		return remote.Credentials{Username: fleet.GitUser, Password: server.Password}, nil
	}
	h.repo, err = Open(t.Context(), Options{Repo: hosted.URL, Credentials: login})
	h.Expect(err).NotTo(HaveOccurred())
	return h
}

func (h *hostedHistory) read(at, cacheDir string) (head, indexDir string, warnings []string) {
	h.t.Helper()
	note := func(warning string) { warnings = append(warnings, warning) }
	commits, err := h.repo.ReadHistory(h.t.Context(), HistoryOptions{At: at, CacheDir: cacheDir, Note: note})
	h.Expect(err).NotTo(HaveOccurred())
	defer commits.Close()
	return commits.Head.Hash.String(), commits.IndexDir, warnings
}

func TestAHistoryIsDownloadedOnceWhateverNamesItsEnd(t *testing.T) {
	h, cacheDir := newHostedHistory(t), t.TempDir()
	h.git.Git("tag", "light", h.commits[0])
	h.git.Git("tag", "-m", "A release", "annotated", h.commits[1])
	for at, commit := range map[string]int{
		"": 2, "HEAD~": 1, "main~2": 0, "light": 0, "annotated": 1, "annotated^": 0, h.commits[1][:7]: 1,
		historytest.Start().Format(time.RFC3339): 0,
	} {
		head, indexDir, warnings := h.read(at, cacheDir)
		h.Expect(head).To(Equal(h.commits[commit]), at)
		h.Expect(indexDir).To(HavePrefix(cacheDir))
		h.Expect(warnings).To(BeEmpty())
	}
	h.Expect(h.downloads.Load()).To(BeEquivalentTo(1))

	other := h.git.Git("commit-tree", "-m", "Other", "-p", h.commits[0], "main^{tree}")
	h.git.Git("branch", "other", other)
	head, _, _ := h.read("other", cacheDir)
	h.Expect(head).To(Equal(other))

	_, err := h.repo.ReadHistory(t.Context(), HistoryOptions{At: "nope", CacheDir: cacheDir})
	h.Expect(err).To(And(BeAssignableToTypeOf(MomentError{}), MatchError(ContainSubstring(`"nope" is no commit`))))
}

func TestAHistoryIsReadWithoutACache(t *testing.T) {
	h, temporary := newHostedHistory(t), t.TempDir()
	aFile := filepath.Join(t.TempDir(), "file")
	h.Expect(os.WriteFile(aFile, nil, 0o600)).To(Succeed())
	// This one can be opened, and fails when it is written.
	broken := t.TempDir()
	cache, err := h.repo.OpenCache(broken)
	h.Expect(err).NotTo(HaveOccurred())
	h.Expect(os.MkdirAll(filepath.Join(cache.Dir, "clone", "state.new"), 0o700)).To(Succeed())
	t.Setenv("TMPDIR", temporary)

	for cacheDir, warned := range map[string]int{NoCache: 0, aFile: 1, broken: 1} {
		head, indexDir, warnings := h.read("", cacheDir)
		h.Expect(head).To(Equal(h.commits[2]))
		h.Expect(indexDir).To(BeEmpty())
		h.Expect(warnings).To(HaveLen(warned))
		h.Expect(os.ReadDir(temporary)).To(BeEmpty())
	}
}

func TestACachedHistoryIsNotReadOnceTheHostRefusesTheUser(t *testing.T) {
	h, cacheDir := newHostedHistory(t), t.TempDir()
	h.read("", cacheDir)
	h.refuses.Store(true)
	for _, at := range []string{"", "HEAD~", h.commits[0]} {
		_, err := h.repo.ReadHistory(t.Context(), HistoryOptions{At: at, CacheDir: cacheDir})
		h.Expect(err).To(MatchError(ContainSubstring("revoked")), at)
	}
}

// A closed pipe ends the process without a call of Close.
func TestATemporaryCopyIsOffTheDiskWhileItIsRead(t *testing.T) {
	h, temporary := newHostedHistory(t), t.TempDir()
	t.Setenv("TMPDIR", temporary)
	commits, err := h.repo.ReadHistory(t.Context(), HistoryOptions{CacheDir: NoCache})
	h.Expect(err).NotTo(HaveOccurred())
	defer commits.Close()
	h.Expect(filepath.Glob(filepath.Join(temporary, "*", "*"))).To(BeEmpty())
	h.Expect(commits.Clone.Tree(commits.Head.Tree, nil)).Error().NotTo(HaveOccurred())
}

func TestTheFlagNamesTheCacheBeforeTheVariable(t *testing.T) {
	g, repo := NewWithT(t), &Repository{LocalDir: t.TempDir()}
	t.Setenv(CacheVariable, NoCache)
	_, err := repo.OpenCache("")
	g.Expect(err).To(MatchError(ErrNoCache))
	root := t.TempDir()
	g.Expect(repo.OpenCache(root)).To(HaveField("Dir", HavePrefix(root)))
}

func TestTheCacheDropsOnlyItsOwnUnusedFolders(t *testing.T) {
	g, root := NewWithT(t), t.TempDir()
	open := func(branch string) string {
		cache, err := (&Repository{LocalDir: root, Branch: branch}).OpenCache(root)
		g.Expect(err).NotTo(HaveOccurred())
		return cache.Dir
	}
	unused, usedAgain, recent := open("a"), open("b"), open("c")
	foreign := filepath.Join(filepath.Dir(unused), strings.Repeat("a", 2*cacheNameBytes))
	g.Expect(os.Mkdir(foreign, 0o700)).To(Succeed())
	for _, dir := range []string{unused, usedAgain, foreign} {
		g.Expect(os.WriteFile(filepath.Join(dir, "file"), nil, 0o600)).To(Succeed())
	}
	for _, old := range []string{filepath.Join(unused, markerName), filepath.Join(usedAgain, markerName), foreign} {
		g.Expect(os.Chtimes(old, time.Time{}, time.Now().Add(-2*unusedCacheAge))).To(Succeed())
	}
	open("b")
	g.Expect(unused).NotTo(BeADirectory())
	g.Expect(recent).To(BeADirectory())
	g.Expect(filepath.Join(usedAgain, "file")).To(BeARegularFile())
	g.Expect(filepath.Join(foreign, "file")).To(BeARegularFile())
}
