package scan

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/internal/historytest"
)

func TestAFolderIsUntouchedOnlyIfItsOwnDiffIsEmpty(t *testing.T) {
	g, random := NewWithT(t), rand.New(rand.NewPCG(1, 2))
	paths := []string{"a", "a/x", "a/y", "a/y/deep", "ab", "b/x"}
	var commits []historytest.Commit
	exists := map[string]bool{}
	for i := range 60 {
		file, text := paths[random.IntN(len(paths))]+"/file", fmt.Sprint(i)
		if exists[file] && random.IntN(2) == 0 {
			text = ""
		}
		exists[file] = text != ""
		commits = append(commits, historytest.Commit{Files: historytest.Files{file: text}})
	}
	repo := historytest.NewRepo(t)
	hashes := repo.CommitAll(commits...)
	clone, err := git.OpenClone(repo.Dir, "")
	g.Expect(err).NotTo(HaveOccurred())
	defer clone.Close()

	shared := newSharedHistory()
	shared.folders.Store(manyFolders)
	for _, hash := range hashes[1:] {
		after, err := clone.Revision(plumbing.NewHash(hash))
		g.Expect(err).NotTo(HaveOccurred())
		for _, path := range paths {
			before, err := shared.parentOf(clone, after)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(before.Hash).To(Equal(after.Parents[0]))
			diff, err := clone.Diff(before.Tree, after.Tree, path)
			g.Expect(err).NotTo(HaveOccurred())
			listed, err := clone.Diff(git.Hash{}, after.Tree, path)
			g.Expect(err).NotTo(HaveOccurred())

			isUntouched := shared.isUntouched(clone, before.Tree, after.Tree, path)
			if len(diff.Files) > 0 || len(listed.Files) > 0 {
				g.Expect(isUntouched).To(Equal(len(diff.Files) == 0), "%s at %s", path, hash)
			}
		}
	}
}
