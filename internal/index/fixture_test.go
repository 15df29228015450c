package index

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/clonecache"
	"github.com/backflow-hub/backflow/internal/historytest"
)

// fixture is an index that follows a repository.
type fixture struct {
	*WithT
	*Index
	t        *testing.T
	ctx      context.Context
	repo     *historytest.Repo
	branch   clonecache.Branch
	follower *Follower
}

const (
	root  = "."
	east  = "clusters/east"
	west  = "clusters/west"
	north = "clusters/north"
)

// newFixture has read nothing yet.
func newFixture(t *testing.T, repo *historytest.Repo, paths ...string) *fixture {
	return openFixture(t, t.TempDir(), repo, clonecache.OpenLocal(repo.Dir, historytest.Branch), paths...)
}

func openFixture(t *testing.T, dir string, repo *historytest.Repo, branch clonecache.Branch, paths ...string) *fixture {
	f := &fixture{WithT: NewWithT(t), t: t, ctx: t.Context(), repo: repo, branch: branch}
	f.SetDefaultEventuallyTimeout(time.Minute)
	t.Cleanup(branch.Close)
	var err error
	f.Index, err = Open(dir)
	f.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(f.Close)
	f.follower = f.Follow("main", branch)
	f.setFolders(paths...)
	return f
}

// another is what a second process would have.
func (f *fixture) another(paths ...string) *fixture {
	return openFixture(f.t, f.dir, f.repo, clonecache.OpenLocal(f.repo.Dir, historytest.Branch), paths...)
}

func (f *fixture) setFolders(paths ...string) {
	var specs []FolderSpec
	for _, path := range paths {
		specs = append(specs, FolderSpec{Path: path})
	}
	f.follower.SetFolders(specs...)
}

func (f *fixture) update() {
	f.t.Helper()
	f.Expect(f.branch.Update(f.ctx)).To(Or(Succeed(), MatchError(clonecache.ErrNoBranch)))
}

func (f *fixture) sync() *fixture {
	f.t.Helper()
	f.update()
	f.Expect(f.follower.Sync(f.ctx)).To(Succeed())
	return f
}

// steps does some pieces of the follower's work. Each fills in only one commit.
func (f *fixture) steps(count int) {
	f.t.Helper()
	interrupt := make(chan struct{})
	close(interrupt)
	for range count {
		f.Expect(f.follower.step(f.ctx, interrupt)).To(BeFalse())
	}
}

// run follows the branch until the test ends.
func (f *fixture) run() {
	f.update()
	stopped := make(chan struct{})
	go func() { defer close(stopped); f.follower.Run(f.ctx) }()
	f.t.Cleanup(func() { <-stopped })
}

func (f *fixture) status(path string) Status {
	f.t.Helper()
	statuses, err := f.Status(f.ctx, Folder{"main", path})
	f.Expect(err).NotTo(HaveOccurred())
	return statuses[0]
}

// waitFor reads a folder's status whenever the index says that it has changed.
func (f *fixture) waitFor(path string, isReached func(Status) bool) {
	f.t.Helper()
	for timeout := time.After(time.Minute); ; {
		changed := f.Changed()
		if isReached(f.status(path)) {
			return
		}
		select {
		case <-changed:
		case <-timeout:
			f.t.Fatalf("the status is still %+v", f.status(path))
		}
	}
}

func hasChanges(count int) func(Status) bool {
	return func(s Status) bool { return !s.Filling && s.Changes == count }
}

func (f *fixture) list(filter Filter) []Change {
	f.t.Helper()
	page, err := f.List(f.ctx, Query{Filter: filter, Limit: 10_000})
	f.Expect(err).NotTo(HaveOccurred())
	return page.Changes
}

func (f *fixture) lines(filter Filter) []string { f.t.Helper(); return linesOf(f.list(filter)) }

func linesOf(changes []Change) []string {
	lines := []string{}
	for _, c := range changes {
		lines = append(lines, c.Cluster+" "+c.Summary)
	}
	return lines
}

func whole(paths ...string) (areas []Area) {
	for _, path := range paths {
		areas = append(areas, Area{Folder: Folder{"main", path}, All: true})
	}
	return areas
}

func only(path string, namespaces ...string) []Area {
	return []Area{{Folder: Folder{"main", path}, Namespaces: namespaces}}
}

func all() Filter { return Filter{Areas: whole(root)} }

func api(tag string) historytest.Object {
	return historytest.Deployment("shop", "api", "example.com/api:"+tag, 1)
}

// releases returns commits that each change one object, in east and west by turns.
func releases(first, count int) (commits []historytest.Commit) {
	for i := first; i < first+count; i++ {
		value := historytest.ConfigMap("shop", "release", fmt.Sprint(i))
		commits = append(commits, historytest.Mirror([]string{"east", "west"}[i%2], "alice", value))
	}
	return commits
}

func commitsOf(changes []Change) (hashes []string) {
	for _, c := range changes {
		hashes = append(hashes, c.Commit.String())
	}
	return slices.Compact(hashes)
}

func reversed(hashes []string) []string {
	hashes = slices.Clone(hashes)
	slices.Reverse(hashes)
	return hashes
}
