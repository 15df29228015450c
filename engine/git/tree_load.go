package git

import (
	"fmt"
	"unique"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// loadTree reads a whole tree, and stops with an ErrLimit as soon as it is too large. The result shares with similar
// all that is the same at the same path. What the store lacks is looked for in loaded. Both may be nil.
func (s *Store) loadTree(hash Hash, similar *Tree, loaded *entryIndex) (*Tree, error) {
	loader := treeLoader{store: s, loaded: loaded, decoded: map[Hash]*Tree{}}
	root := &Entry{mode: filemode.Dir, hash: hash}
	err := loader.load(root, similar.asEntry(""), treeSize{})
	return root.tree, err
}

type treeLoader struct {
	store  *Store
	loaded *entryIndex
	// decoded makes sure that a tree that is used many times is read once.
	decoded map[Hash]*Tree
}

// load fills in an entry's content or tree. similar is the entry at the same path in a similar tree, or nil.
// sizeSoFar counts what has been loaded before the entry, and its longestPath is the entry's own.
func (l *treeLoader) load(entry, similar *Entry, sizeSoFar treeSize) error {
	if entry.IsSubmodule() || entry.hash == emptyTreeHash {
		return nil
	}
	if tree := l.decoded[entry.hash]; tree != nil && entry.isDir() {
		entry.tree = tree
		return nil
	}
	if entry.Same(similar) {
		entry.shareContentOf(similar)
		return nil
	}

	encoded, err := l.store.encoded(entry.hash)
	if err != nil {
		// A server leaves out what the client has, even if that is at another path.
		elsewhere := l.loaded.find(entry.hash)
		if elsewhere == nil {
			return fmt.Errorf("object %s: %w", entry.hash, err)
		}
		entry.shareContentOf(elsewhere)
		return nil
	}
	if entry.isDir() {
		return l.loadFolder(entry, encoded, similar.subtree(), sizeSoFar)
	}
	return loadBlob(entry, encoded)
}

func (e *Entry) shareContentOf(other *Entry) {
	e.tree = other.tree
	e.content = other.content
}

// loadBlob reads a file or a symlink.
func loadBlob(entry *Entry, encoded plumbing.EncodedObject) error {
	if encoded.Size() > MaxFileSize {
		return nil
	}
	data, err := readContent(encoded)
	entry.content = unique.Make(string(data))
	return err
}

func (l *treeLoader) loadFolder(
	folder *Entry, encoded plumbing.EncodedObject, similar *Tree, sizeSoFar treeSize,
) error {
	if err := sizeSoFar.checkLimits(); err != nil {
		return err
	}
	decoded, err := object.DecodeTree(l.store.storage, encoded)
	if err != nil {
		return err
	}
	tree := &Tree{hash: folder.hash, entries: make([]*Entry, len(decoded.Entries))}
	for i, stored := range decoded.Entries {
		old := similar.entry(stored.Name)
		entry := old
		if old == nil || old.hash != stored.Hash || old.mode != stored.Mode {
			entry = &Entry{name: stored.Name, mode: stored.Mode, hash: stored.Hash}
			siblings := tree.total
			siblings.longestPath = int64(len(stored.Name) + len("/"))
			if err := l.load(entry, old, sizeSoFar.plusNested(siblings)); err != nil {
				return err
			}
		}
		tree.entries[i] = entry
		tree.total = tree.total.plus(entry.size())
		if err := sizeSoFar.plusNested(tree.total).checkLimits(); err != nil {
			return err
		}
	}
	folder.tree = tree
	l.decoded[folder.hash] = tree
	return nil
}

// entryIndex finds an entry of some trees by its hash. Few fetches need that, so a tree is indexed on first use.
type entryIndex struct {
	unindexed []*Tree
	byHash    map[Hash]*Entry
}

func (x *entryIndex) add(tree *Tree) { x.unindexed = append(x.unindexed, tree) }

// find returns nil if there is no such entry, or no index.
func (x *entryIndex) find(hash Hash) *Entry {
	if x == nil {
		return nil
	}
	if x.byHash == nil {
		x.byHash = map[Hash]*Entry{}
	}
	for _, tree := range x.unindexed {
		x.index(tree.asEntry(""))
	}
	x.unindexed = nil
	return x.byHash[hash]
}

func (x *entryIndex) index(entry *Entry) {
	if x.byHash[entry.hash] != nil {
		return
	}
	x.byHash[entry.hash] = entry
	for _, child := range entry.tree.list() {
		x.index(child)
	}
}
