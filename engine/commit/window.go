package commit

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/watch"
)

// A window that never falls silent closes after longestWindow or after windowLengths times its length, whichever is
// later.
const (
	longestWindow = time.Minute
	windowLengths = 4
)

// window is a batch that one author's changes can still join.
type window struct {
	batch
	// index has each object's position in changes.
	index map[manifest.ID]int
	// timer closes the window once its author is silent, and at the deadline at the latest.
	timer    *time.Timer
	deadline time.Time
}

// arrival is a live change on its way into a batch.
type arrival struct {
	change
	id     manifest.ID
	author Author
	seq    uint64
	// observedAt is before arrivedAt if the change has waited for its author.
	observedAt time.Time
}

func (win *window) has(id manifest.ID) bool {
	_, found := win.index[id]
	return found
}

// add is put for an arrival. A change that has waited may come after a later one, so it may make the window older.
func (win *window) add(a arrival) (growth int64) {
	if a.seq < win.seq {
		win.seq, win.arrivedAt = a.seq, a.arrivedAt
	}
	if a.observedAt.After(win.commitTime) {
		win.commitTime = a.observedAt
	}
	return win.put(a.id, a.change)
}

// put adds a change, or replaces the earlier one of its object. It returns by how many bytes the window grew.
func (win *window) put(id manifest.ID, c change) (growth int64) {
	at, found := win.index[id]
	if !found {
		win.index[id] = len(win.changes)
		win.changes = append(win.changes, c)
		return c.size()
	}
	earlier := win.changes[at]
	c.arrivedAt = earlier.arrivedAt
	c.replace(earlier)
	win.changes[at] = c
	return c.size() - earlier.size()
}

// Change takes a live change into its author's window.
func (t *Target) Change(live watch.Change, author Author) {
	if t.hotfixes != nil {
		live = changeWithoutWrittenAs(live)
	}
	w := t.writer
	w.mu.Lock()
	defer w.mu.Unlock()
	if t.closed {
		return
	}
	now := time.Now()
	c := newLiveChange(live, t.settings.prune, now)
	if t.hotfixes != nil {
		if c.fix = t.observe(live, author, now); c.fix == nil {
			return
		}
	} else if t.flaps.Change(live, now) {
		t.options.Notify()
	}
	w.queue.seq++
	a := arrival{
		change: c, id: t.idOf(live.Object), author: author, seq: w.queue.seq, observedAt: cmp.Or(live.ObservedAt, now),
	}
	if t.helm == nil || !t.hold(live, a) {
		t.addToWindow(a)
	}
	if w.queue.overLimit() {
		// Only the queue can drop the versions in between.
		t.stopHolding(everyHeldChange)
	}
	becameFull := w.queue.enforceLimit()
	if becameFull {
		w.notifyTargets()
	}
}

func (t *Target) addToWindow(a arrival) {
	w := t.writer
	// An earlier change that this one may not replace gets its commit first.
	t.closeWindows(func(win *window) bool { return win.has(a.id) && (win.author != a.author || a.keepsDocument()) })

	win := t.windows[a.author]
	if win == nil {
		win = t.openWindow(a)
	}
	w.queue.backlog += win.add(a)
	if win.single {
		t.closeWindow(win)
	} else {
		win.timer.Reset(min(w.settings.Window, time.Until(win.deadline)))
	}
}

// Snapshot queues the state of a type, without waiting for a window.
func (t *Target) Snapshot(s watch.Snapshot) {
	if t.hotfixes != nil {
		s = snapshotWithoutWrittenAs(s)
	}
	w := t.writer
	w.mu.Lock()
	defer w.mu.Unlock()
	if t.closed {
		return
	}
	namespaces := namespacesOf(s)
	covered := func(c change) bool { return c.object.Type.Kind == s.Type.Kind && namespaces[c.object.Namespace] }
	// Earlier changes go first, or they would lose their author or undo the snapshot.
	stillHeld := t.settleHeld(s, covered)
	t.closeWindows(func(win *window) bool { return slices.ContainsFunc(win.changes, covered) })

	w.queue.seq++
	now := time.Now()
	b := &batch{target: t, commitTime: now, seq: w.queue.seq, arrivedAt: now, snapshot: &s, prune: t.settings.prune}
	if len(stillHeld) > 0 {
		b.partial = &partialPush{objects: stillHeld}
	}
	if t.hotfixes != nil {
		b.suspects = t.observeSnapshot(s)
	}
	w.queue.dropSupersededBy(b)
	t.enqueue(b)
}

// namespacesOf returns the namespaces that a snapshot says anything about.
func namespacesOf(s watch.Snapshot) map[string]bool {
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
	return namespaces
}

// newWindow returns an empty window that is as old as a change.
func (t *Target) newWindow(author Author, first arrival) *window {
	return &window{
		batch: batch{target: t, author: author, seq: first.seq, arrivedAt: first.arrivedAt},
		index: map[manifest.ID]int{},
	}
}

func (t *Target) openWindow(first arrival) *window {
	w := t.writer
	length := w.settings.Window
	win := t.newWindow(first.author, first)
	win.single = length == 0
	win.deadline = time.Now().Add(max(longestWindow, windowLengths*length))
	if !win.single {
		win.timer = time.AfterFunc(length, func() {
			w.locked(func() { t.closeWindow(win) })
		})
	}
	t.windows[first.author] = win
	for _, r := range t.requests {
		r.offer(win)
	}
	return win
}

// closeWindow queues a window's batch. It does nothing if the window is closed already.
func (t *Target) closeWindow(win *window) {
	if t.windows[win.author] != win {
		return
	}
	if win.timer != nil {
		win.timer.Stop()
	}
	delete(t.windows, win.author)
	// The queued batch points into the window, and would keep these in memory.
	win.index, win.timer = nil, nil
	t.enqueue(&win.batch)
}

// closeWindows closes some windows, oldest first.
func (t *Target) closeWindows(which func(*window) bool) {
	byAge := func(a, b *window) int { return cmp.Compare(a.seq, b.seq) }
	for _, win := range slices.SortedFunc(maps.Values(t.windows), byAge) {
		if which(win) {
			t.closeWindow(win)
		}
	}
}

// flush queues everything that has arrived.
func (t *Target) flush() {
	t.stopHolding(everyHeldChange)
	t.closeWindows(func(*window) bool { return true })
	t.endFirstSnapshotWait()
}
