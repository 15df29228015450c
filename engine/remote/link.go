package remote

import (
	"errors"
	"path"
	"strings"
	"unique"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// IsSymlink reports whether the entry, which may be nil, is a symlink.
func (e *Entry) IsSymlink() bool { return e != nil && e.mode == filemode.Symlink }

// IsSubmodule reports whether the entry, which may be nil, is a submodule.
func (e *Entry) IsSubmodule() bool { return e != nil && e.mode == filemode.Submodule }

var (
	// ErrLinkOutside means that a symlink leads to something that the tree does not hold.
	ErrLinkOutside = errors.New("it leads out of the repository, or into a submodule")
	// ErrLinkBroken means that a symlink leads to nothing, in any checkout.
	ErrLinkBroken = errors.New("it leads to a missing file, or round in a loop")
)

// maxLinks is how many symlinks Linux follows in one path.
const maxLinks = 40

// Resolve returns the file or folder that a path leads to in a checkout of the tree.
// The result is a path through no symlink, and "." for the tree itself.
func (t *Tree) Resolve(name string) (string, error) {
	resolved, rest, links := ".", strings.Split(name, "/"), 0
	for len(rest) > 0 {
		next := path.Join(resolved, rest[0])
		rest = rest[1:]
		e := t.Find(next)
		switch {
		case next == ".." || e.IsSubmodule():
			return "", ErrLinkOutside
		case next != "." && e == nil, e.IsFile() && len(rest) > 0:
			return "", ErrLinkBroken
		case !e.IsSymlink():
			resolved = next
			continue
		}
		links++
		if links > maxLinks || e.content == (unique.Handle[string]{}) || len(e.content.Value()) > maxPath {
			return "", ErrLinkBroken
		}
		if path.IsAbs(e.content.Value()) {
			return "", ErrLinkOutside
		}
		rest = append(strings.Split(e.content.Value(), "/"), rest...)
	}
	return resolved, nil
}
