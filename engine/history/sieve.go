package history

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/folder/render"
	"github.com/backflow-hub/backflow/engine/remote"
)

// sieveBatch keeps neighbouring commits, which share trees, on one core.
const sieveBatch = 256

// sieve finds, ahead of the comparer and on every core, the commits that the
// comparer need not see. In a fleet's repository those are nearly all.
type sieve struct {
	comparer *comparer
	ctx      context.Context
	cancel   func()
	cores    chan struct{}
	working  sync.WaitGroup
	batch    []*node
}

func newSieve(ctx context.Context, c *comparer) *sieve {
	s := &sieve{comparer: c, cores: make(chan struct{}, runtime.GOMAXPROCS(0))}
	s.ctx, s.cancel = context.WithCancel(ctx)
	return s
}

// stop returns once the archive is no longer read.
func (s *sieve) stop() {
	s.cancel()
	s.working.Wait()
}

// useful is false once a kustomization is known: an object may then change through any file.
func (s *sieve) useful() bool { return len(s.comparer.words) > 0 && len(s.comparer.kustomized) == 0 }

func (s *sieve) add(n *node) {
	if !s.useful() || len(n.parents) != 1 {
		return
	}
	if s.batch = append(s.batch, n); len(s.batch) == sieveBatch {
		s.flush()
	}
}

func (s *sieve) flush() {
	batch, sifted := s.batch, make(chan struct{})
	s.batch = nil
	for _, n := range batch {
		n.sifted = sifted
	}
	s.working.Go(func() {
		defer close(sifted)
		s.cores <- struct{}{}
		defer func() { <-s.cores }()
		for _, n := range batch {
			n.dull = s.ctx.Err() == nil && s.isDull(n)
		}
	})
}

// isDull leaves errors for the comparer to meet.
func (s *sieve) isDull(n *node) bool {
	c := s.comparer
	files, err := c.archive.Changes(n.parents[0].Tree, n.Tree, c.path)
	mentions := func(hash remote.Hash) bool {
		text, err := c.archive.File(hash)
		return err != nil || c.mentions(text)
	}
	return err == nil && !slices.ContainsFunc(files, func(f remote.FileChange) bool {
		return render.IsKustomization(f.Path) || folder.Hides(f.Path) || folder.MayHoldObjects(f.Path) && (mentions(f.To) || mentions(f.From))
	})
}

// drops reports whether a commit has no effect on the comparer, nor on what it finds.
func (s *sieve) drops(n *node) bool {
	if n.sifted == nil {
		return false
	} else if !s.useful() {
		s.cancel()
		return false
	}
	<-n.sifted
	return n.dull
}
