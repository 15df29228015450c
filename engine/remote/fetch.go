package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
)

const (
	// maxDepth is how far back a commit is looked for before its branch counts as rewritten.
	maxDepth    = 1 << 14
	maxPackSize = 1 << 30
)

// Head is the commit that the next one goes on top of.
type Head struct {
	Commit
	// Exists is false while the branch is missing. Commit is then the tip of the
	// default branch, or zero in an empty repository.
	Exists bool
}

// Fetch reads a branch, given what the caller has of it, which may be nothing.
// It goes back just far enough to tell whether each of since is an ancestor, so
// its cost does not follow the length of the history.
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
		if err != nil {
			return nil, fmt.Errorf("fetching %s: %w", branch, err)
		}
		if !slices.ContainsFunc(since, missing) || h.complete() || depth >= maxDepth {
			return h, nil
		}
		depth *= 16
	}
}

func (h *History) download(s session, refs *packp.AdvRefs, depth int, wants ...Hash) error {
	request := packp.NewUploadPackRequest()
	request.Wants = wants
	// Azure DevOps refuses a fetch without multi_ack.
	agree(request.Capabilities, refs, capability.MultiACKDetailed, capability.Sideband64k, capability.OFSDelta,
		capability.NoProgress, capability.Shallow)
	if !request.Capabilities.Supports(capability.MultiACKDetailed) {
		agree(request.Capabilities, refs, capability.MultiACK)
	}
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
		return err
	}
	pack := &io.LimitedReader{R: demultiplex(response, request.Capabilities, &words{}), N: maxPackSize}
	err = packfile.UpdateObjectStorage(h.objects, pack)
	if pack.N == 0 {
		return Refusal("the branch's files take more than 1 GiB; mirror into a smaller repository")
	}
	if errors.Is(err, packfile.ErrEmptyPackfile) {
		return nil
	}
	return err
}
