package author

import (
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/commit"
	"github.com/backflow-hub/backflow/engine/internal/wake"
	"github.com/backflow-hub/backflow/engine/watch"
)

// Sink takes changes with their authors. It must neither block nor call the queue.
type Sink interface {
	Change(watch.Change, commit.Author)
	Snapshot(watch.Snapshot)
}

// ReleaseSink is a Sink that also takes the states of Helm releases, each with the author of its cause.
type ReleaseSink interface {
	Release(watch.ReleaseState, commit.Author)
}

// Queue is where one mirror's changes wait for their authors. They all wait at the same time, and one may overtake
// another. Only the changes of one object, and the snapshots of its type, keep their order. A Helm release's two
// documents and its states count as one object.
type Queue struct {
	resolver *Resolver
	cluster  string
	sink     Sink
	wake     wake.Signal

	mu      sync.Mutex
	entries []*entry
	// running is true while a goroutine works through the entries. An empty queue has none.
	running bool
}

// entry is a callback if it has one, else a snapshot if it has one, and else a change.
type entry struct {
	callback func()
	snapshot *watch.Snapshot
	// change is the one whose author is wanted. If derived or release is set, it is that of a Secret of Helm's, or zero
	// if none is known, and the sink gets that other field.
	change  observedChange
	derived *watch.Change
	release *watch.ReleaseState
	// admission is final unless it is zero or pending.
	admission admissionVerdict
	// author is final once decided is true.
	author  commit.Author
	decided bool
}

func (e *entry) isChange() bool { return e.callback == nil && e.snapshot == nil }

// NewQueue returns the queue of a mirror. With a nil Resolver nothing waits, and the committer is every author.
func (r *Resolver) NewQueue(cluster string, sink Sink) *Queue {
	return &Queue{resolver: r, cluster: cluster, sink: sink, wake: wake.New()}
}

// Change implements watch.Sink.
func (q *Queue) Change(change watch.Change) {
	if q.resolver == nil {
		q.sink.Change(change, commit.Author{})
		return
	}
	if !isDerived(change.Object.Type) {
		q.add(&entry{change: observedChange{change, time.Now()}})
		return
	}
	e := entryForCause(change.Cause)
	e.derived = new(change)
	q.add(e)
}

// Release implements watch.ReleaseSink.
func (q *Queue) Release(state watch.ReleaseState) {
	sink, wanted := q.sink.(ReleaseSink)
	switch {
	case !wanted:
	case q.resolver == nil:
		sink.Release(state, commit.Author{})
	default:
		e := entryForCause(state.Cause)
		e.release = &state
		q.add(e)
	}
}

// entryForCause returns an entry that takes the author of a Secret's change. Without one, the author is unresolved.
func entryForCause(cause *watch.Change) *entry {
	e := &entry{change: observedChange{observedAt: time.Now()}}
	if cause == nil {
		e.author, e.decided = commit.Unresolved(), true
	} else {
		e.change.Change = *cause
	}
	return e
}

// Snapshot implements watch.Sink.
func (q *Queue) Snapshot(snapshot watch.Snapshot) { q.add(&entry{snapshot: &snapshot}) }

// After calls fn once all that is waiting now has gone to the sink. It must neither block nor call the queue.
func (q *Queue) After(fn func()) { q.add(&entry{callback: fn}) }

// Flush ends every grace period, and passes everything on with the authors that are known by now.
func (q *Queue) Flush() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.resolveAuthors(true)
	q.deliverReady()
}

func (q *Queue) add(e *entry) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.entries) == 0 && !e.isChange() {
		q.deliver(e)
		return
	}
	q.entries = append(q.entries, e)
	q.wake.Send()
	if !q.running {
		q.running = true
		q.resolver.setWaiting(q, true)
		go q.run()
	}
}

// run works until the queue is empty.
func (q *Queue) run() {
	for {
		started := time.Now()
		nextDeadline, empty := q.process()
		if empty {
			return
		}
		// Each pass reads the whole queue. A pause as long as the pass keeps a long queue from taking a whole core.
		time.Sleep(time.Since(started))
		select {
		case <-q.wake:
		case <-time.After(time.Until(nextDeadline)):
		}
	}
}

// process makes one pass over the entries.
func (q *Queue) process() (nextDeadline time.Time, empty bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	nextDeadline = q.resolveAuthors(false)
	q.deliverReady()
	if len(q.entries) > 0 {
		return nextDeadline, false
	}
	q.running = false
	q.resolver.setWaiting(q, false)
	return time.Time{}, true
}

// resolveAuthors decides the authors that can be decided, and returns when the next wait ends.
func (q *Queue) resolveAuthors(flush bool) (nextDeadline time.Time) {
	now := time.Now()
	for _, e := range q.entries {
		if !e.isChange() || e.decided {
			continue
		}
		deadline := q.resolver.decide(q.cluster, e, flush, now)
		if !e.decided && (nextDeadline.IsZero() || deadline.Before(nextDeadline)) {
			nextDeadline = deadline
		}
	}
	return nextDeadline
}

// deliverReady passes on the entries that need not wait, and keeps the rest in order.
func (q *Queue) deliverReady() {
	ahead := newBlockers()
	waiting := q.entries[:0]
	for _, e := range q.entries {
		if ahead.allow(e) {
			q.deliver(e)
		} else {
			ahead.add(e)
			waiting = append(waiting, e)
		}
	}
	clear(q.entries[len(waiting):])
	q.entries = waiting
}

func (q *Queue) deliver(e *entry) {
	switch {
	case e.callback != nil:
		e.callback()
	case e.snapshot != nil:
		q.sink.Snapshot(*e.snapshot)
	case e.release != nil:
		state := *e.release
		if state.Cause != nil {
			state.Cause = new(*state.Cause)
			state.Cause.ObservedAt = e.change.observedAt
		}
		q.sink.(ReleaseSink).Release(state, e.author)
	default:
		change := e.change.Change
		if e.derived != nil {
			change = *e.derived
		}
		change.ObservedAt = e.change.observedAt
		q.sink.Change(change, e.author)
	}
}

// blockers sums up the entries that stay in a queue, for those behind them.
type blockers struct {
	objects            map[objectKey]bool
	changes, snapshots map[schema.GroupResource]bool
}

type objectKey struct {
	resource        schema.GroupResource
	namespace, name string
}

func newBlockers() blockers {
	return blockers{
		objects:   map[objectKey]bool{},
		changes:   map[schema.GroupResource]bool{},
		snapshots: map[schema.GroupResource]bool{},
	}
}

// allow reports whether an entry may go to the sink now.
func (b blockers) allow(e *entry) bool {
	switch {
	case e.callback != nil:
		// A snapshot waits only behind a change, so without changes nothing is ahead.
		return len(b.changes) == 0
	case e.snapshot != nil:
		return !b.changes[resourceOf(e.snapshot.Type)]
	}
	key := e.objectKey()
	return e.decided && !b.objects[key] && !b.snapshots[key.resource]
}

func (b blockers) add(e *entry) {
	switch {
	case e.snapshot != nil:
		b.snapshots[resourceOf(e.snapshot.Type)] = true
	case e.isChange():
		key := e.objectKey()
		b.objects[key] = true
		b.changes[key.resource] = true
	}
}

func (e *entry) objectKey() objectKey {
	obj := e.change.Object
	switch {
	case e.release != nil:
		return objectKey{resourceOf(new(catalog.HelmRelease())), e.release.Namespace, e.release.Name}
	case e.derived != nil:
		obj = e.derived.Object
	}
	return objectKey{resourceOf(obj.Type), obj.Namespace, obj.Name}
}

// resourceOf leaves out the version, because all versions of a type show the same objects. It takes a release's
// record for the release.
func resourceOf(t *catalog.Type) schema.GroupResource {
	if isDerived(t) {
		t = new(catalog.HelmRelease())
	}
	return schema.GroupResource{Group: t.Group, Resource: t.Resource}
}

func isDerived(t *catalog.Type) bool { return catalog.IsDerived(t.GroupKind()) }
