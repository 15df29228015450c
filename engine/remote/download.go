package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/remote/internal/transport"
	"github.com/backflow-hub/backflow/internal/giterr"
	"github.com/backflow-hub/backflow/internal/githost"
)

// packRequest says which objects to download.
type packRequest struct {
	wants []git.Hash
	// depth is the number of commits from each of wants backwards, or 0 for all.
	depth int
	// have, unless zero, is a commit whose objects the server may leave out. Its parents are not implied.
	have git.Hash
}

// download adds a pack to a store, in a session of its own.
func (r *Remote) download(ctx context.Context, into *git.Store, wanted packRequest) error {
	s, err := r.openSession(ctx, transport.UploadPack)
	if err != nil {
		return err
	}
	defer s.close()
	return s.download(into, wanted)
}

// download asks an upload-pack session for a pack, and adds it to a store.
func (s *session) download(into *git.Store, wanted packRequest) error {
	request := PackRequest{Depth: wanted.depth, MaxBytes: maxPackSize, TooLarge: packTooLarge}
	if !wanted.have.IsZero() && s.refs.Capabilities.Supports(capability.Shallow) {
		request.Have, request.Shallow = wanted.have, []git.Hash{wanted.have}
	}
	return s.streamPack(wanted.wants, request, into.AddPack)
}

// streamPack asks an upload-pack session for a pack, and passes it to save.
func (s *session) streamPack(wants []git.Hash, wanted PackRequest, save func(io.Reader) error) error {
	request := s.newUploadRequest(wants...)
	takesShallow := request.Capabilities.Supports(capability.Shallow)
	if takesShallow {
		request.Depth = packp.DepthCommits(wanted.Depth)
		// The encoder sorts them.
		request.Shallows = slices.Clone(wanted.Shallow)
	}
	if !wanted.Have.IsZero() && (takesShallow || len(wanted.Shallow) == 0) {
		request.Haves = []git.Hash{wanted.Have}
	}
	var body bytes.Buffer
	err := errors.Join(
		request.UploadRequest.Encode(&body),
		request.UploadHaves.Encode(&body, false),
		pktline.NewEncoder(&body).EncodeString("done\n"),
	)
	if err != nil {
		return err
	}
	if err := s.send(body.Bytes()); err != nil {
		return err
	}

	response := packp.NewUploadPackResponse(request)
	if err := response.Decode(io.NopCloser(s)); err != nil {
		return giterr.TemporaryUnlessRefused(cmp.Or(s.limitErr, err))
	}
	s.setLimit(wanted.MaxBytes, wanted.TooLarge)
	err = save(demultiplex(response, request.Capabilities, io.Discard))
	return cmp.Or(s.limitErr, err)
}

func (s *session) newUploadRequest(wants ...git.Hash) *packp.UploadPackRequest {
	request := packp.NewUploadPackRequest()
	request.Wants = wants
	s.requestCapabilities(request.Capabilities, githost.FetchCapabilities(s.refs.Capabilities)...)
	s.requestCapabilities(request.Capabilities,
		capability.Sideband64k, capability.OFSDelta, capability.NoProgress, capability.Shallow)
	return request
}
