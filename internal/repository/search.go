package repository

import (
	"context"

	"github.com/backflow-hub/backflow/engine/git"
)

// Search asks a question of the recent history and, if that does not answer it, of the whole history. At names a
// revision that the question needs, and may be empty. The clone must not be kept.
func (r *Reader) Search(ctx context.Context, at string, ask func(*git.Clone) (answered bool, _ error)) error {
	return r.search(ctx, at, []int{recentHistory, longHistory, wholeHistory}, ask)
}
