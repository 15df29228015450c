package git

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

// TreeDiff is what differs between two stored trees.
type TreeDiff struct {
	Files []FileChange
	// Symlinks are the paths of those that were added, removed or given another target.
	Symlinks []string
	// Submodules are the paths of those that were added, removed or given another commit.
	Submodules []string
}

// Len counts the files and the symlinks.
func (d TreeDiff) Len() int { return len(d.Files) + len(d.Symlinks) }

// Changes returns the Files of Diff.
func (c *Clone) Changes(from, to Hash, at string) ([]FileChange, error) {
	diff, err := c.Diff(from, to, at)
	return diff.Files, err
}

// Diff lists what differs at or below a path between two stored trees, of which either may be zero. It reads no
// file, and no tree that is the same in both. It returns ErrLimit if more differs than two trees may hold.
func (c *Clone) Diff(from, to Hash, at string) (TreeDiff, error) {
	if at == "." {
		at = ""
	}
	var diff countedDiff
	err := c.diffFolder(&diff, from, to, "", at)
	return diff.TreeDiff, err
}

// countedDiff counts the files and folders that differ, since a small repository can repeat a tree a billion times.
type countedDiff struct {
	TreeDiff
	entries int
}

// diffFolder compares two versions of the folder dir. Unless only is empty, it is the path within dir to look at.
func (c *Clone) diffFolder(diff *countedDiff, from, to Hash, dir, only string) error {
	if from == to {
		return nil
	}
	trees, err := c.readTreePair(from, to)
	if err != nil {
		return err
	}
	onlyName, onlyBelow, _ := strings.Cut(only, "/")
	for trees.skipEqualEntries() {
		before, after, ok := trees.takeEntries()
		if !ok {
			return fmt.Errorf("the tree %s or %s is damaged; run git fsck", from, to)
		}
		name, isDir := strings.CutSuffix(after.sortKey, "/")
		if onlyName != "" && name != onlyName {
			continue
		}
		if diff.entries++; diff.entries > 2*maxEntries {
			return treeSize{entries: int64(diff.entries)}.checkLimits()
		}
		if isDir {
			if err := c.diffFolder(diff, before.hash, after.hash, path.Join(dir, name), onlyBelow); err != nil {
				return err
			}
		} else if onlyBelow == "" {
			diff.add(path.Join(dir, name), before, after)
		}
	}
	return nil
}

// add records a file that becomes a symlink, or the reverse, in both lists.
func (d *TreeDiff) add(name string, before, after encodedEntry) {
	if before.hash != after.hash {
		d.Files = append(d.Files, FileChange{Path: name, From: before.hash, To: after.hash})
	}
	if before.symlinkHash != after.symlinkHash {
		d.Symlinks = append(d.Symlinks, name)
	}
	if before.submoduleHash != after.submoduleHash {
		d.Submodules = append(d.Submodules, name)
	}
}

func (c *Clone) readTreePair(from, to Hash) (treePair, error) {
	// The newer tree is read first, since a pack mostly holds the older one as a delta on it.
	after, err := c.readEncodedTree(to)
	if err != nil {
		return treePair{}, err
	}
	before, err := c.readEncodedTree(from)
	return treePair{before: before, after: after}, err
}

func (c *Clone) readEncodedTree(hash Hash) ([]byte, error) {
	if hash.IsZero() || hash == emptyTreeHash {
		return nil, nil
	}
	return c.read(plumbing.TreeObject, hash)
}

// treePair is what is left to compare of two encoded trees.
type treePair struct{ before, after []byte }

// skipEqualEntries drops the entries that both trees start with, and reports whether any are left. In a folder of
// thousands of files nearly all are equal, so it compares blocks and decodes nothing.
func (p *treePair) skipEqualEntries() bool {
	if bytes.Equal(p.before, p.after) {
		return false
	}
	equal, limit := 0, min(len(p.before), len(p.after))
	for _, block := range [...]int{2048, 64, 1} {
		for equal+block <= limit && bytes.Equal(p.before[equal:equal+block], p.after[equal:equal+block]) {
			equal += block
		}
	}
	// The equal bytes may end within an entry.
	skipped := 0
	for {
		size := encodedEntrySize(p.before[skipped:equal])
		if size == 0 {
			break
		}
		skipped += size
	}
	p.before, p.after = p.before[skipped:], p.after[skipped:]
	return true
}

// takeEntries removes the entry that sorts first, from both trees if both have it. For a tree that lacks it, the
// result has the same key and no hash. It reports false for a damaged tree.
func (p *treePair) takeEntries() (before, after encodedEntry, ok bool) {
	before, after = decodeEntry(p.before), decodeEntry(p.after)
	hasBefore, hasAfter := len(p.before) > 0, len(p.after) > 0
	switch {
	case hasBefore && before.size == 0, hasAfter && after.size == 0:
		return before, after, false
	case !hasAfter, hasBefore && before.sortKey < after.sortKey:
		after = encodedEntry{sortKey: before.sortKey}
	case !hasBefore, after.sortKey < before.sortKey:
		before = encodedEntry{sortKey: after.sortKey}
	}
	p.before, p.after = p.before[before.size:], p.after[after.size:]
	return before, after, true
}

// encodedEntry is an entry of an encoded tree, which is "mode name\x00hash".
type encodedEntry struct {
	// sortKey is the name, which for a folder ends in a slash.
	sortKey string
	// hash is set for a regular file or a folder, symlinkHash for a symlink, and submoduleHash for a submodule.
	hash, symlinkHash, submoduleHash Hash
	size                             int
}

// encodedEntrySize is 0 unless the data starts with a whole entry.
func encodedEntrySize(data []byte) int {
	nameEnd := bytes.IndexByte(data, 0)
	size := nameEnd + 1 + len(Hash{})
	if nameEnd < 0 || size > len(data) {
		return 0
	}
	return size
}

// decodeEntry returns the entry that the data starts with, or the zero one.
func decodeEntry(data []byte) encodedEntry {
	size := encodedEntrySize(data)
	if size == 0 {
		return encodedEntry{}
	}
	hashStart := size - len(Hash{})
	hash := Hash(data[hashStart:])
	mode, name, _ := strings.Cut(string(data[:hashStart-1]), " ")
	switch {
	case strings.TrimLeft(mode, "0") == "40000":
		return encodedEntry{sortKey: name + "/", hash: hash, size: size}
	case strings.HasPrefix(mode, "100"):
		return encodedEntry{sortKey: name, hash: hash, size: size}
	case mode == "120000":
		return encodedEntry{sortKey: name, symlinkHash: hash, size: size}
	case mode == "160000":
		return encodedEntry{sortKey: name, submoduleHash: hash, size: size}
	}
	return encodedEntry{sortKey: name, size: size}
}
