package clonecache

import (
	"cmp"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/backflow-hub/backflow/engine/git"
)

var errClosed = errors.New("the branch's clone is closed")

// published is the clone that readers get. A clone that has been replaced stays open until its last reader is done.
type published struct {
	mu      sync.Mutex
	current *sharedClone
	// err says why current is nil.
	err     error
	changed chan struct{}
}

type sharedClone struct {
	clone *git.Clone
	users atomic.Int64
}

func (s *sharedClone) release() {
	if s != nil && s.users.Add(-1) == 0 {
		s.clone.Close()
	}
}

func (p *published) Clone() (*git.Clone, func(), error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.current == nil {
		return nil, nil, cmp.Or(p.err, ErrNotFetched)
	}
	p.current.users.Add(1)
	return p.current.clone, sync.OnceFunc(p.current.release), nil
}

func (p *published) Changed() <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.changed == nil {
		p.changed = make(chan struct{})
	}
	return p.changed
}

func (p *published) Close() { p.publishError(errClosed) }

func (p *published) isClosed() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return errors.Is(p.err, errClosed)
}

func (p *published) hasClone() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.current != nil
}

func share(clone *git.Clone) *sharedClone {
	shared := &sharedClone{clone: clone}
	shared.users.Add(1)
	return shared
}

// publish takes over a clone.
func (p *published) publish(clone *git.Clone) { p.replace(share(clone), nil, true).release() }

// publishQuietly is publish for a clone that has the same commits as the last, in other files.
func (p *published) publishQuietly(clone *git.Clone) { p.replace(share(clone), nil, false).release() }

func (p *published) publishError(err error) { p.replace(nil, err, true).release() }

// replace returns the clone that is no longer needed.
func (p *published) replace(next *sharedClone, err error, isChange bool) (unused *sharedClone) {
	p.mu.Lock()
	defer p.mu.Unlock()
	sameError := err != nil && p.err != nil && err.Error() == p.err.Error()
	if sameError || errors.Is(p.err, errClosed) {
		return next
	}
	unused, p.current, p.err = p.current, next, err
	if isChange && p.changed != nil {
		close(p.changed)
		p.changed = nil
	}
	return unused
}
