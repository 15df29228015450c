package commit

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/engine/watch"
)

// A window that never falls silent closes after the longer of these.
const (
	longestWindow = time.Minute
	windowLengths = 4
)

// batch becomes one commit, or none if it changes nothing.
type batch struct {
	target *Target
	author Author
	when   time.Time
	// seq and since are those of the earliest intake that the batch stands for.
	seq   uint64
	since time.Time
	// queued is when the earliest of them was ready to be pushed. It is zero for an open window and a retry.
	queued time.Time

	// Either changes or snapshot is set.
	changes  []change
	snapshot *watch.Snapshot
	prune    Prune
	// single is one event with no window, and retry what was skipped before.
	single, retry bool
	// retest is a retry that is pushed alone, because the remote refused its object's last version.
	retest   bool
	requests []*request
	// partCommit is the last commit of a part of the batch, while a search pushes it in parts.
	partCommit remote.Hash

	// Only an open window has these.
	index  map[manifest.ID]int
	timer  *time.Timer
	latest time.Time
}

type change struct {
	op      watch.Op
	object  *manifest.Object
	manager string
	// earlierManagers made the changes that this one replaced before they were committed.
	earlierManagers []string
	// replaced is the version just before this one, if that was never committed.
	replaced *manifest.Object
	// forced is true in a snapshot that was asked for.
	forced bool
	// prune is the mode under which the change was taken in.
	prune Prune
	// unobserved marks a delete that is only known by its absence from a snapshot.
	unobserved bool
	// gone is false for the delete of an object that still exists, and is only no longer selected.
	gone bool
	// since is when a live change was taken in.
	since time.Time
}

// replace takes the place of an earlier change to the same object. For several, call it with the latest first.
func (c *change) replace(earlier change) {
	// A new slice, because a plan under way may be reading the old ones.
	var managers []string
	for _, manager := range slices.Concat(earlier.earlierManagers, []string{earlier.manager}, c.earlierManagers) {
		if manager != "" && !slices.Contains(managers, manager) {
			managers = append(managers, manager)
		}
	}
	c.earlierManagers, c.replaced = managers, cmp.Or(c.replaced, earlier.object)
}

// size is about what a waiting change keeps in memory.
func (c change) size() int64 { return int64(len(c.object.YAML())) + 512 }

func (t *Target) idOf(obj *manifest.Object) manifest.ID {
	return t.config.ID(obj.Type, obj.Namespace, obj.Name)
}

func compareIDs(a, b manifest.ID) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
}

// Change takes a live change into its author's window.
func (t *Target) Change(live watch.Change, author Author) {
	w := t.writer
	w.mu.Lock()
	defer w.mu.Unlock()
	if t.closed {
		return
	}
	c, id := change{op: live.Op, object: live.Object, manager: live.Manager, prune: t.prune, since: time.Now()}, t.idOf(live.Object)
	if c.op == watch.Delete {
		c.object, c.gone = c.object.Bare(), live.Gone || c.object.Deleting
	}
	// A delete that will keep the file must not swallow the last edit.
	keeps := c.op == watch.Delete && c.prune == PruneNever
	t.closeWindows(func(b *batch) bool {
		_, touched := b.index[id]
		return touched && (b.author != author || keeps)
	})

	w.seq++
	b := t.windows[author]
	if b == nil {
		b = t.openWindow(author)
	}
	if at, ok := b.index[id]; ok {
		w.backlog -= b.changes[at].size()
		c.since = b.changes[at].since
		c.replace(b.changes[at])
		b.changes[at] = c
	} else {
		b.index[id], b.changes = len(b.changes), append(b.changes, c)
	}
	b.when = time.Now()
	w.backlog += c.size()
	if b.single {
		t.closeWindow(b)
	} else {
		b.timer.Reset(min(w.settings.Window, time.Until(b.latest)))
	}
	w.limitBacklog()
}

func (t *Target) openWindow(author Author) *batch {
	w := t.writer
	length := w.settings.Window
	b := &batch{target: t, author: author, seq: w.seq, since: time.Now(), single: length == 0, index: map[manifest.ID]int{},
		latest: time.Now().Add(max(longestWindow, windowLengths*length))}
	if !b.single {
		b.timer = time.AfterFunc(length, func() {
			w.mu.Lock()
			defer w.mu.Unlock()
			t.closeWindow(b)
		})
	}
	t.windows[author] = b
	for _, r := range t.requests {
		r.offer(b)
	}
	return b
}

func (t *Target) closeWindow(b *batch) {
	if t.windows[b.author] != b {
		return
	}
	if b.timer != nil {
		b.timer.Stop()
	}
	delete(t.windows, b.author)
	b.index, b.timer = nil, nil
	t.enqueue(b)
}

// flush queues all that the target has taken in.
func (t *Target) flush() {
	t.closeWindows(everyBatch)
	t.stopDelaying()
}

func everyBatch(*batch) bool { return true }

func (t *Target) closeWindows(which func(*batch) bool) {
	for _, b := range slices.SortedFunc(maps.Values(t.windows), func(a, b *batch) int { return cmp.Compare(a.seq, b.seq) }) {
		if which(b) {
			t.closeWindow(b)
		}
	}
}

// standFor makes a batch as old as one that it replaces.
func (b *batch) standFor(earlier *batch) {
	if earlier.seq < b.seq {
		b.seq, b.since = earlier.seq, earlier.since
	}
	if !earlier.queued.IsZero() && (b.queued.IsZero() || earlier.queued.Before(b.queued)) {
		b.queued = earlier.queued
	}
}

// Snapshot queues the state of a type at once.
func (t *Target) Snapshot(s watch.Snapshot) {
	w := t.writer
	w.mu.Lock()
	defer w.mu.Unlock()
	if t.closed {
		return
	}
	namespaces := map[string]bool{}
	for _, l := range s.Listed {
		namespaces[l.Namespace] = true
	}
	for _, obj := range s.Deleted {
		namespaces[obj.Namespace] = true
	}
	for _, namespace := range s.Dropped {
		namespaces[namespace] = true
	}
	// Earlier changes go first, or they would lose their author or undo the snapshot.
	t.closeWindows(func(b *batch) bool {
		return slices.ContainsFunc(b.changes, func(c change) bool {
			return c.object.Type.Kind == s.Type.Kind && namespaces[c.object.Namespace]
		})
	})
	w.seq++
	b := &batch{target: t, when: time.Now(), seq: w.seq, since: time.Now(), snapshot: &s, prune: t.prune}
	w.supersede(b)
	t.enqueue(b)
}
