package git

import (
	"fmt"
	"strings"
)

// Listed is one entry of a stored tree. One that is neither a folder nor a regular file is a symlink or a submodule,
// and has no hash.
type Listed struct {
	Name          string
	Hash          Hash
	IsDir, IsFile bool
}

// List returns the entries at the top of a stored tree, which may be zero. It reads nothing below them.
func (c *Clone) List(tree Hash) ([]Listed, error) {
	data, err := c.readEncodedTree(tree)
	if err != nil {
		return nil, err
	}
	var entries []Listed
	for len(data) > 0 {
		entry := decodeEntry(data)
		if entry.size == 0 {
			return nil, fmt.Errorf("the tree %s is damaged; run git fsck", tree)
		}
		name, isDir := strings.CutSuffix(entry.sortKey, "/")
		isFile := !isDir && !entry.hash.IsZero()
		entries = append(entries, Listed{Name: name, Hash: entry.hash, IsDir: isDir, IsFile: isFile})
		data = data[entry.size:]
	}
	return entries, nil
}
