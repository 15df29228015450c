package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
)

// maxDepth is how far back a commit is looked for by downloading those after it.
const maxDepth = 1 << 14

// Head is the commit that the next one goes on top of.
type Head struct {
	Commit
	// Exists is false while the branch is missing. Commit is then the tip of the
	// default branch, or zero in an empty repository.
	Exists bool
}

type refusedTip struct {
	tip Hash
	err error
}

// Fetch reads a branch, given what the caller has of it, which may be nothing.
// It goes back just far enough to tell whether each of since is an ancestor, so
// its cost does not follow the length of the history. Where that is too far or too
// large, the remote is asked instead, as in Locate.
func (r *Remote) Fetch(ctx context.Context, branch string, have Commit, since ...Hash) (*History, error) {
	if r.local != nil {
		return r.local.fetch(branch, have)
	}
	h := newHistory(have)
	for depth := 1; ; {
		s, refs, err := r.open(ctx, uploadPack)
		if err != nil {
			return nil, err
		}
		tip, exists := refs.References[plumbing.NewBranchReferenceName(branch).String()]
		if !exists && refs.Head != nil {
			tip = *refs.Head
		}
		if last, ok := r.refused.Load(branch); ok && last.(refusedTip).tip == tip {
			_ = s.Close()
			return nil, last.(refusedTip).err
		}
		h.Head.Exists = exists
		missing := func(commit Hash) bool { return !commit.IsZero() && commit != tip && h.path(tip, commit) == nil }
		if depth == 1 && slices.ContainsFunc(since, missing) {
			depth = 4
		}
		if !tip.IsZero() && (tip != h.Head.Hash || depth > 1) {
			err = h.download(s, refs, depth, tip)
		}
		_ = s.Close()
		if err == nil {
			err = h.moveTo(tip)
		}
		if errors.Is(err, ErrLimit) && depth > 1 {
			// What is too large may be only in the past.
			if h, err = r.Fetch(ctx, branch, have); err != nil {
				return nil, err
			}
			return h, r.Locate(ctx, h, since...)
		} else if err != nil {
			if err = fmt.Errorf("fetching %s: %w", branch, err); errors.Is(err, ErrLimit) {
				r.refused.Store(branch, refusedTip{tip, err})
			}
			return nil, err
		}
		if !slices.ContainsFunc(since, missing) || h.complete() || depth >= maxDepth {
			return h, r.Locate(ctx, h, since...)
		}
		depth *= 16
	}
}

func newUploadRequest(refs *packp.AdvRefs, wants ...Hash) *packp.UploadPackRequest {
	request := packp.NewUploadPackRequest()
	request.Wants = wants
	// Azure DevOps refuses a fetch without multi_ack.
	agree(request.Capabilities, refs, capability.MultiACKDetailed, capability.Sideband64k, capability.OFSDelta,
		capability.NoProgress, capability.Shallow)
	if !request.Capabilities.Supports(capability.MultiACKDetailed) {
		agree(request.Capabilities, refs, capability.MultiACK)
	}
	return request
}

func (h *History) download(s *cappedSession, refs *packp.AdvRefs, depth int, wants ...Hash) error {
	request := newUploadRequest(refs, wants...)
	if request.Capabilities.Supports(capability.Shallow) {
		request.Depth = packp.DepthCommits(depth)
		if !h.Head.Hash.IsZero() {
			request.Haves, request.Shallows = []Hash{h.Head.Hash}, []Hash{h.Head.Hash}
		}
	}
	var body bytes.Buffer
	err := errors.Join(request.UploadRequest.Encode(&body), request.UploadHaves.Encode(&body, false),
		pktline.NewEncoder(&body).EncodeString("done\n"))
	if err != nil {
		return err
	}
	if err := s.send(body.Bytes()); err != nil {
		return err
	}
	response := packp.NewUploadPackResponse(request)
	if err := response.Decode(s); err != nil {
		return temporaryUnlessRefused(cmp.Or(s.err, err))
	}
	s.allow(maxPackSize, "a fetch takes more than 256 MiB; mirror into a smaller repository")
	err = h.receive(demultiplex(response, request.Capabilities, &words{}))
	return cmp.Or(s.err, err)
}
