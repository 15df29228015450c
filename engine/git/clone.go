package git

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"github.com/backflow-hub/backflow/engine/internal/gitdir"
	"github.com/backflow-hub/backflow/engine/internal/packreader"
)

// Clone is a read-only copy of a branch and its history, on disk or downloaded into memory. Revision, Parent, Diff,
// Changes, File, Tree and Lookup may be called at the same time.
type Clone struct {
	// Tip is the branch's last commit.
	Tip Hash
	// Branch is the branch's name. It is empty for a detached HEAD.
	Branch string

	refs storer.ReferenceStorer
	// shallow is true if commits may be missing by design, and partial if trees and files may be.
	shallow, partial bool

	// mu guards store, except for its packs.
	mu    sync.Mutex
	store *Store

	// The rest is set for a clone on disk. alternates are the repositories that it borrows objects from.
	// objectDirs are its own and theirs.
	alternates []*filesystem.Storage
	objectDirs []string
	// upstream is the name of the branch's remote-tracking branch, such as origin/main.
	upstream string

	// packed is set for a clone of a PackDir.
	packed *packedClone
}

// objectCacheSize is how many bytes of objects a clone on disk keeps in memory.
const objectCacheSize = 8 << 20

// NewClone returns a branch among some refs, whose objects are read from a store. The empty branch is HEAD.
func NewClone(store *Store, refs storer.ReferenceStorer, branch string, shallow bool) (*Clone, error) {
	tip, err := branchTip(refs, branch)
	if err != nil {
		return nil, err
	}
	return &Clone{Tip: tip, Branch: cmp.Or(branch, headBranch(refs)), refs: refs, shallow: shallow, store: store}, nil
}

// OpenClone reads a branch of the local repository that dir is, or is in. The empty branch is its HEAD.
func OpenClone(dir, branch string) (*Clone, error) {
	dirs, err := gitdir.Find(dir)
	if err != nil {
		return nil, err
	}
	if err := dirs.CheckFormat(dir); err != nil {
		return nil, err
	}
	storage := dirs.OpenStorage(objectCacheSize, true)
	clone, err := NewClone(NewStore(storage), storage, branch, gitdir.Exists(dirs.Common, "shallow"))
	if err != nil {
		_ = storage.Close()
		return nil, err
	}
	clone.upstream = dirs.Upstream(clone.Branch)
	objects := packreader.NewCache(objectCacheSize)
	clone.openPacks(dirs.Objects(), objects)
	for _, objectDir := range dirs.Alternates() {
		clone.openPacks(objectDir, objects)
		alternate := filesystem.NewStorage(osfs.New(filepath.Dir(objectDir)), cache.NewObjectLRUDefault())
		clone.alternates = append(clone.alternates, alternate)
	}
	return clone, nil
}

func (c *Clone) openPacks(objectDir string, objects *packreader.Cache) {
	c.objectDirs = append(c.objectDirs, objectDir)
	packDir := filepath.Join(objectDir, "pack")
	files, _ := os.ReadDir(packDir)
	for _, file := range files {
		switch filepath.Ext(file.Name()) {
		case ".promisor":
			c.partial = true
		case ".idx":
			pack, ok := packreader.Open(filepath.Join(packDir, file.Name()), objects, 0)
			if ok {
				c.store.packs = append(c.store.packs, pack)
			}
		}
	}
}

// Close frees the clone's files.
func (c *Clone) Close() {
	_ = c.store.storage.Close()
	for _, pack := range c.store.packs {
		pack.Close()
	}
}

// Tree reads a whole tree. The result shares with similar, which may be nil, all that is the same.
func (c *Clone) Tree(hash Hash, similar *Tree) (*Tree, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	tree, err := c.store.loadTree(hash, similar, nil)
	switch {
	case err == nil, errors.Is(err, ErrLimit):
		return tree, err
	case c.packed != nil:
		return tree, c.packed.damaged(plumbing.TreeObject, hash)
	}
	return tree, c.withAdvice(err)
}

// File returns a file's content. That is empty for the zero hash, and for a file larger than MaxFileSize.
func (c *Clone) File(hash Hash) (string, error) {
	if hash.IsZero() {
		return "", nil
	}
	data, err := c.read(plumbing.BlobObject, hash)
	if len(data) > MaxFileSize {
		return "", err
	}
	return string(data), err
}

// read returns an object's bytes, which must not be changed. go-git reads whatever the faster pack readers cannot.
func (c *Clone) read(kind plumbing.ObjectType, hash Hash) ([]byte, error) {
	if object, ok := c.store.readPacked(hash); ok && object.Kind == kind {
		return object.Data, nil
	}
	if c.packed != nil {
		return nil, c.packed.readError(c.store, kind, hash)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	data, err := c.store.read(kind, hash)
	if err != nil {
		return nil, c.withAdvice(fmt.Errorf("cannot read the %s %s: %w", kind, hash, err))
	}
	return data, nil
}

// withAdvice adds the likely cause of a failed read, and what to do about it.
func (c *Clone) withAdvice(err error) error {
	for _, dir := range c.objectDirs {
		problem := packreader.Diagnose(dir)
		if problem != "" {
			// The error is not wrapped, or Parent would take the missing object for a sign of a shallow clone.
			return fmt.Errorf("%s; %s", err.Error(), problem)
		}
	}
	if c.partial && errors.Is(err, plumbing.ErrObjectNotFound) {
		return fmt.Errorf("%w; the clone is partial, so give its URL, or clone without --filter", err)
	}
	return fmt.Errorf("%w; check the repository with git fsck", err)
}
