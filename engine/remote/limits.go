package remote

import (
	"fmt"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// ErrLimit means that a repository is too large to hold in memory.
const ErrLimit = Refusal("the repository is past a limit")

const (
	// MaxFileSize is the size past which a file's content is not kept.
	MaxFileSize = 8 << 20

	maxEntries  = 1_000_000
	maxTreeSize = 1 << 30
	// maxPath bounds the depth of folders too.
	maxPath = 4096

	maxReply       = 64 << 20
	maxPackSize    = 256 << 20
	maxPackObjects = 2_000_000
	// go-git inflates each object whole, also one that is never read.
	maxObjectSize = 128 << 20
)

func pastLimit(what string) error { return fmt.Errorf("%w: %s", ErrLimit, what) }

// extent is how large a tree is once checked out: a subtree counts each time that it is used.
type extent struct {
	// bytes are those of the paths and of the content that is kept. Path is the longest.
	entries, bytes, path int64
}

func (t *Tree) size() extent {
	if t == nil {
		return extent{}
	}
	return t.extent
}

func (e *Entry) size() extent {
	if e == nil {
		return extent{}
	}
	x, name := e.tree.size(), int64(len(e.name))
	x.bytes += x.entries*(name+1) + name
	if x.entries, x.path = x.entries+1, x.path+name; e.mode == filemode.Dir {
		x.path++
	}
	content, _ := e.Content()
	x.bytes += int64(len(content))
	return x
}

func (x extent) plus(y extent) extent {
	return extent{x.entries + y.entries, x.bytes + y.bytes, max(x.path, y.path)}
}

// minus leaves the longest path, which only a walk could tell.
func (x extent) minus(y extent) extent {
	return extent{x.entries - y.entries, x.bytes - y.bytes, x.path}
}

// below adds what is inside a folder to what came before it, whose path is the folder's.
func (x extent) below(y extent) extent {
	return extent{x.entries + y.entries, x.bytes + y.bytes, x.path + y.path}
}

func (x extent) check() error {
	switch {
	case x.entries > maxEntries:
		return pastLimit("the branch has more than 1,000,000 files and folders; spread them over several branches")
	case x.bytes > maxTreeSize:
		return pastLimit("the branch's files take more than 1 GiB; spread them over several branches")
	case x.path > maxPath:
		return pastLimit("a path on the branch is longer than 4,096 bytes; shorten or remove it")
	}
	return nil
}

// cappedSession ends a reply that would never end.
type cappedSession struct {
	session
	left int64
	// refusal is for when nothing is left, and err is set once it has come to that.
	refusal string
	err     error
	// failed is told of a request that failed, and returns the error to pass on.
	failed func(error) error
}

func (s *cappedSession) allow(size int64, refusal string) { s.left, s.refusal = size+1, refusal }

func (s *cappedSession) Read(p []byte) (int, error) {
	n, err := s.session.Read(p[:min(int64(len(p)), s.left)])
	if s.left -= int64(n); s.left == 0 {
		s.err = pastLimit(s.refusal)
		return 0, s.err
	}
	return n, err
}

func (s *cappedSession) send(request ...[]byte) error {
	s.allow(maxReply, "its reply takes more than 64 MiB")
	if err := s.session.send(request...); err != nil {
		return s.failed(err)
	}
	return nil
}
