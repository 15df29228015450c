package commit

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/remote"
)

// refresh reads the remote, and takes account of all that happened there.
func (w *Writer) refresh(ctx context.Context, s Settings) error {
	w.stale = true
	w.mu.Lock()
	targets := slices.Collect(maps.Keys(w.targets))
	since := []remote.Hash{w.head.Hash}
	for _, t := range targets {
		if t.folder.Config = t.config; !t.joined && !slices.Contains(since, t.past.commit()) {
			since = append(since, t.past.commit())
		}
	}
	w.mu.Unlock()
	history, err := s.Remote.Fetch(ctx, w.branch, w.head.Commit, since...)
	if err == nil && w.options.Fence != nil {
		err = w.options.Fence()
	}
	if err != nil {
		return err
	}
	// The latest first: an earlier push may be the very same commits, only fewer.
	for _, p := range slices.Backward(w.doubts) {
		if history.Contains(p.tip.Hash) {
			w.settle(p)
			break
		}
	}
	if history.Head.Hash != w.head.Hash {
		w.follow(history, targets, s.Committer)
	}
	w.mu.Lock()
	w.head = history.Head
	w.mu.Unlock()
	for _, t := range targets {
		if !t.joined {
			if err := t.join(history, s.Committer); err != nil {
				return err
			}
		}
	}
	w.stale = false
	return nil
}

// follow moves the targets past commits that others made.
func (w *Writer) follow(history *remote.History, targets []*Target, committer remote.Person) {
	w.doubts = nil
	rewritten := !history.Contains(w.head.Hash)
	eras := sync.OnceValue(func() []remote.Era {
		eras, _ := history.Eras(w.head.Hash, committer)
		return append(eras, remote.Era{Before: history.Head.Tree})
	})
	w.mu.Lock()
	w.following = true
	w.mu.Unlock()
	for _, t := range targets {
		if t.joined && t.follow(w.head.Tree, history.Head.Tree, rewritten, eras) {
			t.options.Resnapshot()
		}
	}
	w.mu.Lock()
	w.following, w.head = false, history.Head
	w.mu.Unlock()
}

// follow takes account of others' commits, and reports whether they call for a snapshot.
func (t *Target) follow(from, to *remote.Tree, rewritten bool, eras func() []remote.Era) (resnapshot bool) {
	t.folder.Follow(from)
	edited := t.folder.Follow(to)
	var ours []manifest.ID
	switch {
	case rewritten:
		resnapshot = true
	case len(edited) > 0 && t.hasLateCommit(eras()):
		edited, ours = t.lastWords(eras())
		resnapshot = true
	case len(edited) == 0 && !t.changed(from, to) && len(t.notable) == 0 && !t.folder.HasKustomization():
		// Replicas that share a branch move it all the time, each in its own folders.
		return false
	}
	t.writer.mu.Lock()
	defer t.writer.mu.Unlock()
	if rewritten {
		t.releaseAll()
	} else {
		t.hold(edited)
		t.release(ours)
	}
	t.retrySkipped()
	t.inspect()
	return resnapshot
}

func (t *Target) changed(from, to *remote.Tree) bool {
	dir := t.options.Path
	return from.Dir(dir).Hash() != to.Dir(dir).Hash() || (from.CheckDir(dir) == nil) != (to.CheckDir(dir) == nil)
}

// hasLateCommit reports whether the committer changed the folder, though this
// writer did not. That is an earlier owner's push, and no person's edit.
func (t *Target) hasLateCommit(eras []remote.Era) bool {
	for i, era := range eras {
		if era.Ours && t.changed(era.Before, eras[i+1].Before) {
			return true
		}
	}
	return false
}

// lastWords sorts the documents that changed by who changed them last.
func (t *Target) lastWords(eras []remote.Era) (others, ours []manifest.ID) {
	byUs := map[manifest.ID]bool{}
	for i, era := range eras {
		for _, id := range t.folder.Follow(era.Before) {
			if i > 0 {
				byUs[id] = eras[i-1].Ours
			}
		}
	}
	for id, us := range byUs {
		if us {
			ours = append(ours, id)
		} else {
			others = append(others, id)
		}
	}
	return others, ours
}

// hold lets a person's edits stand until their objects next change.
func (t *Target) hold(edited []manifest.ID) {
	for _, id := range edited {
		r := t.records[id]
		exists := t.folder.Text(id) != ""
		r.held = exists || r.object != nil
		r.retained, r.unverified = r.retained && exists, r.unverified && exists
		t.set(id, r)
	}
}

// releaseAll forgets people's edits, which a rewritten branch may or may not have.
func (t *Target) releaseAll() {
	if t.past != nil {
		t.past = &past{}
	}
	t.release(slices.Collect(maps.Keys(t.notable)))
}

func (t *Target) release(ids []manifest.ID) {
	for _, id := range ids {
		r := t.records[id]
		r.held = false
		t.set(id, r)
	}
}

// join holds a new target against the remote, and against its checkpoint.
func (t *Target) join(history *remote.History, committer remote.Person) error {
	resumed := t.past
	if resumed != nil && !history.Contains(resumed.commit()) {
		resumed = &past{}
	} else if resumed != nil {
		eras, err := history.Eras(resumed.commit(), committer)
		if err != nil {
			return err
		}
		// Until a type is resumed, only others can change its documents.
		resumed = &past{resumed.memory, append(eras, remote.Era{Before: history.Head.Tree})}
	}
	t.folder.Follow(history.Head.Tree)
	t.writer.mu.Lock()
	defer t.writer.mu.Unlock()
	t.past, t.joined = resumed, true
	t.inspect()
	return nil
}
