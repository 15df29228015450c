package history

import (
	"path"
	"slices"

	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/internal/provenance"
	"github.com/backflow-hub/backflow/engine/objects"
)

// wholeCache keeps the last state of a folder that was read in full.
type wholeCache struct {
	index *folder.Folder
	trees *treeCache
	// root is a tree in which the folder has this state.
	root  git.Hash
	state state
}

// treeCache keeps the last tree that was read. Differs that share one also share the memory of their trees.
type treeCache struct{ last *git.Tree }

func (c *treeCache) read(clone *git.Clone, root git.Hash) (*git.Tree, error) {
	if root != c.last.Hash() {
		tree, err := clone.Tree(root, c.last)
		if err != nil {
			return nil, err
		}
		c.last = tree
	}
	return c.last, nil
}

func (d *differ) diffWhole(from, to git.Hash) ([]Change, error) {
	// The newer tree goes first, because it is mostly the one in the cache.
	after, err := d.readWhole(to)
	if err != nil {
		return nil, err
	}
	before, err := d.readWhole(from)
	if err != nil {
		return nil, err
	}
	return changesBetween(before, after), nil
}

func (d *differ) readWhole(root git.Hash) (state, error) {
	cache := &d.whole
	if root.IsZero() {
		return state{}, nil
	}
	if root == cache.root {
		return cache.state, nil
	}
	tree, err := cache.trees.read(d.clone, root)
	if err != nil {
		return state{}, err
	}
	cache.root = root
	cache.index.MoveTo(tree)
	cache.state = stateOf(objects.ReadIndex(cache.index, d.path, objects.FilesOf(tree)), d.scope)
	return cache.state, nil
}

// carryWhole reports whether the cached state is that of both trees, given all that differs between them in the
// repository. It then counts as that of the tree next. In a fleet, this spares each folder the other folders' commits.
func (d *differ) carryWhole(cached, next git.Hash, inRepository git.TreeDiff) bool {
	// What a symlink leads to is not known here.
	if cached.IsZero() || d.whole.root != cached || d.hasLinkedManifest || len(inRepository.Symlinks) > 0 {
		return false
	}
	builds := d.whole.index.RecentBuilds()
	mayMatter := func(f git.FileChange) bool {
		for name := f.Path; name != path.Dir(name); name = path.Dir(name) {
			for _, build := range builds {
				if _, wasRead := build.Inputs[name]; wasRead {
					return true
				}
			}
		}
		return provenance.Contains(d.path, f.Path)
	}
	if slices.ContainsFunc(inRepository.Files, mayMatter) {
		return false
	}
	d.whole.root = next
	return true
}
