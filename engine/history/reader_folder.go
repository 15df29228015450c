package history

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/backflow-hub/backflow/engine/git"
)

// folderReader is a differ that may see commits in any order.
type folderReader struct {
	*differ
	// noted is a tree whose kustomizations, symlinks and visibility files the differ knows.
	noted git.Hash
}

func (f *folderReader) read(c *commitDiff) FolderReading {
	found := FolderReading{Path: f.path}
	var indirect bool
	err := f.catchUp(c)
	switch {
	case err != nil:
	case len(c.commit.parents) > 1:
		found.Changes, err = f.readMerge(c)
		indirect = f.hasIndirectObjects()
	default:
		indirect, err = f.readPlain(c, &found)
	}
	if err != nil {
		found.Problems = append(found.Problems, err)
	}
	for _, change := range found.Changes {
		locator := locatorOf(f.path, c.commit.Hash, change)
		locator.Indirect = indirect
		found.Locators = append(found.Locators, locator)
	}
	return found
}

// catchUp has the differ note the files of the commit's own tree.
func (f *folderReader) catchUp(c *commitDiff) error {
	to := c.commit.Tree
	if f.noted == to {
		return nil
	}
	if !f.noted.IsZero() {
		// After a rewrite, the clone may no longer have the tree that was noted.
		if inRepository, err := c.inRepository(f.noted, to); err == nil {
			changed, _ := c.inFolder(f.noted, to, f.path)
			f.note(changed)
			f.carryWhole(f.noted, to, inRepository)
			f.noted = to
			return nil
		}
	}
	_, err := f.diffTrees(git.Hash{}, to)
	if err == nil {
		f.noted = to
	}
	return err
}

// readPlain reads a commit that is no merge.
func (f *folderReader) readPlain(c *commitDiff, found *FolderReading) (indirect bool, _ error) {
	from, to := c.parentTrees()[0], c.commit.Tree
	changed, err := c.inFolder(from, to, f.path)
	if err != nil {
		return false, err
	}
	f.note(changed)
	f.noted = from
	if changed.Len() == 0 && !f.hasIndirectObjects() {
		return false, nil
	}
	inRepository, err := c.inRepository(from, to)
	changedOutside := err != nil || inRepository.Len() > changed.Len()
	if !f.hasIndirectObjects() || !changedOutside && !f.isIndirect(changed) {
		found.Changes, found.Problems = f.diffReadableFiles(from, to, changed.Files)
		return false, nil
	}
	if err == nil {
		if _, err := f.readWhole(to); err != nil || f.carryWhole(to, from, inRepository) {
			return true, err
		}
	}
	found.Changes, err = f.diffWhole(from, to)
	return true, err
}

// diffReadableFiles leaves out the files that cannot be read.
func (f *folderReader) diffReadableFiles(from, to git.Hash, files []git.FileChange) (_ []Change, problems []error) {
	changes, err := f.diffFiles(from, to, files)
	if err == nil {
		return changes, nil
	}
	readable := slices.DeleteFunc(slices.Clone(files), func(file git.FileChange) bool {
		_, err := f.diffFiles(from, to, []git.FileChange{file})
		if err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", file.Path, err))
		}
		return err != nil
	})
	if changes, err = f.diffFiles(from, to, readable); err != nil {
		problems = append(problems, err)
	}
	return changes, problems
}

// readMerge parses nothing where the parents changed different files, and the merge took each as it was.
func (f *folderReader) readMerge(c *commitDiff) ([]Change, error) {
	overlaps := false
	changedByMerge := map[string]bool{}
	for _, parent := range c.commit.parents {
		toMerge, err := c.inFolder(parent.Tree, c.commit.Tree, f.path)
		var fromBase git.TreeDiff
		var baseErr error
		if c.base != nil {
			fromBase, baseErr = c.inFolder(c.base.Tree, parent.Tree, f.path)
		}
		if err := cmp.Or(err, baseErr); err != nil {
			return nil, err
		}
		f.note(toMerge)
		f.note(fromBase)
		changedByParent := map[string]bool{}
		for _, file := range fromBase.Files {
			changedByParent[file.Path] = true
		}
		for _, file := range toMerge.Files {
			overlaps = overlaps || changedByMerge[file.Path] || changedByParent[file.Path]
			changedByMerge[file.Path] = true
		}
	}
	if !overlaps && !f.hasIndirectObjects() {
		return nil, nil
	}
	return f.diffMerge(c.commit, c.base)
}
