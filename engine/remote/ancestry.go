package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
)

// wholeHistory is a depth that reaches every commit. Git gives the largest one another meaning.
const wholeHistory = math.MaxInt32 - 1

// Contains reports whether the head is known to be, or to descend from, a commit.
func (h *History) Contains(commit Hash) bool {
	return commit.IsZero() || h.ancestors[commit] || h.path(h.Head.Hash, commit) != nil
}

// Lost reports whether the head is known not to descend from a commit, as after a forced push.
// Where a fetch could not tell, neither Lost nor Contains holds.
func (h *History) Lost(commit Hash) bool {
	_, told := h.ancestors[commit]
	return !h.Contains(commit) && (told || h.complete())
}

// Reaches reports whether the commits between one and the head were fetched, so that Eras can read them.
func (h *History) Reaches(commit Hash) bool {
	return commit.IsZero() || h.path(h.Head.Hash, commit) != nil
}

// Locate asks the remote which of some commits the head descends from, where the fetched commits do not tell.
// Contains and Lost then have the answer, if the remote gave one. It downloads no object.
func (r *Remote) Locate(ctx context.Context, h *History, commits ...Hash) error {
	unknown := slices.DeleteFunc(slices.Clone(commits), func(c Hash) bool { return h.Contains(c) || h.Lost(c) })
	if len(unknown) == 0 || r.local != nil {
		return nil
	}
	s, refs, err := r.open(ctx, uploadPack)
	if err != nil {
		return err
	}
	defer func() { _ = s.Close() }()
	if !refs.Capabilities.Supports(capability.Shallow) {
		return nil
	}
	// Before any pack, a server says which of the client's shallow commits are within the requested depth.
	// The head is among them to show that the server does say so.
	request := newUploadRequest(refs, h.Head.Hash)
	request.Depth, request.Shallows = packp.DepthCommits(wholeHistory), append(slices.Clone(unknown), h.Head.Hash)
	var body bytes.Buffer
	if err := request.UploadRequest.Encode(&body); err != nil {
		return err
	}
	if err := s.send(body.Bytes()); errors.Is(err, ErrTemporary) || isRefusal(err) {
		return err
	} else if err != nil {
		return nil //nolint:nilerr // The server does not take such a request, so the commits stay unknown.
	}
	var update packp.ShallowUpdate
	if err := update.Decode(s); err != nil {
		return fmt.Errorf("asking for the ancestors of %s: %w", h.Head.Hash, temporaryUnlessRefused(err))
	}
	// A repository that is itself shallow may have cut the commit off.
	sawAll := slices.Contains(update.Unshallows, h.Head.Hash) && len(update.Shallows) == 0
	for _, commit := range unknown {
		if found := slices.Contains(update.Unshallows, commit); found || sawAll {
			h.ancestors[commit] = found
		}
	}
	return nil
}

// TreeAt returns the files of a commit that a history does not reach. It fails if the remote gives out only the tips
// of its refs, as Git does over SSH by default.
func (r *Remote) TreeAt(ctx context.Context, h *History, commit Hash) (*Tree, error) {
	if _, fetched := h.commit(commit); !fetched && r.local == nil {
		s, refs, err := r.open(ctx, uploadPack)
		if err != nil {
			return nil, err
		}
		defer func() { _ = s.Close() }()
		// With no commit to start from, the server leaves nothing out for being in a later one.
		alone := newHistory(Commit{})
		if err := alone.download(s, refs, 1, commit); err != nil {
			return nil, err
		}
		return alone.treeOf(commit, h.Head.Tree)
	}
	return h.treeOf(commit, h.Head.Tree)
}
