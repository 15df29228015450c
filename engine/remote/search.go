package remote

import (
	"context"
	"fmt"

	"github.com/go-git/go-git/v5/plumbing/object"
)

// searchDepth is how many commits of a remote Search downloads at most.
const searchDepth = 4096

// Search passes the messages of a fetched branch to found, from the head backwards,
// until it returns true. It downloads older commits only as it needs them.
func (r *Remote) Search(ctx context.Context, branch string, h *History, found func(message string) bool) error {
	if h.Head.Hash.IsZero() {
		return nil
	}
	for depth := 16; ; depth *= 16 {
		way := h.walk(h.Head.Hash, func(hash Hash, _ bool) bool {
			c, err := object.GetCommit(h.objects, hash)
			return err == nil && found(c.Message)
		})
		if way != nil || r.local != nil || h.complete() || depth > searchDepth {
			return nil
		}
		s, refs, err := r.open(ctx, uploadPack)
		if err == nil {
			err = h.download(s, refs, depth, h.Head.Hash)
			_ = s.Close()
		}
		if err != nil {
			return fmt.Errorf("fetching the history of %s: %w", branch, err)
		}
	}
}
