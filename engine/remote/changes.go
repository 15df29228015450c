package remote

import (
	"bytes"
	"fmt"
	"path"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// FileChange is a regular file that differs between two trees. A zero hash means that it is not there.
type FileChange struct {
	Path     string
	From, To Hash
}

// Changes lists the files at or below a path that differ between two stored trees, of
// which either may be zero. It reads no file, and no tree that is the same in both.
func (a *Archive) Changes(from, to Hash, at string) (changes []FileChange, _ error) {
	if at == "." {
		at = ""
	}
	err := a.changes(from, to, "", at, &changes)
	return changes, err
}

func (a *Archive) changes(from, to Hash, dir, only string, into *[]FileChange) error {
	if from == to {
		return nil
	}
	// The newer tree goes first, since a pack mostly holds the older as a delta on it.
	y, err := a.storedTree(to)
	if err != nil {
		return err
	}
	x, err := a.storedTree(from)
	if err != nil {
		return err
	}
	wanted, below, _ := strings.Cut(only, "/")
	for x, y = skipEqual(x, y); len(x)+len(y) > 0; x, y = skipEqual(x, y) {
		old, next := firstEntry(x), firstEntry(y)
		switch {
		case len(x) > 0 && old.size == 0 || len(y) > 0 && next.size == 0:
			return fmt.Errorf("the tree %s or %s is damaged; run git fsck", from, to)
		case len(y) == 0 || len(x) > 0 && old.key < next.key:
			next = storedEntry{key: old.key}
		case len(x) == 0 || next.key < old.key:
			old = storedEntry{key: next.key}
		}
		x, y = x[old.size:], y[next.size:]
		switch name, isDir := strings.CutSuffix(next.key, "/"); {
		case wanted != "" && name != wanted || old.hash == next.hash:
		case isDir:
			if err := a.changes(old.hash, next.hash, path.Join(dir, name), below, into); err != nil {
				return err
			}
		case below == "":
			*into = append(*into, FileChange{path.Join(dir, name), old.hash, next.hash})
		}
	}
	return nil
}

// emptyTree is known to Git whether or not it is stored.
var emptyTree = (*Tree)(nil).Hash()

func (a *Archive) storedTree(hash Hash) ([]byte, error) {
	if hash.IsZero() || hash == emptyTree {
		return nil, nil
	}
	return a.read(plumbing.TreeObject, hash)
}

// File returns a file's content, which is empty for the zero hash and past MaxFileSize.
func (a *Archive) File(hash Hash) (string, error) {
	if hash.IsZero() {
		return "", nil
	}
	data, err := a.read(plumbing.BlobObject, hash)
	if len(data) > MaxFileSize {
		return "", err
	}
	return string(data), err
}

type storedEntry struct {
	// key is as Entry.sortKey. The hash is zero for a symlink or a submodule.
	key  string
	hash Hash
	size int
}

// entrySize is 0 unless the data starts with a whole entry.
func entrySize(data []byte) int {
	if end := bytes.IndexByte(data, 0); end >= 0 && end+1+len(Hash{}) <= len(data) {
		return end + 1 + len(Hash{})
	}
	return 0
}

func firstEntry(data []byte) (e storedEntry) {
	if e.size = entrySize(data); e.size == 0 {
		return e
	}
	hashAt := e.size - len(e.hash)
	mode, name, _ := strings.Cut(string(data[:hashAt-1]), " ")
	if e.key = name; strings.TrimLeft(mode, "0") == "40000" {
		e.key += "/"
	} else if !strings.HasPrefix(mode, "100") {
		return e
	}
	e.hash = Hash(data[hashAt:])
	return e
}

// skipEqual drops the entries that both trees start with. In a folder of thousands
// of files nearly all are equal, so it compares blocks and decodes nothing.
func skipEqual(x, y []byte) (_, _ []byte) {
	if bytes.Equal(x, y) {
		return nil, nil
	}
	same, limit := 0, min(len(x), len(y))
	for _, block := range [...]int{2048, 64, 1} {
		for same+block <= limit && bytes.Equal(x[same:same+block], y[same:same+block]) {
			same += block
		}
	}
	at := 0
	for size := entrySize(x[:same]); size > 0; size = entrySize(x[at:same]) {
		at += size
	}
	return x[at:], y[at:]
}
