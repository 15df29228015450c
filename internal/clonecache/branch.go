// Package clonecache keeps the Git objects of a branch on disk, and opens them as a git.Clone.
//
// A branch's folder has packs, which never change, and a state file that lists them. A fetch writes its pack under a
// new name, and then replaces the state if nobody else has done the same work meanwhile. So the file lock is never
// held across the network, and a crash leaves only a pack that no state lists.
//
// Nothing is synced to the disk, and nothing is mended. A copy that is damaged or too large is dropped and fetched
// again. So is one of a rewritten branch, which then keeps nothing that was removed from its history.
package clonecache

import (
	"context"
	"errors"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/remote"
)

// ErrNoBranch means that the repository has no such branch, or no commit at all. A later Update may find it.
var ErrNoBranch = git.ErrNoBranch

// ErrNotFetched means that no Update has succeeded yet.
var ErrNotFetched = errors.New("the branch has not been fetched yet")

// Branch is a branch whose commits can be read. It is safe for concurrent use.
type Branch interface {
	// Update brings the branch's new commits. The first one brings only the newest few. After an error other than
	// ErrNoBranch, Clone still gives what the last Update found. It makes one attempt: the caller decides when to try
	// again, and remote.RetryAt tells how long the host asked to be left alone. It does not wait for a Deepen.
	Update(ctx context.Context) error
	// Deepen brings a further step of earlier commits, and reports whether another call would bring more. Until then,
	// a clone's Parent returns git.ErrShallow where its commits end.
	Deepen(ctx context.Context) (more bool, _ error)
	// Clone returns the branch as the last Update or Deepen left it. It sends no request, and is cheap. The clone does
	// not change, and can be read until release is called. Do not call its Close. The error may be ErrNoBranch or
	// ErrNotFetched.
	Clone() (clone *git.Clone, release func(), _ error)
	// Changed returns a channel that is closed when Clone would next give something else: another tip, or more commits.
	// Call it before Clone, so that no change is missed.
	Changed() <-chan struct{}
	// Close frees the files, once all clones are released.
	Close()
}

// Options say which branch to keep, and where.
type Options struct {
	// Dir is the folder of this one branch. It is made if it is missing. Several processes may share it.
	Dir string
	// Remote is called for each fetch, so that credentials may change.
	Remote func(context.Context) (*remote.Remote, error)
	// Branch is the repository's HEAD if it is empty.
	Branch string
	// MaxBytes bounds the folder's size. Zero stands for DefaultMaxBytes.
	MaxBytes int64
}

// DefaultMaxBytes is how much disk a branch may take.
const DefaultMaxBytes = 8 << 30
