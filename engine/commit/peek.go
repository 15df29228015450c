package commit

import (
	"context"

	"github.com/backflow-hub/backflow/engine/remote"
)

// Peek asks the remote for the head of any branch, and downloads only what the
// writer's own head lacks. It does not disturb the writer.
func (w *Writer) Peek(ctx context.Context, branch string) (remote.Head, error) {
	w.mu.Lock()
	s, have := w.settings, w.head.Commit
	w.mu.Unlock()
	if s.Remote == nil {
		return remote.Head{}, s.Unusable
	}
	history, err := s.Remote.Fetch(ctx, branch, have)
	if err != nil {
		return remote.Head{}, err
	}
	return history.Head, nil
}
