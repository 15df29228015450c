package remote

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPushToAnEmptyRepository(t *testing.T) {
	f := newFixture(t)
	h, err := f.remote.Fetch(t.Context(), "main", Commit{})
	check(t, err)
	if h.Head.Exists || !h.Head.Hash.IsZero() {
		t.Fatalf("got %+v", h.Head)
	}
	head := f.push(h.Head, files{"a/b.yaml": "1"})
	// A commit may leave nothing, and the next must still build on it.
	head = f.push(head, files{"a/b.yaml": ""})
	f.push(f.fetch(head.Commit, head.Hash).Head, files{"c": "2"})
	f.git("fsck", "--strict")
}

func TestAMissingBranchStartsFromTheDefaultOne(t *testing.T) {
	f := newFixture(t)
	f.byHand(files{"README": "hello"})
	h, err := f.remote.Fetch(t.Context(), "team/live", Commit{})
	check(t, err)
	if h.Head.Exists {
		t.Fatal("the branch exists")
	}
	p := f.pack(h.Head.Commit, files{"a": "1"})
	check(t, f.remote.Push(t.Context(), "team/live", h.Head, p))
	f.assertAt("team/live", p.Tip())
	f.assertAt("main", h.Head.Commit)
}

func TestPushNeverForces(t *testing.T) {
	for name, interfere := range map[string]func(*fixture){
		"a push before ours": func(f *fixture) { f.git("update-ref", "refs/heads/main", "other") },
		"a rewind":           func(f *fixture) { f.git("update-ref", "refs/heads/main", "main~") },
		"a deletion":         func(f *fixture) { f.git("update-ref", "-d", "refs/heads/main") },
		"a push during ours": func(f *fixture) {
			f.repo.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
				if r.Method == http.MethodPost {
					if _, err := f.repo.Git("update-ref", "refs/heads/main", "other"); err != nil {
						f.Error(err)
					}
				}
				next.ServeHTTP(w, r)
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			head := f.push(Head{}, files{"a": "1"}, files{"a": "2"})
			check(t, f.repo.Commit("other", files{"b": "1"}))
			interfere(f)
			p := f.pack(head.Commit, files{"a": "3"})
			if err := f.remote.Push(t.Context(), "main", head, p); !errors.Is(err, ErrMoved) {
				t.Errorf("got %v", err)
			}
			if strings.Contains(f.git("show-ref"), p.Tip().Hash.String()) {
				t.Error("the push landed")
			}
		})
	}
}

func TestPushRefusesAPackFromAnotherBase(t *testing.T) {
	f := newFixture(t)
	head := f.push(Head{}, files{"a": "1"})
	wantError(t, f.remote.Push(t.Context(), "main", head, f.pack(Commit{}, files{"b": "1"})), "would force")
	f.assertAt("main", head.Commit)
}

func TestManyCommitsGoInOneSmallPack(t *testing.T) {
	f := newFixture(t)
	// The folder's tree is longer than one copy instruction of a delta reaches.
	name := func(i int) string { return fmt.Sprintf("big/%0200d", i) }
	commits := []files{{}}
	for i := range 400 {
		commits[0][name(i)] = "same"
	}
	for i := range 3 * maxDeltaChain {
		// These also return to earlier trees, and make equal trees at two paths.
		commits = append(commits, files{name(i * 7 % 450): fmt.Sprint(i), "x/f": []string{"1", "2", ""}[i%3], "y/f": fmt.Sprint(i % 2)})
	}
	p := f.pack(Commit{}, commits...)
	check(t, f.remote.Push(t.Context(), "main", Head{}, p))
	f.assertAt("main", p.Tip())
	f.git("fsck", "--strict")
	if got := f.git("rev-list", "--count", "main"); got != fmt.Sprint(len(commits)) {
		t.Errorf("got %s commits", got)
	}
	if size := len(p.encode()); size > 150<<10 {
		t.Errorf("the pack takes %d bytes", size)
	}
}

func TestAnEmptyReplyIsNoSuccess(t *testing.T) {
	f := newFixture(t)
	f.repo.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == http.MethodPost {
			w = httptest.NewRecorder()
		}
		next.ServeHTTP(w, r)
	})
	p := f.pack(Commit{}, files{"a": "1"})
	err := f.remote.Push(t.Context(), "main", Head{}, p)
	// ErrMoved would promise that the push did not land.
	if err == nil || errors.Is(err, ErrMoved) {
		t.Fatalf("got %v", err)
	}
	f.repo.Intercept(nil)
	if !f.fetch(Commit{}, p.Tip().Hash).Contains(p.Tip().Hash) {
		t.Error("a fetch does not show that the push landed")
	}
}

func TestAHookRefusesInItsOwnWords(t *testing.T) {
	f := newFixture(t)
	hooks := t.TempDir()
	f.git("config", "core.hooksPath", hooks)
	check(t, os.WriteFile(filepath.Join(hooks, "pre-receive"), []byte("#!/bin/sh\necho 'main is frozen'\nseq 5000\nexit 1\n"), 0o700))
	err := f.remote.Push(t.Context(), "main", Head{}, f.pack(Commit{}, files{"a": "1"}))
	wantError(t, err, "main is frozen")
	if !errors.As(err, new(Refusal)) || len(err.Error()) > 2*maxWords {
		t.Errorf("got a %T of %d bytes", err, len(err.Error()))
	}
}
