package main

import (
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const (
	logCommits = 10_000
	// loggedDeployment is the number of the Deployment whose history is listed.
	loggedDeployment = 1500
)

// layout is a way to spread the Deployments over a repository.
type layout struct {
	name string
	file func(i int) string
	// paths are the folders to search. Each holds the logged Deployment.
	paths []string
}

func layouts() []layout {
	return []layout{
		{
			name:  "one folder",
			file:  func(i int) string { return fmt.Sprintf("live/bench/deployments/app-%d.yaml", i) },
			paths: []string{"."},
		},
		{
			name: "100 folders",
			file: func(i int) string {
				return fmt.Sprintf("clusters/c%d/team-%d/deployments/app-%d.yaml", i%10, i/10%10, i)
			},
			paths: []string{"clusters/c0", "."},
		},
	}
}

// benchLog compares backflow log with git log, for the history of one of 3,000 Deployments.
func benchLog(b *bench) {
	for i, layout := range layouts() {
		repo := mustGet(b.fleet.Git.NewRepo(fmt.Sprint("log-", i)))
		b.fastImport(repo.Dir, logHistory(layout.file))
		// The deltas of fast-import are not those that a Git host sends.
		mustGet(repo.Git("repack", "-adfq"))
		clone := filepath.Join(repo.Dir, "clone")
		mustGet(repo.Git("clone", "--quiet", "--no-local", "--bare", ".", clone))

		gitTook, want := b.timeLog("commit ", "git", "-C", clone, "log", "main", "--", layout.file(loggedDeployment))
		for _, path := range layout.paths {
			args := []string{
				"log", fmt.Sprint("deploy/app-", loggedDeployment), "-n", namespace, "--repo", clone,
				"--branch", "main", "--path", path, "--cache-dir", filepath.Join(repo.Dir, "cache"),
			}
			first := b.timeCommand(b.binary, args...)
			b.report(fmt.Sprintf("log's first run, which indexes: %s, --path %s", layout.name, path),
				milliseconds(first), figure{})
			took, got := b.timeLog(" Deployment bench/", b.binary, args...)
			if got != want || want < 100 {
				must(fmt.Errorf("backflow log lists %d commits, and git log %d", got, want))
			}
			b.add(row{
				work:     fmt.Sprintf("log in 10,000 commits: %s, --path %s", layout.name, path),
				measured: milliseconds(took),
				baseline: milliseconds(gitTook),
				against:  "git log",
				limit:    milliseconds(2 * gitTook),
			})
		}
	}
}

// logHistory returns a history whose first commit adds all the Deployments. Each later commit edits one, and every
// hundredth edits the logged one.
func logHistory(file func(i int) string) *importStream {
	stream := &importStream{}
	write := func(i, version int) {
		stream.addFile(file(i), strings.Replace(deployment(i), ":1.0.0", fmt.Sprint(":1.0.", version), 1))
	}
	for n := range logCommits {
		message := fmt.Sprintf("Change number %d\n\n", n) +
			"Cluster: bench\nGit-Target: bench/bench\nField-Manager: kubectl\n"
		stream.printf("commit refs/heads/main\ncommitter Alice <alice@example.com> %d +0000\ndata %d\n%s\n",
			1_700_000_000+60*n, len(message), message)
		switch {
		case n == 0:
			for i := range folderSize {
				write(i, 0)
			}
		case n%100 == 0:
			write(loggedDeployment, n)
		default:
			// Multiplying by a prime spreads the edits over the files.
			write(n*7919%folderSize, n)
		}
	}
	return stream
}

// timeLog returns the median time of a command, and how often it prints the marker.
func (b *bench) timeLog(marker, program string, args ...string) (_ time.Duration, count int) {
	took := median(7, func(int) time.Duration {
		started := time.Now()
		out := mustGet(exec.CommandContext(b.ctx, program, args...).Output())
		took := time.Since(started)
		count = bytes.Count(out, []byte(marker))
		return took
	})
	return took, count
}
