package clonecache

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/e2e/fleet"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/internal/historytest"
)

// fixture is a repository behind git http-backend, and a folder for its copy.
type fixture struct {
	*testing.T
	*WithT
	repo    *historytest.Repo
	hosted  *fleet.Repo
	options Options
	// downloads counts the requests for a pack.
	downloads atomic.Int64
	made      int
}

func newFixture(t *testing.T) *fixture {
	if testing.Short() {
		t.Skip("this test runs git and a server")
	}
	t.Parallel()
	f := &fixture{T: t, WithT: NewWithT(t)}
	server, err := fleet.StartGit(t.TempDir())
	f.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(server.Close)
	f.hosted, err = server.NewRepo("repo")
	f.Expect(err).NotTo(HaveOccurred())
	f.repo = historytest.InitRepo(t, f.hosted.Dir)
	f.serveNormally()

	url, err := remote.ParseURL(f.hosted.URL)
	f.Expect(err).NotTo(HaveOccurred())
	client, err := remote.New(url, remote.Credentials{Username: fleet.GitUser, Password: server.Password})
	f.Expect(err).NotTo(HaveOccurred())
	f.options = Options{
		Dir:    filepath.Join(t.TempDir(), "copy"),
		Remote: func(context.Context) (*remote.Remote, error) { return client, nil },
	}
	return f
}

func (f *fixture) serveNormally() {
	f.hosted.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == http.MethodPost {
			f.downloads.Add(1)
		}
		next.ServeHTTP(w, r)
	})
}

// commit adds commits that each change one file, and returns their hashes.
func (f *fixture) commit(count int) []string {
	commits := make([]historytest.Commit, count)
	for i := range commits {
		f.made++
		commits[i].Files = historytest.Files{fmt.Sprintf("%d.yaml", f.made%7): fmt.Sprintf("version: %d\n", f.made)}
	}
	return f.repo.CommitAll(commits...)
}

// open stands for a new process.
func (f *fixture) open() Branch {
	branch, err := Open(f.options)
	f.Expect(err).NotTo(HaveOccurred())
	f.Cleanup(branch.Close)
	return branch
}

func (f *fixture) openUpdated() Branch {
	f.Helper()
	branch := f.open()
	f.Expect(branch.Update(f.Context())).To(Succeed())
	return branch
}

func deepenFully(ctx context.Context, branch Branch) (err error) {
	for more := true; more && err == nil; {
		more, err = branch.Deepen(ctx)
	}
	return err
}

func (f *fixture) packFiles(extension string) []string {
	files, err := filepath.Glob(filepath.Join(f.options.Dir, "packs", "*"+extension))
	f.Expect(err).NotTo(HaveOccurred())
	return files
}

// readAll reads each commit of a branch with the files that it changed.
func readAll(branch Branch) (commits []string, shallow bool, _ error) {
	clone, release, err := branch.Clone()
	if err != nil {
		return nil, false, err
	}
	defer release()
	return readClone(clone)
}

func readClone(clone *git.Clone) (commits []string, shallow bool, _ error) {
	seen := map[git.Hash]bool{clone.Tip: true}
	var lastTree git.Hash
	for pending := []git.Hash{clone.Tip}; len(pending) > 0; pending = pending[1:] {
		commit, err := clone.Parent(pending[0])
		if errors.Is(err, git.ErrShallow) {
			shallow = true
			continue
		}
		if err == nil {
			err = readChanges(clone, lastTree, commit.Tree)
		}
		if err != nil {
			return nil, false, err
		}
		commits, lastTree = append(commits, commit.Hash.String()), commit.Tree
		for _, parent := range commit.Parents {
			if !seen[parent] {
				seen[parent], pending = true, append(pending, parent)
			}
		}
	}
	return commits, shallow, nil
}

func readChanges(clone *git.Clone, from, to git.Hash) error {
	changes, err := clone.Changes(from, to, ".")
	for _, change := range changes {
		text, err := clone.File(change.To)
		if err != nil {
			return err
		}
		if !change.To.IsZero() && plumbing.ComputeHash(plumbing.BlobObject, []byte(text)) != change.To {
			return fmt.Errorf("%s has the wrong content", change.Path)
		}
	}
	return err
}

// expectAll compares the copy with the whole branch on the host.
func (f *fixture) expectAll(branch Branch) {
	f.Helper()
	commits, shallow, err := readAll(branch)
	f.Expect(err).NotTo(HaveOccurred())
	f.Expect(shallow).To(BeFalse())
	wanted := strings.Fields(f.repo.Git("rev-list", "main"))
	f.Expect(commits).To(HaveLen(len(wanted)))
	f.Expect(commits[0]).To(Equal(wanted[0]))
}

// expectNewest checks that the copy has so many commits from the host's tip, and is shallow.
func (f *fixture) expectNewest(branch Branch, count int) {
	f.Helper()
	commits, shallow, err := readAll(branch)
	f.Expect(err).NotTo(HaveOccurred())
	f.Expect(shallow).To(BeTrue())
	f.Expect(commits).To(Equal(strings.Fields(f.repo.Git("rev-list", fmt.Sprint("-", count), "main"))))
}
