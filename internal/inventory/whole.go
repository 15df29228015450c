package inventory

import (
	"path"

	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/objects"
)

// wholeFolder is a folder whose files cannot be read one by one, such as one with a kustomization.
type wholeFolder struct {
	Folder
	// outside has the files elsewhere in the repository that it was read from, such as those of a base.
	outside map[string]git.Hash
	// root is set if it may depend on any file of that tree.
	root git.Hash
	size int
}

func (w *wholeFolder) bytes() int { return w.size }

func (r *Reader) readWhole(root git.Hash, dir string, files *folderFiles) (Folder, error) {
	k := key{kind: wholeFolderKey, first: files.tree, second: digestOf(dir)}
	if known, found := lookUp[*wholeFolder](r.cache, k); found {
		if current, err := r.isCurrent(known, root); current || err != nil {
			return known.Folder, err
		}
	}
	whole, err := r.buildWhole(root, dir, files)
	if err != nil {
		return Folder{}, err
	}
	r.cache.put(k, whole)
	return whole.Folder, nil
}

func (r *Reader) isCurrent(whole *wholeFolder, root git.Hash) (bool, error) {
	if !whole.root.IsZero() {
		return whole.root == root, nil
	}
	for name, hash := range whole.outside {
		if entry, err := r.find(root, name); err != nil || entry.Hash != hash {
			return false, err
		}
	}
	return true, nil
}

// buildWhole first tries the folder on its own, because the whole repository takes long to load.
func (r *Reader) buildWhole(root git.Hash, dir string, files *folderFiles) (*wholeFolder, error) {
	if !files.hasLinks && dir != "." {
		alone, err := r.clone.Tree(files.tree, nil)
		if err != nil {
			return nil, err
		}
		if whole := newWholeFolder(alone, ".", dir, true); len(whole.Unreadable) == 0 {
			return whole, nil
		}
	}
	tree, err := r.loadRoot(root)
	if err != nil {
		return nil, err
	}
	whole := newWholeFolder(tree, dir, "", !files.hasLinks)
	if files.hasLinks {
		whole.root = root
	}
	return whole, nil
}

func (r *Reader) loadRoot(root git.Hash) (*git.Tree, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if tree, found := r.roots[root]; found {
		return tree, nil
	}
	var similar *git.Tree
	for _, similar = range r.roots {
		break
	}
	tree, err := r.clone.Tree(root, similar)
	if err == nil {
		r.roots[root] = tree
	}
	return tree, err
}

// newWholeFolder reads a folder of a tree that is at prefix in the repository. If fromFiles is true, a document that a
// file has as it is can be read from the clone again, and is not kept.
func newWholeFolder(tree *git.Tree, dir, prefix string, fromFiles bool) *wholeFolder {
	index := folder.At(tree, dir)
	read := objects.ReadIndex(index, dir, objects.FilesOf(tree))
	whole := &wholeFolder{outside: index.OutsideInputs()}
	whole.Items, whole.Unreadable = make([]Item, len(read.Objects)), unreadableIn(read)
	for i, o := range read.Objects {
		kept := newObject(o)
		if fromFiles && o.Kustomization == "" {
			kept.file = fileKey(o.File, tree.Find(o.File).Hash())
		} else {
			kept.text = o.Text
		}
		whole.Items[i] = Item{Object: &kept, Place: path.Join(prefix, o.Place())}
		whole.size += 24 + kept.bytes() + len(whole.Items[i].Place)
	}
	whole.size += unreadableBytes(whole.Unreadable)
	for name := range whole.outside {
		whole.size += entryBytes + len(name)
	}
	return whole
}
