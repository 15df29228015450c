package remote

import (
	"path"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// Diff calls fn for each path, other than a folder's, that differs between two
// trees. The entry is the one in to, or nil. Equal subtrees cost nothing.
func Diff(from, to *Tree, fn func(path string, e *Entry)) { diff(from, to, "", fn) }

func diff(from, to *Tree, dir string, fn func(string, *Entry)) {
	changedEntries(from, to, func(old, e *Entry) {
		either := e
		if e == nil {
			either = old
		}
		if either.mode == filemode.Dir {
			diff(old.subtree(), e.subtree(), path.Join(dir, either.name), fn)
		} else {
			fn(path.Join(dir, either.name), e)
		}
	})
}

// changedEntries pairs the entries that differ at the top of two trees.
func changedEntries(from, to *Tree, fn func(old, e *Entry)) {
	if from == to || from != nil && to != nil && from.hash == to.hash {
		return
	}
	a, b := from.list(), to.list()
	for len(a) > 0 || len(b) > 0 {
		order := len(b) - len(a)
		if len(a) > 0 && len(b) > 0 {
			if a[0] == b[0] {
				a, b = a[1:], b[1:]
				continue
			}
			order = compareKey(a[0], b[0].sortKey())
		}
		switch {
		case order < 0:
			fn(a[0], nil)
			a = a[1:]
		case order > 0:
			fn(nil, b[0])
			b = b[1:]
		default:
			if a[0].hash != b[0].hash || a[0].mode != b[0].mode {
				fn(a[0], b[0])
			}
			a, b = a[1:], b[1:]
		}
	}
}
