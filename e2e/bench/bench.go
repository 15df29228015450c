package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

const namespace = "bench"

// bench is one cluster that is both hub and source, and one repository.
type bench struct {
	ctx     context.Context
	fleet   *fleet.Fleet
	cluster *fleet.Cluster
	hub     *fleet.Hub
	repo    *fleet.Repo
	table   io.Writer
	binary  string
	// pushed is when the Git server last finished taking a push.
	pushed          atomic.Pointer[time.Time]
	pushes, serving atomic.Int64
}

func newBench(ctx context.Context, f *fleet.Fleet, table io.Writer) *bench {
	b := &bench{ctx: ctx, fleet: f, table: table, binary: need(fleet.Backflow(ctx, false, os.Stdout)), repo: need(f.Git.NewRepo("bench"))}
	b.pushed.Store(&time.Time{})
	b.repo.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		b.serving.Add(1)
		defer b.serving.Add(-1)
		if next.ServeHTTP(w, r); strings.HasSuffix(r.URL.Path, "git-receive-pack") {
			b.pushed.Store(new(time.Now()))
			b.pushes.Add(1)
		}
	})
	return b
}

// start starts the hub, and the cluster unless that is there already.
func (b *bench) start(hubFlags ...string) {
	if b.cluster == nil {
		b.cluster = need(b.fleet.StartCluster(b.ctx, fleet.ClusterOptions{Name: "bench"}))
	}
	b.hub = need(b.cluster.InstallHub(b.ctx, b.binary))
	b.startHub(hubFlags...)
	must(b.hub.Join(b.ctx, "bench", b.cluster.Kubeconfig(b.cluster.Token(fleet.Admin))))
	b.apply(`
apiVersion: v1
kind: Namespace
metadata: {name: bench}
---
apiVersion: v1
kind: Secret
metadata: {name: git, namespace: bench, labels: {hub: own}}
stringData: {password: %s}`, b.fleet.Git.Password)
	b.setWindow("0s")
}

func (b *bench) startHub(flags ...string) {
	must(b.hub.Start(b.ctx, append(flags, strings.Fields(os.Getenv("HUB_FLAGS"))...)...))
}

func (b *bench) setWindow(window string) {
	b.apply(`
apiVersion: configbutler.ai/v1alpha3
kind: GitProvider
metadata: {name: git, namespace: bench}
spec: {url: %q, secretRef: {name: git}, allowedBranches: [main], push: {commitWindow: %s}}`, b.repo.URL, window)
}

func (b *bench) apply(format string, args ...any) {
	must(fleet.ApplyYAML(b.ctx, b.cluster, fmt.Sprintf(format, args...)))
}

// mirror makes a target and then its rule, and returns the time from that rule to the last push.
func (b *bench) mirror(path, spec, rule string) time.Duration {
	b.apply(`
apiVersion: configbutler.ai/v1alpha3
kind: GitTarget
metadata: {name: bench, namespace: bench}
spec: {providerRef: {name: git}, clusterProviderRef: {name: bench}, branch: main, path: %s, %s}`, path, spec)
	must(b.cluster.AwaitReady(b.ctx, "GitTarget", namespace, "bench"))
	started := time.Now()
	b.apply(`
apiVersion: configbutler.ai/v1alpha3
kind: WatchRule
metadata: {name: bench, namespace: bench}
spec: {targetRef: {name: bench}, rules: [%s]}`, rule)
	must(b.cluster.AwaitReady(b.ctx, "WatchRule", namespace, "bench"))
	return b.pushed.Load().Sub(started)
}

func (b *bench) expectFiles(want int) {
	if got := len(need(b.repo.Files("main"))); got != want {
		must(fmt.Errorf("the repository has %d files, not %d", got, want))
	}
}

func (b *bench) commits() int {
	return need(strconv.Atoi(strings.TrimSpace(need(b.repo.Git("rev-list", "--count", "main")))))
}

// awaitCommits waits until the branch has that many, and the push of the last has ended.
func (b *bench) awaitCommits(count int) {
	must(fleet.Await(b.ctx, 2*time.Minute, func() error {
		if b.serving.Load() > 0 || b.commits() < count || b.serving.Load() > 0 {
			return errors.New("the commits have not arrived")
		}
		return nil
	}))
}

// medianEdit is the time from sending an edit to the end of its push, on an idle branch.
func (b *bench) medianEdit(edit func(i int)) time.Duration {
	var samples []time.Duration
	for i := range 15 {
		// The branch is idle once the push interval has passed.
		// The odd length spreads the edits over the period of the audit batches.
		time.Sleep(1200*time.Millisecond + time.Duration(i)*7*time.Millisecond)
		started := time.Now()
		edit(i)
		must(fleet.Await(b.ctx, time.Minute, func() error {
			if b.pushed.Load().Before(started) {
				return errors.New("the edit was not pushed")
			}
			return nil
		}))
		samples = append(samples, b.pushed.Load().Sub(started))
	}
	slices.Sort(samples)
	return samples[len(samples)/2]
}

func concurrently(count int, fn func(i int) error) {
	var group errgroup.Group
	group.SetLimit(8)
	for i := range count {
		group.Go(func() error { return fn(i) })
	}
	must(group.Wait())
}

// cpuTime is what the hub has used so far. Linux counts it in hundredths of a second.
func (b *bench) cpuTime() time.Duration {
	fields := strings.Fields(string(need(os.ReadFile(fmt.Sprintf("/proc/%d/stat", b.hub.PID())))))
	return time.Duration(need(strconv.Atoi(fields[13]))+need(strconv.Atoi(fields[14]))) * 10 * time.Millisecond
}

// peakMemory is the hub's peak resident size, which only Linux tells.
func (b *bench) peakMemory() string {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", b.hub.PID()))
	m := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(status)
	if m == nil {
		return "unknown"
	}
	return fmt.Sprintf("%d MiB", need(strconv.Atoi(string(m[1])))>>10)
}

func (b *bench) report(work, measured, goal string) {
	_, _ = fmt.Fprintf(b.table, "%s\t%s\t%s\n", work, measured, goal)
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.2f s", d.Seconds()) }

func milliseconds(d time.Duration) string { return fmt.Sprintf("%d ms", d.Milliseconds()) }
