package scan

import (
	"strings"
	"sync/atomic"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/history"
)

const (
	// manyFolders is from how many on it is quicker to compare two trees once for all than once for each.
	manyFolders = 16
	// maxSharedEntries bounds the entries of trees that are kept, and maxSharedCommitBytes the commits.
	maxSharedEntries     = 50_000
	maxSharedCommitBytes = 4 << 20
	// commitOverhead is about what a commit takes besides its message.
	commitOverhead = 400
)

// sharedHistory keeps what each folder on a branch would read again. A fleet may have a thousand, and most commits
// touch only one of them.
type sharedHistory struct {
	// folders counts those that the Scanner has made.
	folders atomic.Int64
	parents *cache[git.Hash, *git.Revision]
	// differing has the directories that differ between two trees, by their names.
	differing *cache[treePair, map[string]treePair]
}

// treePair is a directory before and after. A hash is zero where the directory does not exist.
type treePair struct{ from, to git.Hash }

func newSharedHistory() *sharedHistory {
	return &sharedHistory{
		parents:   newCache[git.Hash, *git.Revision](maxSharedCommitBytes),
		differing: newCache[treePair, map[string]treePair](maxSharedEntries),
	}
}

// parentOf is history.MainlineParent. It may give a commit that a shallow clone lacks.
func (h *sharedHistory) parentOf(clone *git.Clone, commit *git.Revision) (*git.Revision, error) {
	// Which side of a merge is the mainline depends on the branch.
	if h.folders.Load() < manyFolders || len(commit.Parents) != 1 {
		return history.MainlineParent(clone, commit)
	}
	if parent := h.parents.get(commit.Hash); parent != nil {
		return parent, nil
	}
	parent, err := history.MainlineParent(clone, commit)
	if err == nil {
		h.parents.put(commit.Hash, parent, commitOverhead+len(parent.Message))
	}
	return parent, err
}

// isUntouched reports whether it is known that nothing differs at a path between two root trees.
func (h *sharedHistory) isUntouched(clone *git.Clone, from, to git.Hash, path string) bool {
	if h.folders.Load() < manyFolders || path == "." {
		return false
	}
	trees := treePair{from, to}
	for name := range strings.SplitSeq(path, "/") {
		if trees.from.IsZero() || trees.to.IsZero() {
			return false
		}
		differing, err := h.compare(clone, trees)
		if err != nil {
			// The caller's own diff reports it.
			return false
		}
		var differs bool
		if trees, differs = differing[name]; !differs {
			return true
		}
	}
	return false
}

// compare returns an entry for each name that differs between two trees. It is zero for what is no directory.
func (h *sharedHistory) compare(clone *git.Clone, trees treePair) (map[string]treePair, error) {
	if differing := h.differing.get(trees); differing != nil {
		return differing, nil
	}
	before, err := clone.List(trees.from)
	if err != nil {
		return nil, err
	}
	after, err := clone.List(trees.to)
	if err != nil {
		return nil, err
	}
	unmatched := make(map[string]git.Listed, len(before))
	for _, entry := range before {
		unmatched[entry.Name] = entry
	}
	differing := map[string]treePair{}
	for _, entry := range after {
		old := unmatched[entry.Name]
		delete(unmatched, entry.Name)
		// A symlink or a submodule has no hash that could show it to be the same.
		if old == entry && !entry.Hash.IsZero() {
			continue
		}
		var pair treePair
		if old.IsDir && entry.IsDir {
			pair = treePair{old.Hash, entry.Hash}
		}
		differing[strings.Clone(entry.Name)] = pair
	}
	for name := range unmatched {
		differing[strings.Clone(name)] = treePair{}
	}
	h.differing.put(trees, differing, 1+len(differing))
	return differing, nil
}
