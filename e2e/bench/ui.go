package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/backflow-hub/backflow/e2e/bench/internal/fleethistory"
	"github.com/backflow-hub/backflow/e2e/fleet"
)

// The goals of the page and its index.
const (
	pageGoal         = 100 * time.Millisecond
	arrivalGoal      = time.Second
	commitsPerSecond = 2000
	addedMemoryGoal  = 150
)

// pastFleet is a repository with the history of 100 clusters.
type pastFleet struct {
	repo    *fleet.Repo
	commits int
	changes []fleethistory.Change
	// cacheDir is shared by ui and log, as a user's is.
	cacheDir string
}

// benchUI measures the page on a long history, first with backflow ui and then on a hub.
func benchUI(b *bench) {
	commits := size("COMMITS", 100_000)
	if least := 10 * fleethistory.MinCommits; commits < least {
		must(fmt.Errorf("COMMITS must be at least %d, and not %d", least, commits))
	}
	long := b.makePastFleet(b.repo, commits)
	short := b.makePastFleet(mustGet(b.fleet.Git.NewRepo("short")), commits/10)

	idle := b.idleUIMemory()
	shortSite := b.startUI(short)
	shortSite.awaitIndex()
	site := b.startUI(long)
	b.reportIndexing("ui", site, long)
	b.reportPages("ui", site, long)
	b.reportGrowth(site, long, shortSite, short)
	b.reportOtherPages("ui", site)
	tip := long.repo.Head("main")
	b.reportArrivalByHand(site, long)
	b.reportAddedMemory("ui", site, idle, "on one commit")
	site.process.Terminate()
	shortSite.process.Terminate()

	b.reportIndexedLog(long)
	// The hub's pages are checked against the generated history alone.
	mustGet(long.repo.Git("update-ref", "refs/heads/main", tip))
	b.benchHubUI(long)
}

func (b *bench) makePastFleet(repo *fleet.Repo, commits int) *pastFleet {
	past := &pastFleet{repo: repo, commits: commits, cacheDir: mustGet(os.MkdirTemp(b.fleet.Dir, "cache-"))}
	reader, writer := io.Pipe()
	go func() {
		var err error
		past.changes, err = fleethistory.Write(writer, commits, time.Now())
		writer.CloseWithError(err)
	}()
	b.fastImport(repo.Dir, reader)
	// The deltas of fast-import are not those that a Git host has.
	mustGet(repo.Git("repack", "-adfq"))
	return past
}

func (b *bench) startUI(past *pastFleet) *site {
	address := fleet.FreeAddress()
	s := &site{ctx: b.ctx, page: fleet.Page{URL: "http://" + address, Client: http.DefaultClient}, started: time.Now()}
	s.process = mustGet(b.fleet.Run(fmt.Sprint("ui-", past.commits), nil, b.binary,
		"ui", "--repo", past.repo.Dir, "--cache-dir", past.cacheDir, "--bind-address", address))
	return s
}

// idleUIMemory returns the peak of backflow ui with next to no history.
func (b *bench) idleUIMemory() float64 {
	repo := mustGet(b.fleet.Git.NewRepo("one"))
	must(repo.Commit("main", map[string]string{"app.yaml": deployment(0)}))
	site := b.startUI(&pastFleet{repo: repo, commits: 1, cacheDir: mustGet(os.MkdirTemp(b.fleet.Dir, "cache-"))})
	defer site.process.Terminate()
	site.awaitIndex()
	return readMemory(site.process, "VmHWM")
}

func (b *bench) reportIndexing(name string, site *site, past *pastFleet) {
	firstPage, all := site.awaitIndex()
	b.report(name+": from the start to the first changes", seconds(firstPage), figure{})
	b.report(fmt.Sprintf("%s: first indexing of %s commits", name, thousands(past.commits)),
		seconds(all), seconds(time.Duration(past.commits)*time.Second/commitsPerSecond))
	b.report(name+": commits a second in it", count(float64(past.commits)/all.Seconds()), figure{})
}

func (b *bench) reportAddedMemory(name string, site *site, idle float64, against string) {
	b.add(row{
		work:     name + ": peak memory through all of that",
		measured: mebibytes(readMemory(site.process, "VmHWM")),
		baseline: mebibytes(idle),
		against:  against,
		limit:    mebibytes(idle + addedMemoryGoal),
	})
}

// reportIndexedLog compares backflow log with git log, for one Deployment of one cluster.
func (b *bench) reportIndexedLog(past *pastFleet) {
	const cluster = 7
	folder := fleethistory.Folder(cluster)
	gitTook, want := b.timeLog("commit ", "git", "-C", past.repo.Dir, "log", "main", "--",
		folder+"/shop/apps/deployments/api.yaml")
	for _, choice := range [][]string{{"--cluster", clusterName(cluster)}, {"--path", folder}} {
		args := []string{"log", "deploy/api", "-n", "shop", "--repo", past.repo.Dir, "--cache-dir", past.cacheDir}
		args = append(args, choice...)
		first := b.timeCommand(b.binary, args...)
		// A subject may name the object too. Only the line of a change has a file after it.
		took, got := b.timeLog(" Deployment shop/api  "+folder, b.binary, args...)
		if got != want || want == 0 {
			must(fmt.Errorf("backflow log lists %d commits, and git log %d", got, want))
		}
		b.add(row{
			work:     "log of one object, with " + choice[0],
			measured: milliseconds(took),
			baseline: milliseconds(gitTook),
			against:  "git log",
			limit:    milliseconds(gitTook),
		})
		b.report("log: its first run after ui, with "+choice[0], milliseconds(first), figure{})
	}
}
