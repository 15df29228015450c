package remote

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"testing"
)

func TestAFileThatCameAndWentDoesNotHideWhetherTheBranchWasRewritten(t *testing.T) {
	f := newFixture(t)
	first := f.push(Head{}, files{"a": "1"})
	head := f.push(first, files{"a": "2"})
	f.git("branch", "kept", "main")
	f.git("update-ref", "refs/heads/main", first.Hash.String())
	f.byHand(files{"huge": strings.Repeat("x", maxObjectSize+1)})
	f.byHand(files{"huge": "", "a": "by hand"})

	h := f.fetch(head.Commit, head.Hash, first.Hash, Hash{1})
	if !h.Contains(first.Hash) || h.Lost(first.Hash) || h.Reaches(first.Hash) {
		t.Error("an ancestor is not known as one that is out of reach")
	}
	for _, lost := range []Hash{head.Hash, {1}} {
		if h.Contains(lost) || !h.Lost(lost) {
			t.Errorf("%s is not known to be lost", lost)
		}
	}
	tree, err := f.remote.TreeAt(t.Context(), h, first.Hash)
	if check(t, err); !maps.Equal(filesOf(tree), files{"a": "1"}) {
		t.Errorf("got %q", filesOf(tree))
	}
}

func TestACommitBeyondTheDeepestFetchIsNotLost(t *testing.T) {
	f := newFixture(t)
	first := f.push(Head{}, files{"a": "1"})
	const commit = "commit refs/heads/main\ncommitter A <a@example.com> 1 +0000\ndata 0\n"
	_, err := f.repo.Store(commit+"from "+first.Hash.String()+"\n"+strings.Repeat(commit, maxDepth+1), "fast-import")
	check(t, err)
	if h := f.fetch(Commit{}, first.Hash); !h.Contains(first.Hash) || h.Reaches(first.Hash) {
		t.Error("the first commit is not known as an ancestor that is out of reach")
	}
}

func TestARemoteThatDoesNotSayLeavesACommitUnknown(t *testing.T) {
	f := newFixture(t)
	first := f.push(Head{}, files{"a": "1"})
	f.push(first, counting(3)...)
	h := f.fetch(Commit{})
	for _, status := range []int{http.StatusOK, http.StatusBadRequest} {
		f.repo.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			if body, _ := io.ReadAll(r.Body); !bytes.Contains(body, []byte(strconv.Itoa(wholeHistory))) {
				next.ServeHTTP(w, r)
				return
			}
			w.WriteHeader(status)
			_, _ = io.WriteString(w, "0000")
		})
		check(t, f.remote.Locate(t.Context(), h, first.Hash))
		if h.Contains(first.Hash) || h.Lost(first.Hash) {
			t.Errorf("the status %d settles it", status)
		}
	}
}

func TestAncestorsAreLocatedOverSSH(t *testing.T) {
	f := newFixture(t)
	address, credentials := serveGit(t)
	f.remote = connect(t, "ssh://"+address+f.repo.Dir, credentials)
	first := f.push(Head{}, files{"a": "1"})
	f.push(first, counting(3)...)
	h := f.fetch(Commit{})
	check(t, f.remote.Locate(t.Context(), h, first.Hash, Hash{1}))
	if !h.Contains(first.Hash) || !h.Lost(Hash{1}) {
		t.Errorf("got %v", h.ancestors)
	}
	// Git gives out only tips here. That must not pause the next request.
	if _, err := f.remote.TreeAt(t.Context(), h, first.Hash); err == nil {
		t.Error("the old commit was fetched")
	}
	f.fetch(Commit{})
}

func TestADeletedBranchHasLostItsCommits(t *testing.T) {
	f := newFixture(t)
	head := f.push(Head{}, files{"a": "1"})
	f.git("update-ref", "-d", "refs/heads/main")
	h, err := f.remote.Fetch(t.Context(), "main", head.Commit, head.Hash)
	if check(t, err); !h.Lost(head.Hash) {
		t.Error("the commit is not lost")
	}
}
