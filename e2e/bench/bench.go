package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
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
	*table
	binary string
	// pushed is when the Git server last finished taking a push.
	pushed          atomic.Pointer[time.Time]
	pushes, serving atomic.Int64
}

func newBench(ctx context.Context, f *fleet.Fleet, t *table) *bench {
	b := &bench{ctx: ctx, fleet: f, table: t, binary: need(fleet.Backflow(ctx, false, os.Stdout))}
	b.useRepo("bench")
	return b
}

func (b *bench) useRepo(name string) {
	b.repo = need(b.fleet.Git.NewRepo(name))
	b.pushed.Store(&time.Time{})
	b.repo.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		b.serving.Add(1)
		defer b.serving.Add(-1)
		if next.ServeHTTP(w, r); strings.HasSuffix(r.URL.Path, "git-receive-pack") {
			b.pushed.Store(new(time.Now()))
			b.pushes.Add(1)
		}
	})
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

// awaitGit waits until done, which is asked only between pushes so that it slows none.
func (b *bench) awaitGit(done func() bool) {
	asked := int64(-1)
	must(fleet.Await(b.ctx, 5*time.Minute, func() error {
		if pushes := b.pushes.Load(); pushes != asked && b.serving.Load() == 0 && time.Since(*b.pushed.Load()) > 1500*time.Millisecond {
			if asked = pushes; done() && b.serving.Load() == 0 {
				return nil
			}
			if b.serving.Load() > 0 {
				asked = -1
			}
		}
		return errors.New("the commits have not arrived")
	}))
}

// medianEdit is the time from sending an edit to the end of its push, on an idle branch.
func (b *bench) medianEdit(edit func(i int)) time.Duration {
	return median(15, func(i int) time.Duration {
		// The branch is idle once the push interval has passed.
		// The odd length spreads the edits over the period of the audit batches.
		time.Sleep(1200*time.Millisecond + time.Duration(i)*7*time.Millisecond)
		started := time.Now()
		edit(i)
		return b.awaitPush(started)
	})
}

// awaitPush returns the time from since to the end of a later push.
func (b *bench) awaitPush(since time.Time) time.Duration {
	must(fleet.Await(b.ctx, time.Minute, func() error {
		if b.pushed.Load().Before(since) {
			return errors.New("nothing was pushed")
		}
		return nil
	}))
	return b.pushed.Load().Sub(since)
}

func median(runs int, run func(i int) time.Duration) time.Duration {
	var samples []time.Duration
	for i := range runs {
		samples = append(samples, run(i))
	}
	slices.Sort(samples)
	return samples[runs/2]
}

func concurrently(count int, fn func(i int) error) {
	var group errgroup.Group
	group.SetLimit(8)
	for i := range count {
		group.Go(func() error { return fn(i) })
	}
	must(group.Wait())
}
