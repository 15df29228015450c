package history

import (
	"slices"
	"sort"
	"strings"

	"github.com/backflow-hub/backflow/engine/git"
)

// commitDiff is a commit, with what all folders need to know of it.
type commitDiff struct {
	clone *git.Clone
	// base is nil unless the commit is a merge.
	commit, base *node
	between      map[[2]git.Hash]treeDiff
}

// newCommitDiff leaves the commit's parents and base to its caller.
func newCommitDiff(clone *git.Clone, commit *git.Revision) *commitDiff {
	return &commitDiff{clone: clone, commit: &node{Revision: commit}, between: map[[2]git.Hash]treeDiff{}}
}

type treeDiff struct {
	git.TreeDiff
	err error
}

// inRepository compares two trees once. The files are sorted by path.
func (c *commitDiff) inRepository(from, to git.Hash) (git.TreeDiff, error) {
	found, known := c.between[[2]git.Hash{from, to}]
	if !known {
		found.TreeDiff, found.err = c.clone.Diff(from, to, ".")
		// A tree that Git wrote has this order already.
		slices.SortFunc(found.Files, func(a, b git.FileChange) int { return strings.Compare(a.Path, b.Path) })
		c.between[[2]git.Hash{from, to}] = found
	}
	return found.TreeDiff, found.err
}

// inFolder is Clone.Diff for one folder.
func (c *commitDiff) inFolder(from, to git.Hash, dir string) (git.TreeDiff, error) {
	all, err := c.inRepository(from, to)
	if err != nil {
		// The tree that cannot be read may be another folder's.
		return c.clone.Diff(from, to, dir)
	}
	if dir == "." {
		return all, nil
	}
	isInside := func(file string) bool {
		return strings.HasPrefix(file, dir) && (len(file) == len(dir) || file[len(dir)] == '/')
	}
	var inside git.TreeDiff
	// A commit may touch each of a thousand folders, so each looks only at the files near its own.
	first := sort.Search(len(all.Files), func(i int) bool { return all.Files[i].Path >= dir })
	for _, f := range all.Files[first:] {
		if !strings.HasPrefix(f.Path, dir) {
			break
		}
		if isInside(f.Path) {
			inside.Files = append(inside.Files, f)
		}
	}
	for _, link := range all.Symlinks {
		if isInside(link) {
			inside.Symlinks = append(inside.Symlinks, link)
		}
	}
	return inside, nil
}

// parentTrees has the zero tree for a first commit.
func (c *commitDiff) parentTrees() []git.Hash {
	trees := make([]git.Hash, max(1, len(c.commit.parents)))
	for i, parent := range c.commit.parents {
		trees[i] = parent.Tree
	}
	return trees
}

func (c *commitDiff) touched() (files []string) {
	for _, from := range c.parentTrees() {
		changed, err := c.inRepository(from, c.commit.Tree)
		if err != nil {
			return []string{"."}
		}
		files = append(files, changed.Symlinks...)
		for _, f := range changed.Files {
			files = append(files, f.Path)
		}
	}
	return files
}
