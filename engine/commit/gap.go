package commit

import (
	"context"
	"errors"

	"github.com/go-logr/logr"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/engine/watch"
)

// A gap is a run of commits that cannot be read, because there are too many or one is past a limit. Nothing shows
// who made them, so all that changed across a gap counts as a person's edit, and stands.

// erasSince returns the eras after a commit, and last the head's tree. It returns nil where there is a gap.
func erasSince(ctx context.Context, history *remote.History, since remote.Hash, s Settings) ([]remote.Era, error) {
	if history.Reaches(since) {
		eras, err := history.ErasOf(since, s.committers())
		if err == nil {
			return append(eras, remote.Era{Before: history.Head.Tree}), nil
		} else if !errors.Is(err, remote.ErrLimit) {
			return nil, err
		}
	}
	logr.FromContextOrDiscard(ctx).Info("the new commits are too many or too large to read; "+
		"what they changed stands as people's edits", "since", since.String())
	return nil, nil
}

// pastSince returns what happened to the branch after a checkpoint.
func pastSince(ctx context.Context, history *remote.History, checkpoint *past, s Settings) (*past, error) {
	since := checkpoint.commit()
	if history.Lost(since) {
		return &past{}, nil
	}
	eras, err := erasSince(ctx, history, since, s)
	if err != nil || eras != nil {
		return &past{memory: checkpoint.memory, eras: eras}, err
	}
	before, err := s.Remote.TreeAt(ctx, history, since)
	if err != nil {
		// Many servers do not give out an old commit, so this is no reason to stop.
		return &past{memory: checkpoint.memory, unread: true}, ctx.Err()
	}
	return &past{memory: checkpoint.memory, eras: []remote.Era{{Before: before}, {Before: history.Head.Tree}}}, nil
}

// unchangedSinceCheckpoint returns the documents that only a person can have made differ from their objects: those
// whose object is as it was at the checkpoint, and those with no object whose delete was not seen.
func (st *step) unchangedSinceCheckpoint(objects map[manifest.ID]*manifest.Object) map[manifest.ID]bool {
	f, s, unchanged := st.target.folder, st.batch.snapshot, map[manifest.ID]bool{}
	for id, obj := range objects {
		unchanged[id] = obj == nil && !st.wasDeleted(id)
	}
	for _, obj := range s.Deleted {
		delete(unchanged, st.idOf(obj))
	}
	for _, l := range s.Listed {
		for _, obj := range l.Selected {
			if id := st.idOf(obj); objects[id] != nil {
				unchanged[id] = watch.NotAfter(obj.ResourceVersion, l.ResumeFrom) && !f.Holds(obj)
			}
		}
	}
	return unchanged
}

// peoplesEdits returns those of a resumed snapshot's objects, nil for one that is gone, whose document stands.
func (st *step) peoplesEdits(tree *remote.Tree, objects map[manifest.ID]*manifest.Object) map[manifest.ID]bool {
	standing := st.past.standing(st.target.folder, tree, objects)
	if st.past.unread {
		for id, unchanged := range st.unchangedSinceCheckpoint(objects) {
			standing[id] = standing[id] || unchanged
		}
	}
	return standing
}
