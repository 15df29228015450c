package commit

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/watch"
	"github.com/backflow-hub/backflow/internal/helm"
)

// helmState is what a target that mirrors Helm releases keeps out of its windows, so that each operation becomes one
// commit. A held change is always later than any of its object in a window. Writer.mu guards it.
type helmState struct {
	// operations are in the order of their starts, and held in the order of arrival.
	operations []*operation
	held       []*heldChange
	// heldCount counts the held changes of each object.
	heldCount map[manifest.ID]int

	// timer is set to fire at wakeAt, unless that is zero.
	timer  *time.Timer
	wakeAt time.Time
}

// heldChange is a change that Helm may have made, or that came after such a change of its object.
type heldChange struct {
	arrival
	clues helmClues
	// operation is nil while none claims the change.
	operation *operation
}

// followRules starts or stops holding changes. A target that writes edits leaves out what Helm does, and holds none.
func (t *Target) followRules(rules []watch.Rule) {
	mirrorsReleases := t.hotfixes == nil && slices.ContainsFunc(rules, func(rule watch.Rule) bool {
		return rule.Query.Selects(catalog.HelmRelease())
	})
	switch {
	case mirrorsReleases && t.helm == nil:
		t.helm = &helmState{heldCount: map[manifest.ID]int{}}
	case !mirrorsReleases:
		t.stopHelm()
	}
}

// stopHelm passes on the held changes, and forgets the operations.
func (t *Target) stopHelm() {
	t.stopHolding(everyHeldChange)
	if t.helm != nil && t.helm.timer != nil {
		t.helm.timer.Stop()
	}
	t.helm = nil
}

// Release takes a new state of a Helm release. The author is that of its cause.
func (t *Target) Release(state watch.ReleaseState, author Author) {
	t.writer.mu.Lock()
	defer t.writer.mu.Unlock()
	if t.closed || t.helm == nil {
		return
	}
	now := time.Now()
	t.helm.noteState(state, author, now)
	t.helm.reassign()
	t.wakeHelmAt(t.helm.nextDue())
}

// noteState ends and starts operations.
func (s *helmState) noteState(state watch.ReleaseState, author Author, now time.Time) {
	release := types.NamespacedName{Namespace: state.Namespace, Name: state.Name}
	var cause watch.Change
	var version string
	if state.Cause != nil {
		cause, version = *state.Cause, state.Cause.Object.ResourceVersion
	}
	now = cmp.Or(cause.ObservedAt, now)

	running := s.lastOperation(func(op *operation) bool { return op.release == release && !op.ended() })
	if running != nil {
		ended, failed := running.outcome(state)
		if !ended {
			return
		}
		running.endedAt, running.lastVersion, running.failed, running.overdue = now, version, failed, false
	}
	if verb := verbOf(helm.Status(state.Status)); verb != "" {
		s.start(&operation{
			release: release, verb: verb, revision: state.Revision, parts: state.Parts,
			author: author, manager: cause.Manager, firstVersion: version, startedAt: now,
		})
		return
	}
	// An install into a new namespace may be over before the watch of that namespace starts.
	unnamed := s.lastOperation(func(op *operation) bool { return op.release == release && op.verb == "" })
	if unnamed != nil && cause.Listed && state.Revision == 1 && cause.Manager != manifest.RestoreManager {
		unnamed.verb, unnamed.parts, unnamed.firstVersion = verbInstall, state.Parts, version
		unnamed.failed = helm.Status(state.Status) == helm.Failed
	}
}

// start adds a running operation. It takes over what the trimming of the history did to the release's documents, which
// its own change of them will replace.
func (s *helmState) start(next *operation) {
	for _, h := range s.held {
		if h.clues.role == roleDocument && h.operation != nil && h.operation.madeRoomFor(next) {
			// The delete is now known to be Helm's, and so casts no doubt on the commit's author.
			h.operation, h.clues.deletes = next, false
		}
	}
	s.operations = slices.DeleteFunc(s.operations, func(op *operation) bool { return op.madeRoomFor(next) })
	s.operations = append(s.operations, next)
}

func (s *helmState) lastOperation(which func(*operation) bool) *operation {
	for _, op := range slices.Backward(s.operations) {
		if which(op) {
			return op
		}
	}
	return nil
}

// reassign finds each change's operation again, since a change may arrive before the start of its operation does.
// A release's documents come in order with its states, and so keep theirs.
func (s *helmState) reassign() {
	for _, h := range s.held {
		if h.clues.role != roleDocument {
			h.operation = chooseOperation(s.operations, h)
		}
	}
}

// hold keeps a change out of the windows if it has to wait, and reports whether it did.
func (t *Target) hold(live watch.Change, a arrival) bool {
	s := t.helm
	h := &heldChange{arrival: a, clues: readHelmClues(live)}
	switch {
	case h.clues.role != roleDocument:
		h.operation = chooseOperation(s.operations, h)
	case h.clues.manager != manifest.RestoreManager || t.writer.settings.Window == 0:
		// What a restore does to a release belongs in one window with the rest of the restore.
		h.operation = s.operationOfDocument(h, live)
	}
	if h.operation == nil && !h.mayBeHelms() && s.heldCount[h.id] == 0 {
		return false
	}
	s.held = append(s.held, h)
	s.heldCount[h.id]++
	t.writer.queue.backlog += h.size()
	t.wakeHelmAt(h.observedAt.Add(watchLag))
	return true
}

// operationOfDocument makes an operation if none fits, so that a release and its record still change in one commit.
func (s *helmState) operationOfDocument(h *heldChange, live watch.Change) *operation {
	op := s.lastOperation(func(op *operation) bool { return op.release == h.clues.release })
	secret := cmp.Or(live.Cause, &live).Object
	version := secret.ResourceVersion
	switch {
	case op == nil:
	case !op.ended() && op.claims(h), op.ended() && op.lastVersion == version:
		return op
	}
	op = &operation{
		release: h.clues.release, author: h.author,
		lastVersion: version, startedAt: h.observedAt, endedAt: h.observedAt,
	}
	if h.op == watch.Delete && (live.Gone || live.Object.Deleting) {
		op.verb = verbUninstall
	}
	if h.clues.deletes {
		_, op.deletedRevision, _ = helm.ParseSecretName(secret.Name)
	}
	s.operations = append(s.operations, op)
	s.reassign()
	return op
}

// mayBeHelms reports whether an operation that is not known yet could claim the change.
func (h *heldChange) mayBeHelms() bool {
	return h.clues.role != noRole && (h.clues.manager == "" || helm.IsHelmManager(h.clues.manager))
}
