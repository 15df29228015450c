package inventory

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/folder/render"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/history"
)

// Reader reads the folders of one clone, for one request. It is safe for concurrent use.
type Reader struct {
	cache *Cache
	clone *git.Clone

	// mu guards what the folders of one request share, and is costly to read.
	mu      sync.Mutex
	roots   map[git.Hash]*git.Tree
	moments map[int64]history.Moment
}

// NewReader returns a reader that can be used as long as the clone.
func (c *Cache) NewReader(clone *git.Clone) *Reader {
	return &Reader{cache: c, clone: clone, roots: map[git.Hash]*git.Tree{}, moments: map[int64]history.Moment{}}
}

// Clone returns what the reader reads.
func (r *Reader) Clone() *git.Clone { return r.clone }

// Read returns what a folder holds in a commit. One that does not exist is empty.
func (r *Reader) Read(ctx context.Context, commit git.Hash, dir string) (Folder, error) {
	revision, err := r.clone.Revision(commit)
	if err != nil {
		return Folder{}, err
	}
	return r.readTree(ctx, revision.Tree, dir)
}

// Manifests returns the paths of a folder's files that may hold objects. It reads none of them.
func (r *Reader) Manifests(ctx context.Context, commit git.Hash, dir string) ([]string, error) {
	revision, err := r.clone.Revision(commit)
	if err != nil {
		return nil, err
	}
	files, err := r.listFolder(ctx, revision.Tree, dir)
	paths := make([]string, len(files.manifests))
	for i, listed := range files.manifests {
		paths[i] = listed.path
	}
	return paths, err
}

// HasFolder reports whether a commit has a folder.
func (r *Reader) HasFolder(commit git.Hash, dir string) (bool, error) {
	revision, err := r.clone.Revision(commit)
	if err != nil {
		return false, err
	}
	entry, err := r.find(revision.Tree, dir)
	return entry.IsDir, err
}

func (r *Reader) readTree(ctx context.Context, root git.Hash, dir string) (Folder, error) {
	files, err := r.listFolder(ctx, root, dir)
	if err != nil {
		return Folder{}, err
	}
	if files.interdependent {
		return r.readWhole(root, dir, files)
	}
	read := Folder{Items: make([]Item, 0, len(files.manifests))}
	for _, listed := range files.manifests {
		if err := ctx.Err(); err != nil {
			return Folder{}, err
		}
		f, err := remember(r.cache, listed.key, func() (*file, error) { return readFile(r.clone, listed.key) })
		if err != nil {
			return Folder{}, err
		}
		for i := range f.objects {
			read.Items = append(read.Items, Item{Object: &f.objects[i], Place: listed.path})
		}
		for _, unreadable := range f.unreadable {
			unreadable.Place = listed.path
			read.Unreadable = append(read.Unreadable, unreadable)
		}
	}
	return read, nil
}

// folderFiles are the files of a folder, at any depth.
type folderFiles struct {
	tree      git.Hash
	manifests []listedManifest
	// interdependent is true if a file may decide what others give, so that they cannot be read one by one.
	interdependent bool
	// hasLinks is true if there is a symlink or a submodule.
	hasLinks bool
	// entries counts files and folders, since a small repository can repeat a tree a billion times.
	entries int
}

type listedManifest struct {
	path string
	key  key
}

// The limits are those of a tree in engine/git.
const (
	maxEntries    = 1_000_000
	maxPathLength = 4096
)

func (r *Reader) listFolder(ctx context.Context, root git.Hash, dir string) (*folderFiles, error) {
	entry, err := r.find(root, dir)
	if err != nil || !entry.IsDir {
		return &folderFiles{}, err
	}
	files := &folderFiles{tree: entry.Hash}
	return files, r.addFiles(ctx, files, entry.Hash, dir)
}

func (r *Reader) addFiles(ctx context.Context, files *folderFiles, tree git.Hash, dir string) error {
	entries, err := r.list(tree)
	if err != nil {
		return err
	}
	files.entries += len(entries)
	if files.entries > maxEntries || len(dir) > maxPathLength {
		return git.ErrLimit
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name)
		switch {
		case entry.IsDir:
			if err := r.addFiles(ctx, files, entry.Hash, name); err != nil {
				return err
			}
		case !entry.IsFile:
			files.interdependent, files.hasLinks = true, true
		case render.IsKustomization(name) || folder.ControlsVisibility(name):
			files.interdependent = true
		case folder.MayHoldObjects(name):
			files.manifests = append(files.manifests, listedManifest{name, fileKey(name, entry.Hash)})
		}
	}
	return ctx.Err()
}

// find returns the entry at a path, or the zero one.
func (r *Reader) find(root git.Hash, name string) (git.Listed, error) {
	found := git.Listed{Hash: root, IsDir: true}
	if name == "." {
		return found, nil
	}
	for step := range strings.SplitSeq(name, "/") {
		if !found.IsDir {
			return git.Listed{}, nil
		}
		entries, err := r.list(found.Hash)
		at := slices.IndexFunc(entries, func(entry git.Listed) bool { return entry.Name == step })
		if at < 0 {
			return git.Listed{}, err
		}
		found = entries[at]
	}
	return found, nil
}

// listing is the entries of one tree.
type listing []git.Listed

func (l listing) bytes() int {
	size := 24 + 40*cap(l)
	for _, entry := range l {
		// A name keeps the entry's mode in memory too.
		size += len(entry.Name) + 16
	}
	return size
}

func (r *Reader) list(tree git.Hash) (listing, error) {
	return remember(r.cache, key{kind: listingKey, first: tree}, func() (listing, error) {
		entries, err := r.clone.List(tree)
		return slices.Clone(entries), err
	})
}
