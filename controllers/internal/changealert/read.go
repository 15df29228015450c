package changealert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/backflow-hub/backflow/controllers/sink"
	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/internal/actor"
	"github.com/backflow-hub/backflow/internal/describe/summary"
	"github.com/backflow-hub/backflow/internal/githost"
	"github.com/backflow-hub/backflow/internal/web/link"
)

// search is one read of a branch. Nothing in it changes while it runs.
type search struct {
	source *source
	from   position
	// joined has the time at which a target was selected, if that is later than from.
	joined map[types.UID]time.Time
	// deepest is true if the clone can get no earlier commits.
	deepest   bool
	filter    filter
	sensitive catalog.Names
	uiURL     string
}

// result is what lies between two positions of a branch.
type result struct {
	findings
	from, to  position
	rewritten bool
}

// run reads up to a clone's tip. The error is git.ErrShallow if the clone needs earlier commits.
func (s search) run(ctx context.Context, clone *git.Clone, now time.Time) (result, error) {
	tip, err := clone.Revision(clone.Tip)
	if err != nil {
		return result{}, err
	}
	// A commit's date may be anything.
	unix := max(min(tip.Committed.Unix(), now.Unix()), s.from.unix)
	found := result{from: s.from, to: position{commit: tip.Hash, unix: unix}}
	commits, rewritten, err := newCommits(ctx, clone, s.from, s.deepest)
	if err != nil {
		return result{}, err
	}
	if found.rewritten = rewritten; rewritten {
		found.addNotice(s.rewriteNotice())
	}
	byFolder := map[string][]target{}
	for _, t := range slices.Concat(s.source.targets, s.source.stopped) {
		byFolder[t.path] = append(byFolder[t.path], t)
	}
	reader := history.NewReader()
	for _, commit := range slices.Backward(commits) {
		err := s.readCommit(clone, reader, commit, byFolder, &found.findings)
		if s.deepest && errors.Is(err, git.ErrShallow) {
			found.addNotice(s.unreadNotice(commit))
		} else if err = cmp.Or(err, ctx.Err()); err != nil {
			return result{}, err
		}
	}
	return found, nil
}

func (s search) rewriteNotice() string {
	return fmt.Sprintf("The %s was rewritten, and no longer has the commit %.7s. Changes from before that was "+
		"noticed may be missing.", s.source, s.from.commit)
}

func (s search) unreadNotice(commit *git.Revision) string {
	return fmt.Sprintf("The commit %.7s on the %s cannot be read in full, so changes may be missing.",
		commit.Hash, s.source)
}

func (s search) readCommit(
	clone *git.Clone, reader *history.Reader, commit *git.Revision, byFolder map[string][]target, found *findings,
) error {
	who := actor.Of(commit)
	// This is cheap, because no folder is read. It tells which need to be.
	reading, err := reader.Read(clone, commit, nil, s.deepest)
	if err != nil {
		return err
	}
	owners := map[string]target{}
	for _, dir := range touchedFolders(reading.Touched, byFolder) {
		owner, isOurs := ownerOf(byFolder[dir], who)
		joined, isJoining := s.joined[owner.uid]
		isEarlier := isJoining && commit.Committed.Unix() <= joined.Unix()
		if isOurs && !isEarlier && s.filter.admitsActor(who, owner.isApplied) {
			owners[dir] = owner
		}
	}
	if len(owners) == 0 {
		return nil
	}
	reading, err = reader.Read(clone, commit, slices.Sorted(maps.Keys(owners)), s.deepest)
	for _, inFolder := range reading.Folders {
		problem := errors.Join(inFolder.Problems...)
		if errors.Is(problem, git.ErrDamaged) {
			// The next fetch mends the copy.
			return problem
		}
		if problem != nil {
			found.addNotice(s.unreadNotice(commit))
		}
		for _, change := range inFolder.Changes {
			if !s.filter.admitsChange(change) {
				continue
			}
			found.counts.Add(actionOf(change), 1)
			if !found.isFull() {
				found.changes = append(found.changes, s.describe(reading, who, owners[inFolder.Path], change))
			}
		}
	}
	return err
}

// touchedFolders returns the folders that hold any of the files. The file "." stands for all files.
func touchedFolders(files []string, byFolder map[string][]target) []string {
	if slices.Contains(files, ".") {
		return slices.Collect(maps.Keys(byFolder))
	}
	touched := map[string]bool{}
	for _, dir := range files {
		for dir != path.Dir(dir) {
			if dir = path.Dir(dir); byFolder[dir] != nil {
				touched[dir] = true
			}
		}
	}
	return slices.Collect(maps.Keys(touched))
}

// ownerOf returns the one of a folder's targets that a commit belongs to. It reports false if the commit names a target
// that is not among them, or names none and all are stopped. Where several share the folder and the commit names none,
// the result has no name or cluster.
func ownerOf(targets []target, who actor.Actor) (_ target, isOurs bool) {
	if who.Target != "" {
		i := slices.IndexFunc(targets, func(t target) bool { return t.key.String() == who.Target })
		return targets[max(i, 0)], i >= 0
	}
	targets = slices.DeleteFunc(slices.Clone(targets), func(t target) bool { return t.isStopped })
	switch len(targets) {
	case 0:
		return target{}, false
	case 1:
		return targets[0], true
	}
	return target{isApplied: targets[0].isApplied}, true
}

func actionOf(change history.Change) string {
	switch change.Action {
	case history.Created:
		return sink.Created
	case history.Deleted:
		return sink.Deleted
	}
	return sink.Changed
}

// describe takes neither a commit's message nor a file's path, which may tell of other folders.
func (s search) describe(reading history.Reading, who actor.Actor, owner target, change history.Change) sink.Change {
	id, commit := change.Object().ID, reading.Hash.String()
	described := sink.Change{
		Commit: commit, Time: reading.Time.UTC(),
		Author: who.Author.Name, Email: who.Author.Email, Impersonator: who.Impersonator,
		Person: who.Kind == actor.Person, Tools: who.Tools, Snapshot: who.Snapshot, InGit: who.InGit,
		Cluster: owner.cluster, Target: owner.key.Name,
		Action: actionOf(change), Group: id.Group, Kind: id.Kind, Namespace: id.Namespace, Name: id.Name,
		Summary:   summary.Of(change, s.sensitive),
		CommitURL: githost.CommitURL(s.source.repository, s.source.forgeKind, commit),
	}
	if s.uiURL == "" {
		return described
	}
	described.CommitPageURL = link.Absolute(s.uiURL, link.Commit(owner.cluster, commit))
	described.URL = described.CommitPageURL
	if owner.cluster != "" {
		object := link.Ref{
			Cluster: owner.cluster, Target: owner.key.String(),
			Group: id.Group, Kind: id.Kind, Namespace: id.Namespace, Name: id.Name,
		}
		described.URL = link.Absolute(s.uiURL, link.Change(object, commit))
	}
	return described
}
