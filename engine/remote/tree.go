package remote

import (
	"crypto/sha1" //nolint:gosec // Git names its objects by SHA-1.
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unique"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// Hash names a Git object.
type Hash = plumbing.Hash

// Tree is an immutable folder. The nil Tree is the empty one.
type Tree struct {
	hash    Hash
	entries []*Entry
	extent  extent
}

// Entry is a file, folder, symlink or submodule in a Tree.
type Entry struct {
	name string
	mode filemode.FileMode
	hash Hash
	tree *Tree
	// Interned, so a mirrored file shares its bytes with the watch cache.
	content unique.Handle[string]
}

// IsFile reports whether the entry, which may be nil, is a regular file.
func (e *Entry) IsFile() bool { return e != nil && e.mode.IsFile() && e.mode != filemode.Symlink }

// Content returns a file's bytes. It reports false for anything else, and for a
// file past MaxFileSize.
func (e *Entry) Content() (string, bool) {
	if !e.IsFile() || e.content == (unique.Handle[string]{}) {
		return "", false
	}
	return e.content.Value(), true
}

// Same reports whether two entries, of which either may be nil, have the same content.
func (e *Entry) Same(other *Entry) bool {
	return e == other || e != nil && other != nil && e.hash == other.hash && e.mode == other.mode
}

// sortKey gives Git's order, in which a folder's name ends in a slash.
func (e *Entry) sortKey() string {
	if e.mode == filemode.Dir {
		return e.name + "/"
	}
	return e.name
}

func (t *Tree) list() []*Entry {
	if t == nil {
		return nil
	}
	return t.entries
}

func (t *Tree) entry(name string) *Entry {
	if at := t.index(name); at >= 0 {
		return t.entries[at]
	}
	return nil
}

// index finds a file or a folder, and is -1 if there is neither.
func (t *Tree) index(name string) int {
	for _, key := range []string{name, name + "/"} {
		if at, ok := slices.BinarySearchFunc(t.list(), key, compareKey); ok {
			return at
		}
	}
	return -1
}

func compareKey(e *Entry, key string) int { return strings.Compare(e.sortKey(), key) }

func (e *Entry) subtree() *Tree {
	if e == nil {
		return nil
	}
	return e.tree
}

// Find returns the entry at a path, or nil.
func (t *Tree) Find(path string) *Entry {
	name, rest, nested := strings.Cut(path, "/")
	if !nested || t == nil {
		return t.entry(name)
	}
	return t.entry(name).subtree().Find(rest)
}

// Dir returns the folder at a path, where "." is t itself.
func (t *Tree) Dir(path string) *Tree {
	if path == "." {
		return t
	}
	return t.Find(path).subtree()
}

// CheckDir returns an error if something other than a folder is at path or above it.
func (t *Tree) CheckDir(path string) error {
	for name := range strings.SplitSeq(path, "/") {
		e := t.entry(name)
		if e != nil && e.mode != filemode.Dir {
			return fmt.Errorf("%q in the path %q is a file, symlink or submodule, not a folder", name, path)
		}
		t = e.subtree()
	}
	return nil
}

// With returns the tree with files written, or removed where the content is nil.
// It never replaces anything but a regular file.
func (t *Tree) With(files map[string]*string) (*Tree, error) {
	changed := map[string]*Entry{}
	below := map[string]map[string]*string{}
	// One buffer for all files: a copy of each would double a snapshot's size in memory.
	var blob []byte
	for path, content := range files {
		name, rest, nested := strings.Cut(path, "/")
		if name == "" || name == "." || name == ".." || strings.EqualFold(name, ".git") || strings.ContainsRune(name, 0) {
			return nil, fmt.Errorf("%q is not a valid path in Git", path)
		}
		old := t.entry(name)
		switch {
		case nested:
			if below[name] == nil {
				below[name] = map[string]*string{}
			}
			below[name][rest] = content
		case old != nil && !old.IsFile():
			return nil, fmt.Errorf("%q is not a regular file", name)
		case content == nil:
			changed[name] = nil
		default:
			blob = append(blob[:0], *content...)
			e := &Entry{name: name, mode: filemode.Regular, hash: hashOf(plumbing.BlobObject, blob), content: unique.Make(*content)}
			if old != nil {
				e.mode = old.mode
			}
			changed[name] = e
		}
	}
	for name, files := range below {
		old := t.entry(name)
		if old != nil && old.mode != filemode.Dir || changed[name] != nil {
			return nil, fmt.Errorf("%q is not a folder", name)
		}
		sub, err := old.subtree().With(files)
		if err != nil {
			return nil, err
		}
		changed[name] = nil
		if sub != nil {
			changed[name] = &Entry{name: name, mode: filemode.Dir, hash: sub.hash, tree: sub}
		}
	}
	return t.replace(changed), nil
}

// replace looks only at the entries that change, since a folder may have tens of thousands.
func (t *Tree) replace(changed map[string]*Entry) *Tree {
	kept, size := slices.Clone(t.list()), t.size()
	var added []*Entry
	for name, e := range changed {
		at := t.index(name)
		if size = size.plus(e.size()); at >= 0 {
			size = size.minus(t.entries[at].size())
		}
		if at >= 0 && e != nil && e.sortKey() == kept[at].sortKey() {
			kept[at] = e
			continue
		}
		if at >= 0 {
			kept[at] = nil
		}
		if e != nil {
			added = append(added, e)
		}
	}
	entries := slices.DeleteFunc(kept, func(e *Entry) bool { return e == nil })
	if len(added) > 0 {
		slices.SortFunc(added, func(a, b *Entry) int { return compareKey(a, b.sortKey()) })
		kept, entries = entries, make([]*Entry, 0, len(entries)+len(added))
		for _, e := range added {
			at, _ := slices.BinarySearchFunc(kept, e.sortKey(), compareKey)
			entries, kept = append(append(entries, kept[:at]...), e), kept[at:]
		}
		entries = append(entries, kept...)
	}
	if len(entries) == 0 {
		return nil
	}
	next := &Tree{entries: entries, extent: size}
	buffer, _ := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	*buffer = next.encode(*buffer)
	next.hash = hashOf(plumbing.TreeObject, *buffer)
	return next
}

// Hash names the tree.
func (t *Tree) Hash() Hash {
	if t == nil {
		return hashOf(plumbing.TreeObject, nil)
	}
	return t.hash
}

// buffers spare a burst of commits in a large folder a copy of its tree each.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

// encode writes over data.
func (t *Tree) encode(data []byte) []byte {
	data = data[:0]
	for _, e := range t.list() {
		if e.mode == filemode.Regular {
			data = append(data, "100644"...)
		} else {
			data = strconv.AppendUint(data, uint64(e.mode), 8)
		}
		data = append(append(append(append(data, ' '), e.name...), 0), e.hash[:]...)
	}
	return data
}

// hashOf uses the standard SHA-1, which is several times faster than go-git's
// collision-detecting one. The remote runs that check.
func hashOf(kind plumbing.ObjectType, data []byte) Hash {
	h := sha1.New() //nolint:gosec // Git names its objects by SHA-1.
	_, _ = fmt.Fprintf(h, "%s %d\x00", kind, len(data))
	h.Write(data)
	return Hash(h.Sum(nil))
}
