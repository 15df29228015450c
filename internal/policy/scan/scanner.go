package scan

import (
	"context"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/internal/policy"
)

const (
	// maxSharedVerdicts bounds the verdicts that are kept for other folders to use.
	maxSharedVerdicts = 50_000
	// maxDecodedBytes bounds the text of the objects that stay decoded, because checks look them up.
	maxDecodedBytes = 2 << 20
)

// Limits say how much of the processor a Scanner takes.
type Limits struct {
	// Workers is how many objects are read or judged at once. The default is one.
	Workers int
	// Pause, if set, is called between objects and between commits. It may block to give other work a turn, and the
	// other workers of that folder then stop after their present objects. Its error ends the call.
	Pause func(context.Context) error
}

// Scanner runs one set of checks on any number of folders. It is safe for concurrent use.
type Scanner struct {
	checks policy.Checks
	limits Limits

	verdicts *cache[version, *verdict]
	decoded  *cache[version, *policy.Object]
	history  *sharedHistory
	// lastTree is the last tree that was read whole. The next one shares its memory.
	lastTree atomic.Pointer[git.Tree]
}

// New returns a Scanner.
func New(checks policy.Checks, limits Limits) *Scanner {
	return &Scanner{
		checks: checks, limits: limits, history: newSharedHistory(),
		verdicts: newCache[version, *verdict](maxSharedVerdicts),
		decoded:  newCache[version, *policy.Object](maxDecodedBytes),
	}
}

func (s *Scanner) pause(ctx context.Context) error {
	if s.limits.Pause == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	return s.limits.Pause(ctx)
}

// forEach calls a function with each number below count, on the workers.
func (s *Scanner) forEach(ctx context.Context, count int, do func(i int) error) error {
	var next atomic.Int64
	// The workers share one turn, so only one of them may give it up. The lock is this call's own, because another
	// folder of the Scanner may get the turn meanwhile.
	var pausing sync.Mutex
	pause := func(ctx context.Context) error {
		pausing.Lock()
		defer pausing.Unlock()
		return s.pause(ctx)
	}
	work := func(ctx context.Context) error {
		for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
			if err := pause(ctx); err != nil {
				return err
			}
			if err := do(i); err != nil {
				return err
			}
		}
		return nil
	}
	workers := min(s.limits.Workers, count)
	if workers <= 1 {
		return work(ctx)
	}
	group, ctx := errgroup.WithContext(ctx)
	for range workers {
		group.Go(func() error { return work(ctx) })
	}
	return group.Wait()
}

func (s *Scanner) readTree(clone *git.Clone, root git.Hash) (*git.Tree, error) {
	last := s.lastTree.Load()
	if last.Hash() == root {
		return last, nil
	}
	tree, err := clone.Tree(root, last)
	if err == nil {
		s.lastTree.Store(tree)
	}
	return tree, err
}
