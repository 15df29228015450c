package remote

import (
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

var us = Person{"Backflow", "backflow@example.com"}

type files = map[string]string

// fixture is an empty repository on a real Git server.
type fixture struct {
	*testing.T
	server *fleet.GitServer
	repo   *fleet.Repo
	remote *Remote
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	f := &fixture{T: t}
	var err error
	f.server, err = fleet.StartGit(t.TempDir())
	check(t, err)
	t.Cleanup(f.server.Close)
	f.repo, err = f.server.NewRepo("repo")
	check(t, err)
	f.remote = connect(t, f.repo.URL, Credentials{Username: fleet.GitUser, Password: f.server.Password})
	return f
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got the error %v, want one with %q", err, text)
	}
}

func connect(t *testing.T, address string, c Credentials) *Remote {
	t.Helper()
	u, err := ParseURL(address)
	check(t, err)
	r, err := New(u, c)
	check(t, err)
	return r
}

// edit writes files, and removes those with empty content.
func edit(t *testing.T, tree *Tree, changes files) *Tree {
	t.Helper()
	contents := map[string]*string{}
	for name, content := range changes {
		if contents[name] = nil; content != "" {
			contents[name] = &content
		}
	}
	tree, err := tree.With(contents)
	check(t, err)
	return tree
}

func filesOf(tree *Tree) files {
	found := files{}
	Diff(nil, tree, func(name string, e *Entry) {
		if content, ok := e.Content(); ok {
			found[name] = content
		}
	})
	return found
}

func (f *fixture) git(args ...string) string {
	f.Helper()
	out, err := f.repo.Git(args...)
	check(f.T, err)
	return strings.TrimSpace(out)
}

// byHand pushes to main as a person.
func (f *fixture) byHand(changes files) {
	f.Helper()
	check(f.T, f.repo.Commit("main", changes))
}

// fetch reads main, and holds the result against what git reads.
func (f *fixture) fetch(have Commit, since ...Hash) *History {
	f.Helper()
	h, err := f.remote.Fetch(f.Context(), "main", have, since...)
	check(f.T, err)
	f.assertAt("main", h.Head.Commit)
	return h
}

func (f *fixture) assertAt(branch string, c Commit) {
	f.Helper()
	want, err := f.repo.Files(branch)
	check(f.T, err)
	if got := filesOf(c.Tree); !maps.Equal(got, want) {
		f.Fatalf("got the files %.200q, want %.200q", got, want)
	}
	if got, want := c.Hash.String()+"\n"+c.Tree.Hash().String(), f.git("rev-parse", branch, branch+"^{tree}"); got != want {
		f.Fatalf("got the commit and tree %q, want %q", got, want)
	}
}

// pack makes a commit of each set of changes.
func (f *fixture) pack(base Commit, commits ...files) *Pack {
	f.Helper()
	p := NewPack(base)
	for _, changes := range commits {
		check(f.T, p.Commit(edit(f.T, p.Tip().Tree, changes), Header{Author: us, Committer: us, When: time.Now(), Message: "Mirror"}))
	}
	return p
}

// push adds commits to main, and returns its new head.
func (f *fixture) push(head Head, commits ...files) Head {
	f.Helper()
	p := f.pack(head.Commit, commits...)
	check(f.T, f.remote.Push(f.Context(), "main", head, p))
	f.assertAt("main", p.Tip())
	return Head{p.Tip(), true}
}
