package main

import (
	"bufio"
	"database/sql"
	"io"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/spf13/cobra"

	"github.com/backflow-hub/backflow/internal/historytest"
	"github.com/backflow-hub/backflow/internal/index"
	"github.com/backflow-hub/backflow/internal/repository"
)

// logInPipe is a run of backflow log that prints into a pipe.
type logInPipe struct {
	stdout *os.File
	result chan error
}

func startLog(t *testing.T, flags ...string) logInPipe {
	reading, writing, err := os.Pipe()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { _, _ = reading.Close(), writing.Close() })
	c, cmd := &logCommand{}, &cobra.Command{}
	c.bindAll(cmd)
	NewWithT(t).Expect(cmd.ParseFlags(flags)).To(Succeed())
	c.out.writer = writing
	run := logInPipe{stdout: reading, result: make(chan error, 1)}
	go func() { run.result <- c.run(t.Context(), nil) }()
	return run
}

// lockIndex keeps everybody from writing to an index, so that it fills as slowly as that of a long history.
func lockIndex(t *testing.T, dir string) (unlock func()) {
	g := NewWithT(t)
	files, err := filepath.Glob(filepath.Join(dir, "*.db"))
	g.Expect(files, err).To(HaveLen(1))
	db, err := sql.Open("sqlite", "file:"+files[0]+"?_txlock=immediate")
	g.Expect(err).NotTo(HaveOccurred())
	tx, err := db.BeginTx(t.Context(), nil)
	g.Expect(err).NotTo(HaveOccurred())
	unlock = sync.OnceFunc(func() { _, _ = tx.Rollback(), db.Close() })
	t.Cleanup(unlock)
	return unlock
}

func TestLogWaitsForItsIndexOnlyAfterAWholeSearch(t *testing.T) {
	// A run that waits for the lock gives up only after a minute.
	const patience = 30 * time.Second
	g, fleet, cacheDir := NewWithT(t), historytest.NewFleet(t), t.TempDir()
	cache, err := (&repository.Repository{LocalDir: fleet.Dir}).OpenCache(cacheDir)
	g.Expect(err).NotTo(HaveOccurred())
	changes, err := index.Open(cache.IndexDir())
	g.Expect(err).NotTo(HaveOccurred())
	defer changes.Close()
	unlock := lockIndex(t, cache.IndexDir())
	start := func(flags ...string) logInPipe {
		return startLog(t, append(flags, "--repo", fleet.Dir, "--cache-dir", cacheDir)...)
	}

	limited, recent := start("--limit=1"), start("--since=2026-01-01")
	// The list is written at once, so no write fails.
	abandoned := start("--output=json")
	whole := start("--limit=1000")
	g.Expect(bufio.NewReader(abandoned.stdout).ReadString('\n')).To(Equal("[\n"))
	g.Expect(abandoned.stdout.Close()).To(Succeed())
	for _, run := range []logInPipe{limited, recent, abandoned} {
		g.Eventually(run.result, patience).Should(Receive(Succeed()))
	}

	g.Expect(io.ReadAll(whole.stdout)).To(ContainSubstring(fleet.Commits[0][:10]))
	g.Expect(whole.result).NotTo(Receive())
	unlock()
	g.Eventually(whole.result, patience).Should(Receive(Succeed()))
	g.Expect(changes.Status(t.Context(), index.Folder{Branch: repository.IndexBranch, Path: "."})).
		To(ConsistOf(HaveField("Filling", false)))

	// The other runs free the index in the background. SQLite removes its log with the last connection.
	changes.Close()
	g.Eventually(filepath.Glob, patience).WithArguments(filepath.Join(cache.IndexDir(), "*-wal")).Should(BeEmpty())
}
