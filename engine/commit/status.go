package commit

import (
	"cmp"
	"time"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/internal/hotfix"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/watch"
)

// Status is how a target is doing.
type Status struct {
	// Synced is true once the target has seen the remote, and no snapshot is pending.
	Synced bool
	// Gathering is true while a window is open, or changes wait for a Helm operation to end.
	Gathering bool
	// Waited is the age of the oldest change that the remote lacks.
	Waited time.Duration
	// BehindSince is when the oldest commit that the remote lacks was due. It is zero unless that is over a minute ago.
	BehindSince time.Time
	// Err is why the last fetch or push failed.
	Err error
	// Paused is true while the backlog keeps only each object's latest state.
	Paused bool
	// Refusal is why nothing can be written to the folder.
	Refusal error
	// Kustomize is true if the folder has a kustomization.
	Kustomize bool
	// Unproven is true while a snapshot removes nothing, because nothing shows that the folder is this cluster's.
	Unproven bool
	// Problems are the files that cannot be read.
	Problems []string
	// LackingRecipients are the sealed files without a recipient that the folder.Config requires, by recipient.
	LackingRecipients map[string][]string

	// Commit is the target's last commit. Until it has made one, it is the head that its first snapshot matched.
	Commit git.Hash
	// PushedAt is when the remote last acknowledged a commit of the target, and Compared when a snapshot.
	PushedAt, Compared time.Time
	Written            Tally

	// Retained counts the documents that stay though their object is gone.
	// Unverified counts those that cannot be compared with their object.
	Retained, Unverified int
	// Skipped are the objects that could not be written, with their causes.
	Skipped map[manifest.ID]error

	// Unrecorded are the hand edits that were not written, newest first. Each stays for as long as the cluster has it,
	// and at least for a day, unless it is undone or Git gets it.
	Unrecorded []hotfix.Report
	// HelmRendered are the objects of Helm releases, in no order. It is empty without an applier.
	HelmRendered []manifest.ID
	// Flapping is set while an applier and a target that does not know of it undo each other's work.
	Flapping hotfix.Flapping
}

// Status returns how the target is doing.
func (t *Target) Status() Status {
	w := t.writer
	w.mu.Lock()
	defer w.mu.Unlock()
	status := t.status
	status.Err = w.err
	status.Paused = w.queue.full
	status.Gathering = len(t.windows) > 0 || t.oldestHeld() != nil
	status.Refusal = cmp.Or(t.ownership.foreignError(), status.Refusal)
	status.Unproven = t.initialized && !t.ownsFolder()
	t.describePending(&status)
	t.describeRecords(&status)
	status.Flapping = t.flaps.Flapping(time.Now())
	if t.hotfixes != nil {
		status.Unrecorded = t.hotfixes.memory.Reports()
	}
	if t.options.Applier != hotfix.NoApplier {
		status.HelmRendered = t.hotfixes.live.HelmRendered()
	}
	return status
}

func (t *Target) describePending(status *Status) {
	status.Synced = t.initialized
	for _, b := range t.pending() {
		if b.snapshot != nil {
			status.Synced = false
		}
		if !b.retry {
			status.Waited = max(status.Waited, time.Since(b.arrivedAt))
		}
	}
	due := t.dueSince()
	if !due.IsZero() && time.Since(due) >= t.writer.settings.allowedDelay() {
		status.BehindSince = due
	}
}

func (t *Target) describeRecords(status *Status) {
	status.Skipped = map[manifest.ID]error{}
	if answer := t.refusals.sopsConfig; answer != nil {
		status.Skipped[manifest.ID{Kind: "File", Name: ".sops.yaml"}] = answer
	}
	for id, r := range t.records.flagged() {
		if r.retained {
			status.Retained++
		}
		if r.unverified {
			status.Unverified++
		}
		if r.failure != nil && !r.retained {
			status.Skipped[id] = r.failure.err
		}
	}
}

// publishFolderStatus copies what the folder knows to where other goroutines can read it.
func (t *Target) publishFolderStatus() {
	t.status.Refusal = t.folder.Check()
	t.status.Kustomize = t.folder.HasKustomization()
	t.status.Problems = t.folder.Problems()
	t.status.LackingRecipients = t.folder.LackingRecipients()
	t.isSensitive = t.folder.SensitiveTypes()
	t.options.Notify()
}

// Tally counts a target's commits that the remote has taken, and the documents in them.
type Tally struct{ Commits, Created, Updated, Deleted int }

func (t *Tally) addCommit(written []change) {
	t.Commits++
	for _, c := range written {
		switch c.op {
		case watch.Create:
			t.Created++
		case watch.Delete:
			t.Deleted++
		default:
			t.Updated++
		}
	}
}

// Objects counts the live objects that the remote has. Unlike Status, it visits them all.
func (t *Target) Objects() (count int) {
	t.writer.mu.Lock()
	defer t.writer.mu.Unlock()
	if t.hotfixes != nil {
		return t.hotfixes.live.Len()
	}
	for _, r := range t.records.byID {
		if r.object != nil && r.failure == nil {
			count++
		}
	}
	return count
}
