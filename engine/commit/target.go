package commit

import (
	"errors"
	"time"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/internal/hotfix"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/watch"
)

// Target is one folder of a writer's branch.
type Target struct {
	// These never change.
	writer  *Writer
	options TargetOptions
	// hotfixes is nil for a target that writes whole objects.
	hotfixes *hotfixState

	// Only the writer's goroutine uses this, and it needs no lock.
	folder *folder.Folder

	// Writer.mu guards these. Any goroutine may change them, so a plan works from copies.
	settings      targetSettings
	closed        bool
	windows       map[Author]*window
	requests      map[string]*request
	firstSnapshot firstSnapshotWait
	ownership     ownership
	retest        retestTimer
	flaps         hotfix.FlapDetector
	// helm is nil unless the target mirrors Helm releases.
	helm *helmState
	// resumed is nil unless the target started from a checkpoint and has not finished its first snapshots since.
	resumed *resumeHistory
	// behindTimer is set while a commit of the target may be waiting for the remote.
	behindTimer *time.Timer

	// Only the writer's goroutine changes these. It holds Writer.mu to do so, and may read them without.
	// Other goroutines need the lock to read them.
	//
	// initialized is true once the target has seen the branch. Its batches are not planned before that.
	initialized bool
	records     recordSet
	refusals    refusals
	// status has the fields of Status that come from the folder and from acknowledged commits.
	status Status
	// isSensitive is a copy of the folder's IsSensitive that any goroutine may call.
	isSensitive func(catalog.Type) bool
}

// targetSettings are the settings of a target that may change at any time.
type targetSettings struct {
	folder folder.Config
	prune  Prune
	rules  []watch.Rule
}

func newTarget(w *Writer, options TargetOptions) *Target {
	t := &Target{
		writer:   w,
		options:  options,
		hotfixes: newHotfixState(options),
		folder:   folder.New(options.Path),
		windows:  map[Author]*window{},
		requests: map[string]*request{},
		records:  newRecordSet(),
		refusals: refusals{answers: map[uint64]refusedError{}},
	}
	if options.Resume != nil {
		t.restore(*options.Resume)
	}
	return t
}

// Configure changes how the target writes, also for what is already queued.
func (t *Target) Configure(config folder.Config, prune Prune) {
	t.writer.mu.Lock()
	defer t.writer.mu.Unlock()
	t.settings.folder = config
	t.settings.prune = prune
	t.retryFailures()
}

// SetRules tells the target what it mirrors, which it must know to remove objects whose type is not served any more.
func (t *Target) SetRules(rules []watch.Rule) {
	t.writer.mu.Lock()
	defer t.writer.mu.Unlock()
	t.settings.rules = rules
	t.followRules(rules)
	t.retryParentDeletes()
}

// Close drops what is pending, and leaves the files.
func (t *Target) Close() {
	t.writer.mu.Lock()
	defer t.writer.mu.Unlock()
	t.closed = true
	t.stopHelm()
	t.flush()
	for _, r := range t.requests {
		r.finish(Outcome{State: Failed, Err: errors.New("the GitTarget stopped mirroring")})
	}
	t.writer.removeTarget(t)
}

func (t *Target) owns(b *batch) bool { return b.target == t }

// idOf identifies an object under the current settings. A plan uses step.idOf, which needs no lock.
func (t *Target) idOf(obj *manifest.Object) manifest.ID {
	return t.settings.folder.ID(obj.Type, obj.Namespace, obj.Name)
}
