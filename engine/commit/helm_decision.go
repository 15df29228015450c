package commit

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/watch"
	"github.com/backflow-hub/backflow/internal/describe"
	"github.com/backflow-hub/backflow/internal/helm"
)

// Helm's commands that change a release.
const (
	verbInstall   = "install"
	verbUpgrade   = "upgrade"
	verbRollback  = "rollback"
	verbUninstall = "uninstall"
)

// verbOf returns the command that a revision's status shows to be running, or "".
func verbOf(status helm.Status) string {
	switch status {
	case helm.PendingInstall:
		return verbInstall
	case helm.PendingUpgrade:
		return verbUpgrade
	case helm.PendingRollback:
		return verbRollback
	case helm.Uninstalling:
		return verbUninstall
	}
	return ""
}

// operation is one run of Helm on one release.
type operation struct {
	release types.NamespacedName
	// verb is empty if a release's documents changed with no sign of a command.
	verb     string
	revision int
	parts    *helm.Parts
	// deletedRevision is set if the documents changed only because that revision's Secret was deleted.
	deletedRevision int
	// author and manager are those of the operation's first write of a Secret.
	author  Author
	manager string
	// firstVersion and lastVersion are the resourceVersions of its first and last write of a Secret, if they are known.
	firstVersion, lastVersion string
	// endedAt is zero while the operation runs.
	startedAt, endedAt time.Time
	failed             bool
	// overdue is true while it runs for longer than maxHold. It holds no change then.
	overdue bool
}

func (op *operation) ended() bool { return !op.endedAt.IsZero() }

func (op *operation) words() describe.Operation {
	return describe.Operation{Verb: op.verb, Namespace: op.release.Namespace, Name: op.release.Name, Failed: op.failed}
}

// outcome says what a state of its release means for a running operation.
func (op *operation) outcome(state watch.ReleaseState) (ended, failed bool) {
	status := helm.Status(state.Status)
	sameRevision := state.Revision == op.revision
	switch verb := verbOf(status); {
	case verb == op.verb && sameRevision:
		return false, false
	case verb != "":
		// Helm stores no end for an install that it takes back, or if it is killed.
		return true, true
	case op.verb == verbUninstall:
		return status != helm.Superseded, status == helm.Deployed || status == helm.Failed
	}
	return true, status != helm.Deployed || !sameRevision
}

// madeRoomFor reports whether the operation is only Helm's trimming of the history before the next one. To keep to
// --history-max, Helm may delete the latest revision, if that has failed, just before it stores the one after.
func (op *operation) madeRoomFor(next *operation) bool {
	return op.release == next.release && op.deletedRevision > 0 && next.revision == op.deletedRevision+1 &&
		op.author.isSameUser(next.author)
}

// isOwnManager also knows a program that has Helm built in under another name.
func (op *operation) isOwnManager(manager string) bool {
	return helm.IsHelmManager(manager) || manager != "" && strings.EqualFold(manager, op.manager)
}

// isByOtherTool reports whether a change's field manager rules the operation out.
func (op *operation) isByOtherTool(h *heldChange) bool {
	if h.clues.role == roleDocument && op.manager == "" {
		// An operation that a list found under way has no known manager. Whoever writes its Secret next ends it.
		return h.clues.manager == manifest.RestoreManager
	}
	return h.clues.manager != "" && !op.isOwnManager(h.clues.manager)
}

// claims reports whether a change may be part of the operation.
func (op *operation) claims(h *heldChange) bool {
	if op.isByOtherTool(h) || !op.concerns(h) {
		return false
	}
	switch {
	case op.author.isProven() && h.author.isProven():
		return op.author.isSameUser(h.author)
	case op.author.isProven() || h.author.isProven():
		// One of the two would be credited to the other's author.
		return op.certainlyMade(h)
	}
	return true
}

// concerns reports whether the changed object is one that the operation writes, and whether it changed in its time.
func (op *operation) concerns(h *heldChange) bool {
	obj := h.object
	switch h.clues.role {
	case roleDocument:
		return h.clues.release == op.release
	case roleRendered:
		return h.clues.release == op.release && (h.op == watch.Create || h.clues.manager != "" || op.wasRunningAt(h))
	case roleHook:
		return op.parts.HasHook(obj.Type.Kind, obj.Name)
	case roleParent:
		if !isCRD(obj.Type) {
			return op.verb == verbInstall && obj.Name == op.release.Namespace
		}
		mayBeSubcharts := op.parts != nil && op.parts.Subcharts
		return op.verb == verbInstall && !op.startedBefore(h) && (mayBeSubcharts || op.parts.HasCRD(obj.Name))
	}
	return false
}

// These two compare the resourceVersions of different types. Those have one order where the types share an etcd, as
// nearly all do. Where they do not, a change may get a commit of its own or join the next one.

func (op *operation) startedBefore(h *heldChange) bool {
	return watch.NotAfter(op.firstVersion, h.object.ResourceVersion)
}

func (op *operation) wasRunningAt(h *heldChange) bool {
	version := h.object.ResourceVersion
	// With --cleanup-on-fail, Helm deletes objects after it has stored the failure.
	return !watch.NotAfter(version, op.firstVersion) && (op.failed || !watch.NotAfter(op.lastVersion, version))
}

// certainlyMade reports whether more than its time ties a change to the operation.
func (op *operation) certainlyMade(h *heldChange) bool {
	switch {
	case h.clues.role == roleHook && !h.author.isProven():
		// A Job's document also changes when the Job finishes, which nobody does.
		return true
	case h.clues.deletes:
		// A delete has no field manager. An uninstall deletes all these objects, but somebody else may be quicker.
		return op.verb == verbUninstall && !h.clues.kept && !h.author.isProven()
	}
	return h.clues.role == roleDocument || op.isOwnManager(h.clues.provenManager)
}

// chooseOperation returns the operation that a change is part of, or nil. The operations are in the order of their
// starts.
func chooseOperation(operations []*operation, h *heldChange) (chosen *operation) {
	best := 0
	for _, op := range operations {
		if op.overdue || !op.claims(h) {
			continue
		}
		rank := 1
		if op.release.Namespace == h.object.Namespace || op.parts.HasCRD(h.object.Name) {
			rank++
		}
		// A rollback follows a failed upgrade at once, so the order of arrival cannot tell their changes apart.
		if rank > best || rank == best && op.startedBefore(h) {
			chosen, best = op, rank
		}
	}
	return chosen
}

// authorOf returns the author of the commit that an operation's changes make.
func (op *operation) authorOf(changes []*heldChange) Author {
	first := slices.IndexFunc(changes, func(h *heldChange) bool { return h.author.isProven() })
	if first < 0 {
		return op.author
	}
	author := op.author
	if !author.isProven() {
		author = changes[first].author
	}
	for _, h := range changes {
		switch {
		case h.author.isProven() && author.isSameUser(h.author):
			author.Impersonator = cmp.Or(author.Impersonator, h.author.Impersonator)
		case h.author.isProven() || !op.certainlyMade(h):
			return Unresolved()
		}
	}
	return author
}
