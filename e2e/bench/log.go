package main

import (
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const logCommits = 10_000

// benchLog follows one of 3,000 Deployments, which are in one folder or spread over a fleet's.
func benchLog(b *bench) {
	for i, shape := range []struct {
		name string
		file func(i int) string
		// paths are those to search, of which each holds the followed object.
		paths []string
	}{
		{"one folder", func(i int) string { return fmt.Sprintf("live/bench/deployments/app-%d.yaml", i) }, []string{"."}},
		{"100 folders", func(i int) string {
			return fmt.Sprintf("clusters/c%d/team-%d/deployments/app-%d.yaml", i%10, i/10%10, i)
		}, []string{"clusters/c0", "."}},
	} {
		repo := need(b.fleet.Git.NewRepo(fmt.Sprint("log-", i)))
		b.fastImport(repo.Dir, logHistory(shape.file))
		// The deltas of fast-import are not those that a Git host sends.
		need(repo.Git("repack", "-adfq"))
		clone := filepath.Join(repo.Dir, "clone")
		need(repo.Git("clone", "--quiet", "--no-local", "--bare", ".", clone))

		const followed = 1500
		theirs, want := b.timeLog("commit ", "git", "-C", clone, "log", "main", "--", shape.file(followed))
		for _, path := range shape.paths {
			ours, got := b.timeLog(" Deployment bench/", b.binary, "log", fmt.Sprint("deploy/app-", followed), "-n", namespace, "--repo", clone, "--branch", "main", "--path", path)
			if got != want || want < 100 {
				must(fmt.Errorf("backflow log lists %d commits, and git log %d", got, want))
			}
			b.add(row{fmt.Sprintf("log in 10,000 commits: %s, --path %s", shape.name, path), milliseconds(ours), milliseconds(theirs), milliseconds(2 * theirs), "git log"})
		}
	}
}

// logHistory is for git fast-import. After the first, each commit edits one file, and each hundredth the same.
func logHistory(file func(i int) string) *bytes.Buffer {
	var stream bytes.Buffer
	write := func(i, version int) {
		text := strings.Replace(deployment(i), ":1.0.0", fmt.Sprint(":1.0.", version), 1)
		fmt.Fprintf(&stream, "M 100644 inline %s\ndata %d\n%s\n", file(i), len(text), text)
	}
	for n := range logCommits {
		message := fmt.Sprintf("Change number %d\n\nCluster: bench\nGit-Target: bench/bench\nField-Manager: kubectl\n", n)
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter Alice <alice@example.com> %d +0000\ndata %d\n%s\n", 1_700_000_000+60*n, len(message), message)
		switch {
		case n == 0:
			for i := range folderSize {
				write(i, 0)
			}
		case n%100 == 0:
			write(1500, n)
		default:
			write(n*7919%folderSize, n)
		}
	}
	return &stream
}

// timeLog returns the median time of a command, and how often it prints the marker.
func (b *bench) timeLog(marker, program string, args ...string) (_ time.Duration, count int) {
	took := median(7, func(int) time.Duration {
		started := time.Now()
		out := need(exec.CommandContext(b.ctx, program, args...).Output())
		took := time.Since(started)
		count = bytes.Count(out, []byte(marker))
		return took
	})
	return took, count
}
