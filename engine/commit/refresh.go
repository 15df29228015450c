package commit

import (
	"context"
	"fmt"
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
	if err == nil && !history.Reaches(w.head.Hash) && !history.Lost(w.head.Hash) {
		err = s.Remote.Locate(ctx, history, w.doubtfulTips()...)
	}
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
		if err := w.follow(ctx, history, targets, s); err != nil {
			return fmt.Errorf("reading the new commits of %s: %w", w.branch, err)
		}
	}
	w.mu.Lock()
	w.head = history.Head
	w.mu.Unlock()
	if err := w.checkSources(ctx, s, history, targets); err != nil {
		return err
	}
	for _, t := range targets {
		if !t.joined {
			if err := t.join(ctx, history, s); err != nil {
				return err
			}
		}
	}
	w.stale = false
	return nil
}

// doubtfulTips are the last commits of the pushes that may have landed.
func (w *Writer) doubtfulTips() (tips []remote.Hash) {
	for _, p := range w.doubts {
		tips = append(tips, p.tip.Hash)
	}
	return tips
}

// follow moves the targets past commits that others made. After an error the head stays, so the next fetch tries again.
func (w *Writer) follow(ctx context.Context, history *remote.History, targets []*Target, s Settings) error {
	w.doubts = nil
	// A rewrite undoes people's edits, so it must be proven.
	rewritten := history.Lost(w.head.Hash)
	eras := sync.OnceValues(func() ([]remote.Era, error) { return erasSince(ctx, history, w.head.Hash, s) })
	w.mu.Lock()
	w.following = true
	w.mu.Unlock()
	for _, t := range targets {
		if !t.joined {
			continue
		}
		resnapshot, err := t.follow(w.head.Tree, history.Head.Tree, rewritten, eras)
		if err != nil {
			w.mu.Lock()
			w.following = false
			w.mu.Unlock()
			return err
		}
		freed := t.changed(w.head.Tree, history.Head.Tree) && t.recheckSource(history, w.head.Hash)
		if resnapshot || freed {
			t.options.Resnapshot()
		}
	}
	w.mu.Lock()
	w.following, w.head = false, history.Head
	w.mu.Unlock()
	return nil
}

// follow takes account of others' commits, and reports whether they call for a snapshot.
func (t *Target) follow(
	from, to *remote.Tree, rewritten bool, readEras func() ([]remote.Era, error),
) (resnapshot bool, err error) {
	t.folder.Follow(from)
	edited := t.folder.Follow(to)
	var eras []remote.Era
	if len(edited) > 0 && !rewritten {
		if eras, err = readEras(); err != nil {
			return false, err
		}
	}
	var ours []manifest.ID
	switch {
	case rewritten:
		resnapshot = true
	case t.hasLateCommit(eras):
		edited, ours = t.lastWords(eras)
		resnapshot = true
	case len(edited) == 0 && !t.changed(from, to) && len(t.notable) == 0 && !t.folder.HasKustomization():
		// Replicas that share a branch move it all the time, each in its own folders.
		return false, nil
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
	return resnapshot, nil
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
func (t *Target) join(ctx context.Context, history *remote.History, s Settings) (err error) {
	var resumed *past
	if t.past != nil {
		// Until a type is resumed, only others can change its documents.
		if resumed, err = pastSince(ctx, history, t.past, s); err != nil {
			return fmt.Errorf("reading the commits after the checkpoint: %w", err)
		}
	}
	t.folder.Follow(history.Head.Tree)
	if t.past != nil {
		t.recheckSource(history, t.past.commit())
	}
	t.writer.mu.Lock()
	defer t.writer.mu.Unlock()
	t.past, t.joined = resumed, true
	t.inspect()
	return nil
}
