package undo

import (
	"context"
	"fmt"
	"time"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/internal/actor"
)

// creationSlack is how long before its commit an object may have been created. It covers commit windows, Helm
// operations that wait, and clocks that differ.
const creationSlack = time.Hour

// creationLimit tells the objects that a commit created from those that were only new to Git. A snapshot adds all
// that the folder lacks, as it does when a mirror starts or gets a new rule.
type creationLimit struct {
	// isFirst is true if no earlier commit shows what the cluster lacked.
	isFirst bool
	// notBefore is the earliest time at which the commit can have created an object.
	notBefore time.Time
}

// whySpared returns why a commit's new objects are not deleted, or "". Oldest is when the oldest of them was created.
// If that one was there before, so may the others have been.
func (l creationLimit) whySpared(oldest time.Time) string {
	switch {
	case l.isFirst:
		return "the commit is the folder's first record of the cluster, and did not create it"
	case oldest.Before(l.notBefore):
		return "the commit added objects to Git that the cluster already had, so it may not have created this one"
	}
	return ""
}

func (f finder) findCreationLimit(ctx context.Context, commit *git.Revision) (creationLimit, error) {
	who := actor.Of(commit)
	aroundCommit := creationLimit{notBefore: commit.Authored.Add(-creationSlack)}
	// Only a watch event names a user or a field manager. A template may hide that a commit is a snapshot.
	isEvent := !who.InGit && !who.Snapshot && (who.Author != git.Person{} || len(who.Tools) > 0)
	if isEvent {
		return aroundCommit, nil
	}
	previous, err := f.findPrevious(ctx, commit, !who.InGit)
	switch {
	case err != nil:
		return creationLimit{}, fmt.Errorf("reading what came before %.7s: %w", commit.Hash, err)
	case previous == nil:
		return creationLimit{isFirst: true}, nil
	case who.InGit:
		return aroundCommit, nil
	}
	return creationLimit{notBefore: previous.Authored}, nil
}

// findPrevious returns the last earlier commit that changed an object of the folder, or nil. With byMirror, that is
// one which a mirror of the same cluster made.
func (f finder) findPrevious(ctx context.Context, commit *git.Revision, byMirror bool) (*git.Revision, error) {
	cluster := history.Entry{Revision: commit}.Cluster()
	log := &history.Log{Path: f.changes.path}
	for entry, err := range log.Entries(ctx, f.clone, commit) {
		if err != nil {
			return nil, err
		}
		counts := !byMirror || history.ByMirror(entry.Revision) && entry.Cluster() == cluster
		if entry.Hash != commit.Hash && counts {
			return entry.Revision, nil
		}
	}
	if log.Shallow {
		return nil, git.ErrShallow
	}
	return nil, nil
}
