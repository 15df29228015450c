package main

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

const (
	// ownDeployments is the size of the mirror whose edits are timed.
	ownDeployments = 20
	// busyBranches is more than the hub has workers or, as a rule, cores.
	busyBranches = 16
	// observation is how long a state that does not end by itself is measured.
	observation = 10 * time.Second
)

// benchNeighbours times one tenant's edits while another tenant keeps the hub busy.
func benchNeighbours(b *bench) {
	objects, overlaySize := size("OBJECTS", 20_000), size("OVERLAY", 1000)
	// With no interval between pushes, the edits can follow each other so closely that no stall hides between two.
	b.start("--push-interval=0s")
	b.createDeployments(ownDeployments)
	b.mirrorDeployments()
	// With more than three namespaces, all tenants share one watch.
	for i := range 3 {
		quiet := b.newTenant(fmt.Sprint("quiet-", i), 1)
		quiet.mirrorTo("main")
		quiet.awaitMirror("main")
	}
	large := b.newTenant("large", objects)

	alone := percentile(b.timeEditsDuring(func() { time.Sleep(observation / 2) }), 50)
	report := func(neighbour string, work func()) {
		b.add(row{
			work:     "the slowest edit beside " + neighbour,
			measured: milliseconds(slices.Max(b.timeEditsDuring(work))),
			baseline: milliseconds(alone),
			against:  "alone, median",
			limit:    milliseconds(alone + time.Second),
		})
	}
	report("a first mirror of "+thousands(objects), func() {
		large.mirrorTo("main")
		large.awaitMirror("main")
	})
	edits := max(1, objects/4)
	report("a backlog of "+thousands(edits)+" commits", func() { large.catchUpAfterOutage(edits) })
	report(fmt.Sprintf("%d providers whose host hangs", busyBranches), b.newTenant("slow", 1).hangHost)

	overlay := b.newTenant("overlay", 1)
	must(overlay.repo.Commit("main", overlayFilesIn(overlay.name, overlaySize)))
	report("an overlay of "+thousands(overlaySize), overlay.editOverlay)
	// This comes last, because the builds cannot be stopped.
	report(fmt.Sprintf("%d such overlays", busyBranches), overlay.buildOnManyBranches)
}

// timeEditsDuring makes one edit after another until work has returned. It returns how long each took to its push.
func (b *bench) timeEditsDuring(work func()) (samples []time.Duration) {
	// A panic is passed on, so that the deferred calls of this goroutine stop the servers.
	ended := make(chan any, 1)
	go func() {
		defer func() { ended <- recover() }()
		work()
	}()
	for {
		started := time.Now()
		must(b.setImage(len(samples)%ownDeployments, fmt.Sprint(started.UnixNano())))
		samples = append(samples, b.awaitPush(started))
		select {
		case failure := <-ended:
			if failure != nil {
				panic(failure)
			}
			return samples
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// catchUpAfterOutage edits Deployments while the Git host is down, and then waits until the host has them all.
func (t tenant) catchUpAfterOutage(edits int) {
	t.repo.Intercept(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		http.Error(w, "down for maintenance", http.StatusServiceUnavailable)
	})
	concurrently(edits, func(i int) error { return t.setImageIn(t.name, i, "2.0.0") })
	t.repo.Intercept(nil)
	t.awaitTag("2.0.0", edits)
}

// hangHost starts many mirrors, with changes to push, on a Git host that takes requests and answers none.
func (t tenant) hangHost() {
	var requests atomic.Int64
	release := make(chan struct{})
	defer close(release)
	t.repo.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		requests.Add(1)
		<-release
		next.ServeHTTP(w, r)
	})
	for i := range busyBranches {
		t.mirrorTo(fmt.Sprint("branch-", i))
	}
	must(t.setImageIn(t.name, 0, "2.0.0"))
	time.Sleep(observation)
	if requests.Load() < busyBranches {
		must(fmt.Errorf("only %d requests reached the host that hangs", requests.Load()))
	}
}

// editOverlay mirrors into the overlay on main, and waits until an edit has become a patch.
func (t tenant) editOverlay() {
	t.mirrorTo("main")
	t.awaitMirror("main")
	must(t.setImageIn(t.name, 0, "2.0.0"))
	t.awaitTag("2.0.0", 1)
	if !strings.Contains(mustGet(t.repo.Git("show", "main:live/kustomization.yaml")), "patches:") {
		must(errors.New("the edit did not become a patch in the overlay"))
	}
}

// buildOnManyBranches starts a mirror on each of many copies of main.
func (t tenant) buildOnManyBranches() {
	cpuBefore := t.cpuTime()
	for i := range busyBranches {
		branch := fmt.Sprint("branch-", i)
		mustGet(t.repo.Git("branch", branch, "main"))
		t.mirrorTo(branch)
	}
	time.Sleep(2 * observation)
	fmt.Printf("  (the hub used %s of CPU time meanwhile)\n", seconds(t.cpuTime()-cpuBefore))
}

func countFilesWithTag(repo *fleet.Repo, tag string) int {
	// Finding nothing is an error too.
	found, _ := repo.Git("grep", "--files-with-matches", ":"+tag, "main")
	return strings.Count(found, "\n")
}
