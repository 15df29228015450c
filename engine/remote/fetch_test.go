package remote

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFetchFollowsTheBranch(t *testing.T) {
	for name, c := range map[string]struct {
		change   func(*fixture)
		descends bool
	}{
		"nothing": {func(*fixture) {}, true},
		"an edit": {func(f *fixture) { f.byHand(files{"dir/a": "new", "top": ""}) }, true},
		// The server leaves out objects that we have under another name.
		"renames": {func(f *fixture) {
			check(f.T, f.repo.Edit("main", func(clone string) error {
				return errors.Join(os.Rename(clone+"/dir", clone+"/moved"), os.Rename(clone+"/top", clone+"/dir"))
			}))
		}, true},
		"a merge": {func(f *fixture) {
			f.git("branch", "side", "main~2")
			check(f.T, f.repo.Commit("side", files{"side": "1"}))
			f.git("update-ref", "refs/heads/main", f.git("commit-tree", "-m", "Merge", "-p", "side", "-p", "main", "side^{tree}"))
		}, true},
		"a rewind": {func(f *fixture) { f.git("update-ref", "refs/heads/main", "main~2") }, false},
		"a rewrite that the server has forgotten": {func(f *fixture) {
			f.git("update-ref", "refs/heads/main", "main~")
			f.byHand(files{"other": "1"})
			f.git("gc", "--quiet", "--prune=now")
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			head := f.push(Head{}, files{"dir/a": "1", "dir/sub/b": "b"}, files{"dir/a": "2"}, files{"top": "t"})
			c.change(f)
			for _, have := range []Commit{head.Commit, {}} {
				if got := f.fetch(have, head.Hash).Contains(head.Hash); got != c.descends {
					t.Errorf("from %s, Contains is %v", have.Hash, got)
				}
			}
			f.push(f.fetch(head.Commit).Head, files{"next": "1"})
		})
	}
}

func counting(n int) (commits []files) {
	for i := range n {
		commits = append(commits, files{"count": fmt.Sprint(i)})
	}
	return commits
}

func TestFetchGoesBackOnlyAsFarAsAsked(t *testing.T) {
	f := newFixture(t)
	first := f.push(Head{}, files{"a": "1"})
	head := f.push(first, counting(100)...)
	if f.fetch(Commit{}).Contains(first.Hash) {
		t.Error("a plain fetch reads the whole history")
	}
	for _, have := range []Commit{{}, first.Commit, head.Commit} {
		if !f.fetch(have, first.Hash).Contains(first.Hash) {
			t.Errorf("from %s, an old ancestor is not found", have.Hash)
		}
	}
}

func TestErasSplitHistoryByCommitter(t *testing.T) {
	f := newFixture(t)
	start := f.push(Head{}, files{"count": "start", "still": "there"})
	f.byHand(files{"count": "hand 1"})
	f.byHand(files{"count": "hand 2"})
	middle := f.push(f.fetch(start.Commit).Head, counting(6)...)
	f.byHand(files{"count": "hand 3"})
	for _, have := range []Commit{{}, start.Commit, middle.Commit} {
		eras, err := f.fetch(have, start.Hash).Eras(start.Hash, us)
		check(t, err)
		var got []string
		for _, era := range eras {
			got = append(got, fmt.Sprint(era.Ours, " ", filesOf(era.Before)["count"], " ", filesOf(era.Before)["still"]))
		}
		if want := "false start there, true hand 2 there, false 5 there"; strings.Join(got, ", ") != want {
			t.Errorf("from %s, got %q, want %q", have.Hash, got, want)
		}
	}
}

func TestWhatIsNoPlainFileIsKept(t *testing.T) {
	f := newFixture(t)
	f.byHand(files{"dir/a": "1"})
	f.git("read-tree", "main")
	check(t, os.WriteFile(filepath.Join(f.repo.Dir, "huge"), make([]byte, MaxFileSize+1), 0o600))
	blob := f.git("rev-parse", "main:dir/a")
	for _, entry := range []string{"120000," + blob + ",dir/link", "100755," + blob + ",dir/run",
		"160000," + strings.Repeat("1", 40) + ",dir/module", "100644," + f.git("hash-object", "-w", "huge") + ",dir/huge"} {
		f.git("update-index", "--add", "--cacheinfo", entry)
	}
	f.git("update-ref", "refs/heads/main", f.git("commit-tree", "-m", "Add", "-p", "main", f.git("write-tree")))

	h, err := f.remote.Fetch(t.Context(), "main", Commit{})
	check(t, err)
	for _, name := range []string{"dir/link", "dir/module", "dir/huge"} {
		if _, ok := h.Head.Tree.Find(name).Content(); ok {
			t.Errorf("%s has content", name)
		}
	}
	for _, name := range []string{"dir/link", "dir/link/a", "dir/module", "dir/module/a"} {
		if _, err := h.Head.Tree.With(map[string]*string{name: new("x")}); err == nil {
			t.Errorf("%s can be written", name)
		}
	}
	check(t, f.remote.Push(t.Context(), "main", h.Head, f.pack(h.Head.Commit, files{"dir/a": "2", "dir/run": "2"})))
	if got := f.git("diff-tree", "-r", "--name-only", "--summary", "main~", "main"); got != "dir/a\ndir/run" {
		t.Errorf("the commit changes %q", got)
	}
	if got := f.git("ls-tree", "main", "dir/run"); !strings.HasPrefix(got, "100755") {
		t.Errorf("got %q", got)
	}
}

// Both are one blob, which the server does not send twice.
func TestASymlinkThatBecomesAFileHasContent(t *testing.T) {
	f := newFixture(t)
	check(t, f.repo.Edit("main", func(clone string) error { return os.Symlink("target", clone+"/a") }))
	have := f.fetch(Commit{}).Head.Commit
	check(t, f.repo.Edit("main", func(clone string) error {
		return errors.Join(os.Remove(clone+"/a"), os.WriteFile(clone+"/a", []byte("target"), 0o600))
	}))
	f.fetch(have, have.Hash)
}

func TestAServerThatDemandsMultiAck(t *testing.T) {
	f := newFixture(t)
	f.repo.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		body, _ := io.ReadAll(r.Body)
		if strings.HasSuffix(r.URL.Path, uploadPack) && !bytes.Contains(body, []byte("multi_ack")) {
			http.Error(w, "clients must support multi-ack", http.StatusBadRequest)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		next.ServeHTTP(w, r)
	})
	f.byHand(files{"a": "1"})
	have := f.fetch(Commit{}).Head.Commit
	f.byHand(files{"b": "1"})
	f.fetch(have, have.Hash)
}

func TestTheDefaultBranchIsReadWhereItWasWritten(t *testing.T) {
	f := newFixture(t)
	f.git("symbolic-ref", "HEAD", "refs/heads/master")
	_, err := f.remote.Archive(t.Context(), "", 1, "")
	wantError(t, err, "it is empty")
	branch, err := f.remote.DefaultBranch(t.Context())
	check(t, err)
	p := f.pack(Commit{}, files{"a": "1"})
	check(t, f.remote.Push(t.Context(), branch, Head{}, p))
	a, err := f.remote.Archive(t.Context(), "", 1, "")
	check(t, err)
	defer a.Close()
	if a.Tip != p.Tip().Hash {
		t.Errorf("got the tip %s, want %s", a.Tip, p.Tip().Hash)
	}
}
