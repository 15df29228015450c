package commit

import (
	"context"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/watch"
)

// After a restart a target has no records. Where a document differs from its object, either the object changed and
// must be written, or a person edited the document and that edit must stay. The code below calls the second case an
// offline edit, and tells the two apart by the checkpoint and the commits after it.

// resumeHistory is a target's checkpoint, and what happened to the branch after it. It never changes once made.
// The zero value knows of no edit, as after a rewrite of the branch.
type resumeHistory struct {
	state ResumeState
	// runs lead from the checkpoint's commit to the present. The last stands for all that others commit after the
	// target's start, so its after is nil.
	runs []commitRun
	// unreadable is true if neither those commits nor the checkpoint's own could be read.
	unreadable bool
}

// checkpointCommit is zero for a nil history.
func (h *resumeHistory) checkpointCommit() git.Hash {
	if h == nil {
		return git.Hash{}
	}
	return plumbing.NewHash(h.state.Commit)
}

func readResumeHistory(
	ctx context.Context, settings Settings, history *git.History, state ResumeState,
) (*resumeHistory, error) {
	checkpoint := plumbing.NewHash(state.Commit)
	if history.Lost(checkpoint) {
		return &resumeHistory{}, nil
	}
	runs, readable, err := readRunsSince(ctx, settings, history, checkpoint)
	if err != nil {
		return nil, err
	}
	if !readable {
		tree, err := settings.Remote.TreeAt(ctx, history, checkpoint)
		if err != nil {
			// Many servers do not give out an old commit, so this is no reason to stop.
			return &resumeHistory{state: state, unreadable: true}, ctx.Err()
		}
		runs = []commitRun{{before: tree, after: history.Head.Tree}}
	}
	// From here until a type's first snapshot, only others can change its documents.
	runs = append(runs, commitRun{before: history.Head.Tree})
	return &resumeHistory{state: state, runs: runs}, nil
}

// liveObjects has the object for each of some documents, or nil if it does not exist.
type liveObjects map[manifest.ID]*manifest.Object

// matches reports whether a folder has an object as it is, or has no document for one that does not exist.
// The document may lack the manifest.WrittenAsNote, as those of earlier releases do.
func (objects liveObjects) matches(f *folder.Folder, id manifest.ID) bool {
	obj := objects[id]
	if obj == nil {
		return f.Text(id) == ""
	}
	if f.Matches(obj) {
		return true
	}
	plain := obj.WithoutWrittenAs()
	return plain != obj && f.Matches(plain)
}

// findEdits returns the documents that differ from their objects only because a person edited them. The folder is at
// the tree current, before and after.
//
// A checkpoint can be a minute old, so the commits after it are read backwards first. A document is a person's edit if
// it matched its object before others changed it, and none if the committer changed it after that.
func (h *resumeHistory) findEdits(f *folder.Folder, current *git.Tree, objects liveObjects) map[manifest.ID]bool {
	// undecided has the text that each such document has at the folder's tree.
	undecided := map[manifest.ID]string{}
	for id := range objects {
		if !objects.matches(f, id) {
			undecided[id] = f.Text(id)
		}
	}

	edited := map[manifest.ID]bool{}
	for _, run := range slices.Backward(h.runs) {
		if len(undecided) == 0 {
			break
		}
		f.MoveTo(run.before)
		for id, textAfter := range undecided {
			textBefore := f.Text(id)
			switch {
			case textBefore == textAfter:
			case run.ours:
				delete(undecided, id)
			case objects.matches(f, id):
				edited[id] = true
				delete(undecided, id)
			default:
				undecided[id] = textBefore
			}
		}
	}
	f.MoveTo(current)

	// The rest differed at the checkpoint too. It knows the edits of that time, and what their objects were.
	for id := range undecided {
		if h.state.Held[hashID(id)] == digest(f.Config, f.IsSensitive, objects[id]) {
			edited[id] = true
		}
	}
	return edited
}

// findOfflineEdits returns the documents that a resumed snapshot must leave as a person wrote them.
func (st *step) findOfflineEdits(s *watch.Snapshot, tree *git.Tree) map[manifest.ID]bool {
	if st.resumed == nil {
		return nil
	}
	objects := liveObjects{}
	for _, l := range s.Listed {
		if !isResumed(l) {
			continue
		}
		for _, obj := range l.Selected {
			objects[st.idOf(obj)] = obj
		}
		for _, obj := range st.missingObjects(s.Type, l) {
			objects[st.idOf(obj)] = nil
		}
	}
	edited := st.resumed.findEdits(st.target.folder, tree, objects)
	if st.resumed.unreadable {
		st.inferEdits(s, objects, edited)
	}
	return edited
}

// inferEdits is for when the commits cannot be read. It adds to edited the documents that only a person can have made
// differ: those whose object is as it was at the checkpoint, and those with no object whose delete was not observed.
func (st *step) inferEdits(s *watch.Snapshot, objects liveObjects, edited map[manifest.ID]bool) {
	deleted := map[manifest.ID]bool{}
	for _, obj := range s.Deleted {
		deleted[st.idOf(obj)] = true
	}
	for id, obj := range objects {
		if obj == nil && !deleted[id] && !st.wasDeleted(id) {
			edited[id] = true
		}
	}
	for _, l := range s.Listed {
		if !isResumed(l) {
			continue
		}
		for _, obj := range l.Selected {
			unchanged := watch.NotAfter(obj.ResourceVersion, l.ResumeFrom)
			if unchanged && !objects.matches(st.target.folder, st.idOf(obj)) {
				edited[st.idOf(obj)] = true
			}
		}
	}
}
