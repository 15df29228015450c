package remote

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/remote/internal/transport"
)

// fallbackBranch stands in for a remote's HEAD that has no commit, since Git does not tell which branch that names.
const fallbackBranch = "main"

var errDetachedHead = errors.New("the repository's HEAD names no branch; choose one with --branch")

// Clone downloads the last depth commits of a branch into memory, or all if depth is 0. The empty branch is HEAD, or
// main if that has no commit. If alsoRef names a tag or a branch, its commits are downloaded too. A local repository
// is read in place.
func (r *Remote) Clone(ctx context.Context, branch string, depth int, alsoRef string) (*git.Clone, error) {
	if r.local != nil {
		return r.local.Clone(branch)
	}
	s, err := r.openSession(ctx, transport.UploadPack)
	if err != nil {
		return nil, err
	}
	defer s.close()
	store := git.NewMemoryStore()
	clone, err := s.newClone(store, branch, depth > 0)
	if err != nil {
		return nil, err
	}

	wants := []git.Hash{clone.Tip}
	also, found := clone.Ref(alsoRef)
	if found && also != clone.Tip {
		wants = append(wants, also)
	}
	if err := s.download(store, packRequest{wants: wants, depth: depth}); err != nil {
		return nil, fmt.Errorf("fetching: %w", err)
	}
	return clone, nil
}

// newClone finds a branch among the refs. It downloads nothing.
func (s *session) newClone(store *git.Store, branch string, shallow bool) (*git.Clone, error) {
	refs, err := s.refs.AllReferences()
	if err != nil {
		return nil, err
	}
	_, hasFallback := refs[plumbing.NewBranchReferenceName(fallbackBranch)]
	if branch == "" && s.refs.Head == nil && hasFallback {
		branch = fallbackBranch
	}
	return git.NewClone(store, refs, branch, shallow || len(s.refs.Shallows) > 0)
}

// DefaultBranch returns the branch that HEAD names, or main if an empty remote names none. It retries temporary
// failures until ctx ends.
func (r *Remote) DefaultBranch(ctx context.Context) (string, error) {
	if r.local != nil {
		branch := r.local.HeadBranch()
		if branch == "" {
			return "", errDetachedHead
		}
		return branch, nil
	}
	var advertised *packp.AdvRefs
	err := RetryTemporary(ctx, func() (err error) {
		advertised, err = r.listRefs(ctx, transport.UploadPack)
		return err
	})
	if err != nil {
		return "", err
	}
	return defaultBranchOf(advertised)
}

func defaultBranchOf(advertised *packp.AdvRefs) (string, error) {
	refs, err := advertised.AllReferences()
	head := refs[plumbing.HEAD]
	switch {
	case err == nil && head != nil && head.Target().IsBranch():
		return strings.TrimPrefix(head.Target().String(), "refs/heads/"), nil
	case advertised.Head != nil:
		return "", errDetachedHead
	}
	return fallbackBranch, nil
}
