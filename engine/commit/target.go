package commit

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/remote"
)

// Prune says which absences remove a document. A lesser mode is stricter.
type Prune uint8

// The prune modes.
const (
	PruneNever Prune = iota
	PruneOnEvent
	PruneAlways
)

// TargetOptions are the parts of a target that never change.
type TargetOptions struct {
	Namespace, Name, Cluster, Path string
	// Trailer, if set, is one more line for every default message.
	Trailer string
	// Resume is what an earlier run left, or nil.
	Resume *Memory
	// Notify is called when the status may have changed. It must not block.
	Notify func()
	// Resnapshot must hand the target its whole state again before it returns.
	Resnapshot func()
}

// Target is one folder of a writer's branch.
type Target struct {
	writer  *Writer
	options TargetOptions
	// folder belongs to the writer's goroutine.
	folder *folder.Folder

	config   folder.Config
	prune    Prune
	closed   bool
	windows  map[Author]*batch
	requests map[string]*request

	// The rest is changed only by the writer's goroutine, which may read it unlocked.
	ledger
	// joined is true once the target has been held against the remote.
	joined bool
	past   *past
	status Status
}

// Open adds a target. Configure must follow.
func (w *Writer) Open(options TargetOptions) *Target {
	t := &Target{
		writer: w, options: options, folder: folder.New(options.Path),
		windows: map[Author]*batch{}, requests: map[string]*request{}, ledger: newLedger(),
	}
	if m := options.Resume; m != nil {
		t.past, t.tombstones = &past{memory: *m}, m.Deleted
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.targets[t] = struct{}{}
	w.wake.Send()
	return t
}

// Configure changes how the target writes, also for what is already queued.
func (t *Target) Configure(config folder.Config, prune Prune) {
	t.writer.mu.Lock()
	defer t.writer.mu.Unlock()
	t.config, t.prune = config, prune
	t.retrySkipped()
}

// Close drops what is pending, and leaves the files.
func (t *Target) Close() {
	w := t.writer
	w.mu.Lock()
	defer w.mu.Unlock()
	t.closed = true
	t.closeWindows(func(*batch) bool { return true })
	for _, r := range t.requests {
		r.settle(Outcome{State: Failed, Err: errors.New("the GitTarget stopped mirroring")})
	}
	delete(w.targets, t)
	w.dequeue(func(b *batch) bool { return b.target == t })
}

// Status is how a target is doing.
type Status struct {
	// Synced is true once the target has seen the remote, and no snapshot is waiting.
	Synced bool
	// Gathering is true while a window is open.
	Gathering bool
	// Waited is the age of the oldest change that the remote lacks.
	Waited time.Duration
	// Err is why the last fetch or push failed.
	Err error
	// Paused is true while the backlog keeps only each object's latest state.
	Paused bool
	// Refusal is why nothing can be written to the folder.
	Refusal   error
	Kustomize bool
	// Problems are the files that cannot be read.
	Problems []string

	Commit             remote.Hash
	PushedAt, Compared time.Time
	Written            Tally

	Retained, Unverified int
	// Skipped are the objects that could not be written, with their causes.
	Skipped map[manifest.ID]error
}

// Status returns how the target is doing.
func (t *Target) Status() Status {
	w := t.writer
	w.mu.Lock()
	defer w.mu.Unlock()
	s := t.status
	s.Err, s.Paused, s.Skipped = w.err, w.paused, map[manifest.ID]error{}
	s.Gathering = len(t.windows) > 0
	s.Synced = t.joined
	for _, b := range t.pending() {
		if s.Synced = s.Synced && b.snapshot == nil; !b.retry {
			s.Waited = max(s.Waited, time.Since(b.since))
		}
	}
	for id := range t.notable {
		r := t.records[id]
		if r.retained {
			s.Retained++
		}
		if r.unverified {
			s.Unverified++
		}
		if r.failure != nil {
			s.Skipped[id] = r.failure.err
		}
	}
	return s
}

// retrySkipped queues what could not be written, ahead of anything newer.
func (t *Target) retrySkipped() {
	byAuthor := map[Author]*batch{}
	for _, id := range slices.SortedFunc(maps.Keys(t.notable), compareIDs) {
		if f := t.records[id].failure; t.records[id].owed() {
			if byAuthor[f.author] == nil {
				byAuthor[f.author] = &batch{target: t, author: f.author, when: time.Now(), retry: true}
			}
			byAuthor[f.author].changes = append(byAuthor[f.author].changes, f.change)
		}
	}
	if len(byAuthor) > 0 {
		w := t.writer
		w.dequeue(func(b *batch) bool { return b.target == t && b.retry })
		w.queue = append(slices.Collect(maps.Values(byAuthor)), w.queue...)
		w.wake.Send()
	}
}
