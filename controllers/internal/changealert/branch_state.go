package changealert

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/backflow-hub/backflow/controllers/internal/shared/branches"
	"github.com/backflow-hub/backflow/controllers/internal/shared/job"
)

// branchState is what an alert keeps of one branch. It runs one step at a time: a fetch, or a read.
type branchState struct {
	// branch is nil until it is open. It enqueues the alert when it changes, until stopWatching is called.
	branch       *branches.Branch
	stopWatching func()

	// needsFetch is true if the hub's copy may be older than a position or a selection. To read it then would take
	// earlier commits for new ones, or the branch for rewritten.
	needsFetch bool
	// isStarting is true until the first read after that fetch. Up to then, only their times tell new commits.
	isStarting bool
	// joined has the time at which each target was selected that the branch is starting for.
	joined map[types.UID]time.Time
	// deepest is true once the copy can get no earlier commits.
	deepest bool

	// step is nil unless one is running, or has a result that was not collected.
	step *job.Job[stepResult]
	// err is that of the last step, and failures counts those in a row that failed.
	err      error
	failures int
	retryAt  time.Time
}

type stepResult struct {
	// found is nil unless the step read up to the tip.
	found *result
	// wasFetch is true if the step fetched new commits, and deepest if it fetched the last of the earlier ones.
	wasFetch, deepest bool
	err               error
}

func newBranchState() *branchState {
	return &branchState{needsFetch: true, isStarting: true, joined: map[types.UID]time.Time{}}
}

func (b *branchState) restart() { b.needsFetch, b.isStarting = true, true }

func (b *branchState) open(ctx context.Context, set *branches.Set, key branches.Key, changed func()) error {
	branch, err := set.Open(key)
	if err != nil {
		return err
	}
	ctx, b.stopWatching = context.WithCancel(ctx)
	b.branch = branch
	branch.OnChange(ctx, changed)
	return nil
}

// finishStep returns how long to wait before the next step.
func (b *branchState) finishStep(finished stepResult, now time.Time) (pause time.Duration) {
	b.step, b.err, b.deepest = nil, finished.err, finished.deepest
	if finished.err == nil {
		b.failures = 0
		return 0
	}
	b.needsFetch = b.needsFetch || finished.wasFetch
	b.failures++
	pause = min(job.Backoff(b.failures), maxBranchBackoff)
	b.retryAt = now.Add(pause)
	return pause
}

// maxBranchBackoff is short, because messages wait. A host that asked for a longer pause gets no request meanwhile.
const maxBranchBackoff = 30 * time.Second

// finishStart reports whether the branch was starting, and now no longer is.
func (b *branchState) finishStart() bool {
	if !b.isStarting || b.needsFetch {
		return false
	}
	b.isStarting = false
	clear(b.joined)
	return true
}

func (b *branchState) close() {
	b.step.Cancel()
	if b.branch != nil {
		b.stopWatching()
		b.branch.Close()
	}
}
