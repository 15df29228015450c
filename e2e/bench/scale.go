package main

import (
	"bytes"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

// startAfresh gives a new hub process an empty repository and no target.
func (b *bench) startAfresh(repo string) {
	b.hub.Terminate()
	for _, kind := range []string{"WatchRule", "GitTarget"} {
		must(client.IgnoreNotFound(b.cluster.Delete(b.ctx, fleet.Named(kind, namespace, "bench"))))
	}
	must(b.cluster.Delete(b.ctx, fleet.Named("GitProvider", namespace, "git")))
	b.useRepo(repo)
	b.setWindow("0s")
	b.startHub()
}

func benchScale(b *bench) {
	const small, large = 2000, 20_000
	type result struct{ first, cpu, edit, memory figure }
	measure := func(from, to int) (r result) {
		concurrently(to-from, func(i int) error { return b.cluster.Create(b.ctx, need(fleet.Objects(deployment(from + i)))[0]) })
		b.startAfresh(fmt.Sprint("scale-", to))
		before := b.cpuTime()
		r.first = seconds(b.mirror("live", "", "{resources: [deployments]}"))
		r.cpu = seconds(b.cpuTime() - before)
		b.expectFiles(to)
		r.edit = milliseconds(b.medianEdit(func(i int) { must(b.setImage(i, fmt.Sprint(to))) }))
		r.memory = b.peakMemory()
		return r
	}
	b.start()
	few, many := measure(0, small), measure(small, large)
	b.hub.Terminate()
	stock := seconds(b.stockMirror(large))
	b.add(row{"first mirror of 20,000 Deployments", many.first, stock, stock.times(0.5), "kubectl and git"})
	b.add(row{"CPU time for it", many.cpu, few.cpu, few.cpu.times(11), "for 2,000"})
	b.add(row{"one edit among 20,000", many.edit, few.edit, few.edit.times(3), "among 2,000"})
	b.add(row{work: "peak memory with 20,000", measured: many.memory, baseline: few.memory, against: "with 2,000"})
	b.report("peak memory for each further object", figure{(many.memory.value - few.memory.value) * 1024 / (large - small), "%.1f KiB"}, figure{6, "%.0f KiB"})
}

// stockMirror is kubectl get -o yaml, a file for each item through git fast-import, and a push.
func (b *bench) stockMirror(want int) time.Duration {
	b.useRepo("stock")
	local, remote := filepath.Join(b.fleet.Dir, "stock"), need(url.Parse(b.repo.URL))
	remote.User = url.UserPassword(fleet.GitUser, b.fleet.Git.Password)
	b.timed("git", "init", "--quiet", "--bare", local)
	kubectl := need(fleet.Tool(b.ctx, "kubectl", os.Stdout))

	started := time.Now()
	list := need(exec.CommandContext(b.ctx, kubectl, "--kubeconfig", b.cluster.KubeconfigPath, "--cache-dir", filepath.Join(b.fleet.Dir, "kubectl"),
		"get", "deployments", "-n", namespace, "-o", "yaml").Output())
	stream := bytes.NewBufferString("commit refs/heads/main\ncommitter A <a@example.com> 0 +0000\ndata 0\n")
	name := regexp.MustCompile(`\n    name: (.*)`)
	for _, item := range strings.Split(string(list), "\n- ")[1:] {
		fmt.Fprintf(stream, "M 100644 inline live/%s.yaml\ndata %d\n%s\n", name.FindStringSubmatch(item)[1], len(item), item)
	}
	b.fastImport(local, stream)
	b.timed("git", "-C", local, "push", "--quiet", remote.String(), "main")
	took := time.Since(started)
	b.expectFiles(want)
	return took
}

func (b *bench) fastImport(dir string, stream *bytes.Buffer) {
	cmd := exec.CommandContext(b.ctx, "git", "-C", dir, "fast-import", "--quiet")
	cmd.Stdin, cmd.Stderr = stream, os.Stderr
	must(cmd.Run())
}

// benchStartUp times a hub from its start until it has pushed a change that was made while it was down.
func benchStartUp(b *bench) {
	b.start()
	b.createDeployments(100)
	measure := func(commits int) figure {
		b.startAfresh(fmt.Sprint("history-", commits))
		stream := &bytes.Buffer{}
		for i := range commits {
			text := fmt.Sprintln("entry", i)
			fmt.Fprintf(stream, "commit refs/heads/main\ncommitter A <a@example.com> %d +0000\ndata 0\nM 100644 inline notes/%d.txt\ndata %d\n%s\n", 1e9+int64(i), i%100, len(text), text)
		}
		b.fastImport(b.repo.Dir, stream)
		b.mirror("live", "", "{resources: [deployments]}")
		return milliseconds(median(7, func(i int) time.Duration {
			b.hub.Terminate()
			must(b.setImage(i, fmt.Sprint(commits)))
			started := time.Now()
			b.startHub()
			return b.awaitPush(started)
		}))
	}
	short, long := measure(1), measure(50_000)
	b.add(row{"start-up on a branch of 50,000 commits", long, short, short.times(1.5), "on one commit"})
}
