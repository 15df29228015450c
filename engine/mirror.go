package engine

import (
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/types"

	"github.com/backflow-hub/backflow/engine/author"
	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/commit"
	"github.com/backflow-hub/backflow/engine/folder/render"
	"github.com/backflow-hub/backflow/engine/internal/checkpointer"
	"github.com/backflow-hub/backflow/engine/internal/proposal"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/watch"
)

// Mirror writes the selected objects of one cluster into one folder.
type Mirror struct {
	key       types.NamespacedName
	place     Place
	sensitive catalog.Names
	changed   func(types.NamespacedName)
	cluster   *cluster
	branch    *branch
	tracker   *checkpointer.Tracker
	// buildTurns is shared by the mirrors of one namespace.
	buildTurns *render.Turns

	// A change passes through these three stages, in this order.
	subscription *watch.Subscription
	queue        *author.Queue
	target       *commit.Target
	// proposer is a fourth stage, which only a mirror that makes pull requests has.
	proposer *proposal.Target

	// observers is a set of *func(watch.Change). It is nearly always empty, and reading it takes no lock.
	observers sync.Map

	// unwatched is the last snapshot that SetUnwatched was given.
	unwatched atomic.Pointer[watch.Snapshot]

	mu sync.Mutex
	// spec is nil until the first update.
	spec *Spec
}

// Status is how a mirror is doing.
type Status struct {
	Watch  watch.Status
	Commit commit.Status
	// Checkpointed is false while a restart would repeat a snapshot. CheckpointErr may say why.
	Checkpointed  bool
	CheckpointErr error
	// PullRequests is zero unless Place.PullRequests is set.
	PullRequests PullRequestStatus
}

// Status returns how the mirror is doing.
func (m *Mirror) Status() Status {
	// The stages are read in the order that a snapshot passes through them, so that one on its way is never missed.
	status := Status{
		Watch:         m.subscription.Status(),
		Commit:        m.target.Status(),
		CheckpointErr: m.cluster.checkpoints.Err(),
	}
	if m.proposer != nil {
		status.PullRequests = m.proposer.Status()
	}
	status.Checkpointed = m.tracker.Saved(status.Commit.Gathering)
	return status
}

// Namespaces returns the labels of the source's Namespaces, as watch.Subscription.Namespaces does.
// The mirror may be nil.
func (m *Mirror) Namespaces() (map[string]manifest.Labels, error) {
	if m == nil {
		return nil, watch.ErrNotListed
	}
	return m.subscription.Namespaces()
}

// SetUnwatched has a snapshot written that the caller read itself, of one type that no rule selects.
func (m *Mirror) SetUnwatched(snapshot watch.Snapshot) {
	m.queue.Snapshot(snapshot)
	// Given again, it must neither override people's edits nor repeat its deletes.
	again := watch.Snapshot{Type: snapshot.Type, Version: snapshot.Version}
	for _, listing := range snapshot.Listed {
		listing.First = false
		again.Listed = append(again.Listed, listing)
	}
	m.unwatched.Store(&again)
}

// resnapshot gives the writer the state of every type again.
func (m *Mirror) resnapshot() {
	m.subscription.Resnapshot(nil)
	if snapshot := m.unwatched.Load(); snapshot != nil {
		m.queue.Snapshot(*snapshot)
	}
}

// Objects counts the mirrored objects, as commit.Target.Objects does.
func (m *Mirror) Objects() int { return m.target.Objects() }

// Save makes a request for a commit, or returns how it is doing. See commit.Target.Save.
func (m *Mirror) Save(id string, request commit.Request) commit.Outcome {
	return m.target.Save(id, request, m.queue.After)
}

// Withdraw forgets a request that Save made. See commit.Target.Withdraw.
func (m *Mirror) Withdraw(id string) { m.target.Withdraw(id) }

// notify is what the stages call when their status may have changed.
func (m *Mirror) notify() {
	m.changed(m.key)
	m.tracker.WakeSaver()
}

// observeChanges calls fn for each live change until stop is called. The calls are made under the source's lock.
func (m *Mirror) observeChanges(fn func(watch.Change)) (stop func()) {
	m.observers.Store(&fn, nil)
	return func() { m.observers.Delete(&fn) }
}

// mirrorSink passes what a mirror's subscription sees to its queue. It is a type of its own so that these methods
// stay out of Mirror's API.
type mirrorSink struct{ mirror *Mirror }

func (s mirrorSink) Change(change watch.Change) {
	for key := range s.mirror.observers.Range {
		observe := *key.(*func(watch.Change))
		observe(change)
	}
	s.mirror.tracker.NoteChange()
	s.mirror.queue.Change(change)
}

func (s mirrorSink) Snapshot(snapshot watch.Snapshot) {
	s.mirror.queue.Snapshot(snapshot)
	s.mirror.tracker.NoteSnapshot(snapshot)
}

func (s mirrorSink) Release(state watch.ReleaseState) { s.mirror.queue.Release(state) }
