package view

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/e2e/fleet"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/engine/scope"
	"github.com/backflow-hub/backflow/internal/historytest"
	"github.com/backflow-hub/backflow/internal/repository"
)

// logRun is what one run of backflow log has open.
type logRun struct {
	*WithT
	t       *testing.T
	repo    *repository.Repository
	commits *repository.History
	index   *LogIndex
}

func startLogRun(t *testing.T, options repository.Options, cacheDir string) *logRun {
	r := &logRun{WithT: NewWithT(t), t: t}
	var err error
	r.repo, err = repository.Open(t.Context(), options)
	r.Expect(err).NotTo(HaveOccurred())
	r.commits, err = r.repo.ReadHistory(t.Context(), repository.HistoryOptions{
		CacheDir: cacheDir, Note: func(warning string) { t.Error(warning) },
	})
	r.Expect(err).NotTo(HaveOccurred())
	r.index, err = OpenLogIndex(t.Context(), r.repo, r.commits)
	r.Expect(err).NotTo(HaveOccurred())
	return r
}

func (r *logRun) finish() {
	r.t.Helper()
	defer r.commits.Close()
	defer r.index.Close()
	r.Expect(r.index.Wait()).To(Succeed())
}

// search returns all that the command would print from, as JSON.
func (r *logRun) search(index *LogIndex, query LogQuery) (result string, usedIndex bool) {
	r.t.Helper()
	search := NewLogSearch(r.repo, r.commits, index, query)
	var entries []LogEntry
	r.Expect(search.Run(r.t.Context(), func(entry LogEntry) { entries = append(entries, entry) })).To(Succeed())
	summary := search.Summary(r.t.Context())
	if summary.Outcome != LogNeverChanged {
		// The command does not print them.
		summary.OtherClusters = nil
	}
	encoded, err := json.MarshalIndent([]any{entries, summary}, "", " ")
	r.Expect(err).NotTo(HaveOccurred())
	return string(encoded), search.index != nil
}

// SEED names the first of the three seeds.
func TestLogGivesTheSameWithTheIndexAsWithout(t *testing.T) {
	first, _ := strconv.ParseUint(os.Getenv("SEED"), 10, 64)
	for seed := first; seed < first+3; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			r := &randomHistory{Rand: rand.New(rand.NewPCG(seed, 0)), t: t, repo: historytest.NewRepo(t)}
			folders := []string{".", "clusters", historytest.Folder("east")}
			options := repository.Options{Repo: r.repo.Dir, Path: folders[seed%3]}
			cacheDir := t.TempDir()
			r.push(15)
			r.merge()
			startLogRun(t, options, cacheDir).finish()

			for _, change := range []func(){func() { r.push(5) }, r.merge, r.rewind} {
				change()
				run := startLogRun(t, options, cacheDir)
				run.Expect(run.index.Wait()).To(Succeed())
				for i := range 10 {
					query := r.query()
					if i == 0 {
						query = LogQuery{WithDiffs: true}
					}
					want, _ := run.search(nil, query)
					got, usedIndex := run.search(run.index, query)
					run.Expect(udiff.Unified("without", "with", want, got)).To(BeEmpty(), "%+v", query)
					run.Expect(usedIndex).To(BeTrue(), "%+v", query)
				}
				run.finish()
			}
		})
	}
}

func TestLogAnswersWithoutAnIndexThatIsNewOrLost(t *testing.T) {
	options, cacheDir := repository.Options{Repo: historytest.NewFleet(t).Dir}, t.TempDir()
	first := startLogRun(t, options, cacheDir)
	want, usedIndex := first.search(first.index, LogQuery{})
	first.Expect(usedIndex).To(BeFalse())
	first.Expect(want).To(ContainSubstring("Deployment"))
	first.Expect(first.index.Indexed(t.Context())).To(BeZero(), "filling must not compete with the search")
	first.finish()

	second := startLogRun(t, options, cacheDir)
	second.Expect(second.index.Wait()).To(Succeed())
	files, err := filepath.Glob(filepath.Join(second.commits.IndexDir, "*"))
	second.Expect(files, err).NotTo(BeEmpty())
	for _, file := range files {
		second.Expect(os.Remove(file)).To(Succeed())
	}
	got, usedIndex := second.search(second.index, LogQuery{})
	second.Expect(got).To(Equal(want))
	second.Expect(usedIndex).To(BeFalse())
	second.finish()
}

func TestLogOfAShallowCloneIgnoresTheIndexOfADeeperOne(t *testing.T) {
	origin, dir, cacheDir := historytest.NewFleet(t), filepath.Join(t.TempDir(), "clone"), t.TempDir()
	origin.Git("clone", "--bare", "file://"+origin.Dir, dir)
	deep := startLogRun(t, repository.Options{Repo: dir}, cacheDir)
	deep.finish()

	deep.Expect(os.RemoveAll(dir)).To(Succeed())
	origin.Git("clone", "--bare", "--depth=2", "file://"+origin.Dir, dir)
	shallow := startLogRun(t, repository.Options{Repo: dir}, cacheDir)
	defer shallow.commits.Close()
	query := LogQuery{Scope: scope.Scope{Namespaces: []string{"nowhere"}}}
	search := NewLogSearch(shallow.repo, shallow.commits, shallow.index, query)
	shallow.Expect(search.Run(t.Context(), func(LogEntry) {})).To(Succeed())
	shallow.Expect(search.Summary(t.Context()).Outcome).To(Equal(LogShallow))
}

func TestLogFetchesADamagedCopyAgain(t *testing.T) {
	g := NewWithT(t)
	server, err := fleet.StartGit(t.TempDir())
	g.Expect(err).NotTo(HaveOccurred())
	defer server.Close()
	hosted, err := server.NewRepo("repo")
	g.Expect(err).NotTo(HaveOccurred())
	r := &randomHistory{Rand: rand.New(rand.NewPCG(1, 0)), t: t, repo: historytest.InitRepo(t, hosted.Dir)}
	r.push(20)
	login := func(context.Context, remote.URL) (remote.Credentials, error) {
		return remote.Credentials{Username: fleet.GitUser, Password: server.Password}, nil
	}
	options, cacheDir := repository.Options{Repo: hosted.URL, Credentials: login}, t.TempDir()
	first := startLogRun(t, options, cacheDir)
	want, _ := first.search(nil, LogQuery{WithDiffs: true})
	first.finish()

	packs, err := filepath.Glob(filepath.Join(cacheDir, "branches", "*", "clone", "packs", "*.pack"))
	g.Expect(packs, err).To(HaveLen(1))
	data, err := os.ReadFile(packs[0])
	g.Expect(err).NotTo(HaveOccurred())
	// A pack has the commits first, so only the search finds this.
	clear(data[len(data)-300:])
	g.Expect(os.WriteFile(packs[0], data, 0o600)).To(Succeed())
	second := startLogRun(t, options, cacheDir)
	got, _ := second.search(second.index, LogQuery{WithDiffs: true})
	g.Expect(got).To(Equal(want))
	g.Expect(packs[0]).NotTo(BeAnExistingFile())
	second.finish()
}
