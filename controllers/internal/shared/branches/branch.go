package branches

import (
	"context"
	"time"

	"github.com/backflow-hub/backflow/engine/git"
)

// Branch is one user's hold on a branch. It implements clonecache.Branch. The Set fetches new commits, so a user
// only waits on Changed, reads Clone, and calls Deepen if it needs earlier commits.
type Branch struct {
	follower *follower
	release  func()
}

// Update fetches now, and waits for the result.
func (b *Branch) Update(ctx context.Context) error { return b.follower.update(ctx) }

// Deepen implements clonecache.Branch.
func (b *Branch) Deepen(ctx context.Context) (more bool, _ error) {
	deepens := b.follower.limits.deepens
	if err := deepens.Acquire(ctx, 1); err != nil {
		return true, err
	}
	defer deepens.Release(1)
	return b.follower.clones.Deepen(ctx)
}

// Clone implements clonecache.Branch. After a failed fetch it still gives the last commits, so see Err too.
func (b *Branch) Clone() (clone *git.Clone, release func(), _ error) {
	return b.follower.clones.Clone()
}

// Changed implements clonecache.Branch. A change of Err does not close the channel.
func (b *Branch) Changed() <-chan struct{} { return b.follower.clones.Changed() }

// OnChange calls a function whenever Clone would give something else, until ctx ends.
func (b *Branch) OnChange(ctx context.Context, changed func()) {
	next := b.Changed()
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-next:
				next = b.Changed()
				changed()
			}
		}
	}()
}

// Err returns the error of the last fetch. It is clonecache.ErrNotFetched until the first has ended, and a
// remote.Refusal if the provider's credentials do not work.
func (b *Branch) Err() error { return b.follower.lastError() }

// Watch says that a person is looking at the branch. For a short while, it is then polled more often.
func (b *Branch) Watch() { b.follower.watch(time.Now()) }

// Close ends this user's hold. When the last user is gone, the branch is no longer fetched.
func (b *Branch) Close() { b.release() }
