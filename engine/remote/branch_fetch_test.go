package remote_test

import (
	"fmt"
	"io"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/internal/gittest"
	"github.com/backflow-hub/backflow/engine/remote"
)

// Package clonecache tests the same over HTTP, where each request stands alone.
func TestABranchIsFetchedToDiskInStepsOverSSH(t *testing.T) {
	f := newSSHFixture(t)
	head := f.push(git.Head{}, gittest.Counting(6)...)
	dir, branch := git.NewPackDir(t.TempDir()), git.PackedBranch{Name: "main"}
	fetchCommits := func(depth int) (objects int) {
		fetch, err := f.client.StartFetch(t.Context(), "")
		f.Expect(err).NotTo(HaveOccurred())
		defer fetch.Close()
		f.Expect(fetch.Branch).To(Equal("main"))
		name := fmt.Sprint(len(branch.Packs))
		request := remote.PackRequest{Depth: depth, Have: branch.Tip, Shallow: branch.Shallow, MaxBytes: 1 << 20}
		f.Expect(fetch.Download(request, func(pack io.Reader) (err error) {
			objects, err = dir.Save(t.Context(), name, pack)
			return err
		})).To(Succeed())
		branch.Tip, branch.Packs = fetch.Tip, append(branch.Packs, name)
		// Each commit has a tree and a file of its own.
		return objects / 3
	}

	f.Expect(fetchCommits(2)).To(Equal(2))
	branch.Shallow = []git.Hash{f.repo.Hash("main~")}
	f.Expect(fetchCommits(5)).To(Equal(3))
	branch.Shallow = []git.Hash{f.repo.Hash("main~4")}
	f.push(head, files{"new": "file"})
	f.Expect(fetchCommits(0)).To(Equal(1))

	clone, err := dir.Open(branch)
	f.Expect(err).NotTo(HaveOccurred())
	defer clone.Close()
	tree, err := clone.Tree(f.repo.Hash("main^{tree}"), nil)
	f.Expect(gittest.FilesOf(tree), err).To(Equal(f.server.Files("main")))
	f.Expect(clone.Parent(f.repo.Hash("main~5"))).NotTo(BeNil())
	_, err = clone.Parent(f.repo.Hash("main~6"))
	f.Expect(err).To(MatchError(git.ErrShallow))
}
