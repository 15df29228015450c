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

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/remote/internal/transport"
	"github.com/backflow-hub/backflow/internal/giterr"
)

// wholeHistory is a depth that reaches every commit. Git gives the largest one another meaning.
const wholeHistory = math.MaxInt32 - 1

// Locate asks the remote which of some commits the head descends from, where the fetched commits do not tell.
// The history's Contains and Lost then have the answer, if the remote gave one. It downloads no object.
func (r *Remote) Locate(ctx context.Context, h *git.History, commits ...git.Hash) error {
	isKnown := func(commit git.Hash) bool { return h.Contains(commit) || h.Lost(commit) }
	unknown := slices.DeleteFunc(slices.Clone(commits), isKnown)
	if len(unknown) == 0 || r.local != nil {
		return nil
	}
	s, err := r.openSession(ctx, transport.UploadPack)
	if err != nil {
		return err
	}
	defer s.close()
	update, err := s.askForAncestors(h.Head.Hash, unknown)
	if err != nil {
		return err
	}
	for _, commit := range unknown {
		if isAncestor, answered := ancestryIn(update, h.Head.Hash, commit); answered {
			h.RecordAncestry(commit, isAncestor)
		}
	}
	return nil
}

// ancestryIn reads the result of askForAncestors.
func ancestryIn(update packp.ShallowUpdate, head, commit git.Hash) (isAncestor, answered bool) {
	isAncestor = slices.Contains(update.Unshallows, commit)
	// A repository that is itself shallow may have cut a commit off, so its silence proves nothing.
	searchedAll := slices.Contains(update.Unshallows, head) && len(update.Shallows) == 0
	return isAncestor, isAncestor || searchedAll
}

// askForAncestors starts a fetch of the head's whole history, and declares the commits as shallow. Before any pack, a
// server lists as Unshallows those that it found in that history. The head is declared too, to show that the server
// does list them. The result is empty for a server that does not take such a request.
func (s *session) askForAncestors(head git.Hash, commits []git.Hash) (packp.ShallowUpdate, error) {
	var update packp.ShallowUpdate
	if !s.refs.Capabilities.Supports(capability.Shallow) {
		return update, nil
	}
	request := s.newUploadRequest(head)
	request.Depth = packp.DepthCommits(wholeHistory)
	request.Shallows = append(slices.Clone(commits), head)
	var body bytes.Buffer
	if err := request.UploadRequest.Encode(&body); err != nil {
		return update, err
	}
	err := s.send(body.Bytes())
	if errors.Is(err, ErrTemporary) || giterr.IsRefusal(err) {
		return update, err
	}
	if err != nil {
		return update, nil //nolint:nilerr // Any other answer means that the server does not take the request.
	}
	if err := update.Decode(s); err != nil {
		return update, fmt.Errorf("asking for the ancestors of %s: %w", head, giterr.TemporaryUnlessRefused(err))
	}
	return update, nil
}

// TreeAt returns the files of a commit that a history does not reach. It fails if the remote gives out only the tips
// of its refs, as Git does over SSH by default.
func (r *Remote) TreeAt(ctx context.Context, h *git.History, commit git.Hash) (*git.Tree, error) {
	if h.Has(commit) || r.local != nil {
		return h.TreeOf(commit, h.Head.Tree)
	}
	// The request names no commit that we have, so the server leaves nothing out for being in a later one.
	single := git.NewHistory(git.NewMemoryStore(), git.Commit{})
	if err := r.download(ctx, single.Store(), packRequest{wants: []git.Hash{commit}, depth: 1}); err != nil {
		return nil, err
	}
	return single.TreeOf(commit, h.Head.Tree)
}
