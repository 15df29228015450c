package remote

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/remote/internal/transport"
)

// BranchFetch is a fetch for a caller that stores the pack itself. It has read the refs, and may make one request.
type BranchFetch struct {
	// Branch is the branch's name. It is empty for a detached HEAD.
	Branch string
	Tip    git.Hash

	session *session
	// refs is a clone with no objects.
	refs *git.Clone
}

// StartFetch reads the refs of a repository on a Git host. The empty branch is as in Clone. The error may be
// git.ErrNoBranch. The caller must close the result.
func (r *Remote) StartFetch(ctx context.Context, branch string) (*BranchFetch, error) {
	if r.local != nil {
		return nil, errors.New("a local repository is read in place, and cannot be fetched")
	}
	s, err := r.openSession(ctx, transport.UploadPack)
	if err != nil {
		return nil, err
	}
	refs, err := s.newClone(git.NewMemoryStore(), branch, false)
	if err != nil {
		s.close()
		return nil, err
	}
	return &BranchFetch{Branch: refs.Branch, Tip: refs.Tip, session: s, refs: refs}, nil
}

// Close ends the connection.
func (f *BranchFetch) Close() { f.session.close() }

// Ref returns the commit that a tag or a branch of that name stands for.
func (f *BranchFetch) Ref(name string) (git.Hash, bool) {
	if commit, isAnnotated := f.session.refs.Peeled[plumbing.NewTagReferenceName(name).String()]; isAnnotated {
		return commit, true
	}
	return f.refs.Ref(name)
}

// HostShallow returns the commits at which the history ends on the host, if its own repository is shallow.
func (f *BranchFetch) HostShallow() []git.Hash { return f.session.refs.Shallows }

// PackRequest says which of a branch's objects to download.
type PackRequest struct {
	// Depth is the number of commits from the tip backwards, or 0 for all. Some hosts always send all.
	Depth int
	// Have, unless zero, is a commit that the caller has with its ancestors, down to the Shallow ones.
	Have    git.Hash
	Shallow []git.Hash
	// MaxBytes bounds the pack. TooLarge is the message of the git.ErrLimit for a larger one.
	MaxBytes int64
	TooLarge string
}

// Download passes a pack to save as it arrives. The pack has the base of each of its deltas.
func (f *BranchFetch) Download(wanted PackRequest, save func(pack io.Reader) error) error {
	if err := f.session.streamPack([]git.Hash{f.Tip}, wanted, save); err != nil {
		return fmt.Errorf("fetching: %w", err)
	}
	return nil
}

// Lost reports whether the host says that the tip does not descend from a commit. It downloads no object.
func (f *BranchFetch) Lost(commit git.Hash) (bool, error) {
	update, err := f.session.askForAncestors(f.Tip, []git.Hash{commit})
	isAncestor, answered := ancestryIn(update, f.Tip, commit)
	return answered && !isAncestor, err
}
