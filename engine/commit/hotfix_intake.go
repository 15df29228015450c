package commit

import (
	"cmp"
	"slices"
	"time"

	"github.com/backflow-hub/backflow/engine/internal/hotfix"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/watch"
)

// maxApplierUsers bounds the users that are remembered as the applier's. Each tenant of Flux has one.
const maxApplierUsers = 1024

// hotfixState is what a target keeps if it writes edits, and not whole objects. That is one with an applier or a
// Proposer. Writer.mu guards it.
type hotfixState struct {
	policy hotfix.Policy
	live   *hotfix.Live
	memory *hotfix.Memory
	// applierUsers have written under one of the applier's field managers.
	applierUsers map[string]bool
	// proposed are the batches that the Proposer has not put on a branch yet.
	proposed []*batch
}

func newHotfixState(options TargetOptions) *hotfixState {
	if options.Applier == hotfix.NoApplier && options.Proposer == nil {
		return nil
	}
	var marks hotfix.Marks
	if options.Resume != nil {
		marks = options.Resume.Hotfixes
	}
	return &hotfixState{
		policy:       hotfix.Policy{Applier: options.Applier},
		live:         hotfix.NewLive(),
		memory:       hotfix.NewMemory(marks),
		applierUsers: map[string]bool{},
	}
}

// SetApplierManagers names the field managers that are the applier's, besides the well-known ones.
func (t *Target) SetApplierManagers(managers []string) {
	t.writer.mu.Lock()
	defer t.writer.mu.Unlock()
	if t.hotfixes != nil {
		t.hotfixes.policy.Managers = managers
	}
}

// changeWithoutWrittenAs keeps the manifest.WrittenAsNote out of hotfixes. An applier would send it to the cluster, and
// a reviewer would be asked about a change that nobody made.
func changeWithoutWrittenAs(live watch.Change) watch.Change {
	live.Object, live.Old = live.Object.WithoutWrittenAs(), live.Old.WithoutWrittenAs()
	return live
}

// snapshotWithoutWrittenAs does the same for a snapshot, and leaves the caller's listings as they are.
func snapshotWithoutWrittenAs(s watch.Snapshot) watch.Snapshot {
	s.Listed = slices.Clone(s.Listed)
	for i := range s.Listed {
		selected := slices.Clone(s.Listed[i].Selected)
		for j, obj := range selected {
			selected[j] = obj.WithoutWrittenAs()
		}
		s.Listed[i].Selected = selected
	}
	return s
}

// observe takes a live change, and returns what of it was done by hand, or nil. The lock must be held.
func (t *Target) observe(live watch.Change, author Author, now time.Time) *hotfix.Fix {
	h, config := t.hotfixes, t.settings.folder
	if author.Username != "" && h.policy.IsApplier(live.Write.Manager) && len(h.applierUsers) < maxApplierUsers {
		h.applierUsers[author.Username] = true
	}
	wasRendered := h.live.CountHelmRendered()
	h.live.Change(live)
	id := hotfix.IDOf(live.Object)
	h.memory.Refresh(h.policy, config, id, h.live.Get(id))
	if t.options.Proposer != nil {
		t.options.Proposer.ObjectChanged(id)
	}
	if h.live.CountHelmRendered() != wasRendered {
		t.options.Notify()
	}
	return h.policy.Observe(hotfix.Event{
		Change:    live,
		User:      hotfix.User{Name: author.Username, Impersonator: author.Impersonator},
		At:        cmp.Or(live.ObservedAt, now),
		ByApplier: h.applierUsers[author.Username],
	}, config)
}

// observeSnapshot returns the objects of a snapshot that may have something to write. The lock must be held.
func (t *Target) observeSnapshot(s watch.Snapshot) (suspects []*manifest.Object) {
	h := t.hotfixes
	changed := h.live.Snapshot(s)
	for _, l := range s.Listed {
		for _, obj := range l.Selected {
			if changed[obj] {
				h.memory.Refresh(h.policy, t.settings.folder, hotfix.IDOf(obj), obj)
			}
			if isSuspect(h.policy, l, obj, changed[obj]) {
				suspects = append(suspects, obj)
			}
		}
	}
	if t.options.Proposer != nil {
		t.options.Proposer.ObjectChanged(manifest.ID{Group: s.Type.Group, Kind: s.Type.Kind})
	}
	return slices.Clip(suspects)
}

// isSuspect reports whether a listed object has to be compared with the folder. Without an applier, a difference stands
// until its object changes, since it may be an edit in Git, or a pull request that was closed.
func isSuspect(policy hotfix.Policy, l watch.Listing, obj *manifest.Object, changed bool) bool {
	switch {
	case policy.Applier != hotfix.NoApplier:
		return policy.MayHaveFix(obj)
	case l.First || l.Forced:
		return true
	case isResumed(l):
		return !watch.NotAfter(obj.ResourceVersion, l.ResumeFrom)
	}
	return changed
}
