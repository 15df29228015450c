package engine

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"

	. "github.com/onsi/gomega"
)

// gatedStore holds each Save until the test gives its result.
type gatedStore struct {
	results chan error
	stored  string
}

func (*gatedStore) Load(context.Context, string) (map[string]*Checkpoint, error) { return nil, nil }

func (s *gatedStore) Save(_ context.Context, _ string, checkpoints map[string]*Checkpoint) error {
	err := <-s.results
	if err == nil {
		s.stored = checkpoints["shop/live"].Commit
	}
	return err
}

// unsavedCluster returns an engine with the cluster east, and a function that moves its checkpoint on.
func unsavedCluster(t *testing.T, store Store) (*Engine, func(commit string)) {
	e := New(Options{Checkpoints: store})
	t.Cleanup(e.stop)
	c := e.newCluster("east")
	e.clusters["east"] = c
	return e, func(commit string) {
		c.mu.Lock()
		defer c.mu.Unlock()
		checkpoint := &Checkpoint{}
		checkpoint.Commit = commit
		c.latest = map[string]*Checkpoint{"shop/live": checkpoint}
	}
}

func TestAHandoverFailsWithItsCheckpoint(t *testing.T) {
	store, failure := &gatedStore{results: make(chan error, 1)}, errors.New("forbidden")
	e, advance := unsavedCluster(t, store)
	advance("one")
	store.results <- failure
	NewWithT(t).Expect(e.Flush(t.Context(), "east")).To(MatchError(failure))
}

func TestAHandoverWaitsForASaveThatIsUnderWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		store := &gatedStore{results: make(chan error)}
		e, advance := unsavedCluster(t, store)
		done := make(chan error, 2)
		advance("old")
		go func() { done <- e.cluster("east").checkpoint(t.Context(), true) }()
		synctest.Wait()
		advance("new")
		go func() { done <- e.Flush(t.Context(), "east") }()
		synctest.Wait()
		// If the handover had begun to save, it would store "new", and not the checkpoint of its own turn.
		advance("newest")
		for range 2 {
			store.results <- nil
		}
		g.Expect(errors.Join(<-done, <-done)).To(Succeed())
		g.Expect(store.stored).To(Equal("newest"))
	})
}
