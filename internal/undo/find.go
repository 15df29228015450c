package undo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/internal/actor"
	"github.com/backflow-hub/backflow/internal/phrase"
	"github.com/backflow-hub/backflow/internal/repository"
)

// shownNames is how many names an error or a note lists.
const shownNames = 5

// errUnknownCommit is for a name that more of the history may explain.
var errUnknownCommit = errors.New("the repository has no such commit")

// Find reads the commits that a query means. It is an error if they change no object in scope, so that a typing error
// never passes for "nothing to do".
func Find(ctx context.Context, reader *repository.Reader, query Query) (changes *Changes, findErr error) {
	err := reader.Search(ctx, query.Commit, func(clone *git.Clone) (bool, error) {
		changes = &Changes{path: reader.Path, scope: query.Scope, opener: query.Opener}
		findErr = finder{Query: query, clone: clone, changes: changes}.find(ctx)
		return !errors.Is(findErr, errUnknownCommit) && !errors.Is(findErr, git.ErrShallow), nil
	})
	if err = errors.Join(err, findErr); err != nil {
		return nil, err
	}
	return changes, nil
}

// finder fills in the Changes of one query from one clone.
type finder struct {
	Query
	clone   *git.Clone
	changes *Changes
}

func (f finder) find(ctx context.Context) error {
	findEntries := f.findByAuthor
	if f.Commit != "" {
		findEntries = f.findCommit
	}
	entries, err := findEntries(ctx)
	if err != nil {
		return err
	}
	if err := checkOneCluster(entries); err != nil {
		return err
	}
	for _, entry := range entries {
		if err := f.load(ctx, entry); err != nil {
			return err
		}
		if err := f.noteLimits(entry); err != nil {
			return err
		}
	}
	return cmp.Or(f.checkFound(), f.substitute())
}

// checkFound refuses commits that changed only files, and not the cluster.
func (f finder) checkFound() error {
	newest := f.changes.Commits[0]
	switch {
	case len(f.changes.edits) == 0 && len(f.changes.unusable) > 0:
		first := f.changes.unusable[0]
		return fmt.Errorf("%.7s cannot be undone: %s: %s", first.Commit, first.ID, first.Reason)
	case len(f.changes.edits) == 0:
		return fmt.Errorf("%.7s only moves documents, and changes no object", newest.Hash)
	case f.Commit != "" && newest.creations.isFirst && !slices.ContainsFunc(f.changes.edits, edit.hasBefore):
		return firstSnapshotError(newest.Revision)
	}
	return nil
}

func firstSnapshotError(commit *git.Revision) error {
	return fmt.Errorf("%.7s is the folder's first snapshot: it recorded what the cluster already had, "+
		"and changed nothing", commit.Hash)
}

func (f finder) findCommit(ctx context.Context) ([]history.Entry, error) {
	commit, err := f.resolve(f.Commit)
	if err != nil {
		return nil, err
	}
	if len(commit.Parents) > 1 {
		return nil, fmt.Errorf("%.7s is a merge; undo the commits that it brought in, which backflow log lists",
			commit.Hash)
	}
	if actor.Of(commit).FirstSnapshot {
		return nil, firstSnapshotError(commit)
	}
	changed, err := f.filesOf(commit, ".")
	if err != nil {
		return nil, err
	}
	// The search needs no older commit, whichever of its two times the commit counts from.
	since := slices.MinFunc([]time.Time{commit.Authored, commit.Committed}, time.Time.Compare)
	log := &history.Log{Path: f.changes.path, Scope: f.searchScope(), Since: since}
	for entry, err := range log.Entries(ctx, f.clone, commit) {
		if entry = f.narrow(entry); err != nil || entry.Hash == commit.Hash && len(entry.Changes) > 0 {
			return []history.Entry{entry}, err
		}
		break
	}
	var files []string
	for _, file := range changed.Files {
		files = append(files, file.Path)
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%.7s changes no file", commit.Hash)
	}
	return nil, fmt.Errorf("%.7s changes %s; it changes %s",
		commit.Hash, f.noObject(), phrase.Abridge(files, shownNames))
}

// resolve refuses a time, which would mean whichever commit happened to come last before it.
func (f finder) resolve(name string) (*git.Revision, error) {
	now := time.Now()
	if _, isTime := history.ParseTime(name, now); isTime {
		return nil, fmt.Errorf("%q is a time, and no commit; pass it as --since with --author, "+
			"or use backflow restore --at", name)
	}
	if base := history.Base(name); base != "HEAD" && len(f.clone.Lookup(base)) == 0 {
		return nil, fmt.Errorf("%q: %w; backflow log lists them, and a clone may need a git pull",
			name, errUnknownCommit)
	}
	moment, err := history.MomentAt(f.clone, name, now)
	if err != nil {
		return nil, err
	}
	return moment.Newest(), nil
}

// noObject words that nothing in scope was found.
func (f finder) noObject() string {
	if f.Scope.IsEverything() && len(f.Scope.Excluded) == 0 {
		return "no object in the folder " + f.changes.path
	}
	return "none of the selected objects in the folder " + f.changes.path
}

// filesOf returns what a commit that is no merge changed in a folder.
func (f finder) filesOf(commit *git.Revision, dir string) (git.TreeDiff, error) {
	var before git.Hash
	if len(commit.Parents) > 0 {
		parent, err := f.clone.Parent(commit.Parents[0])
		if err != nil {
			return git.TreeDiff{}, fmt.Errorf("reading the commit before %.7s: %w", commit.Hash, err)
		}
		before = parent.Tree
	}
	return f.clone.Diff(before, commit.Tree, dir)
}

// noteLimits tells the user what an undo in the cluster does not do about a commit.
func (f finder) noteLimits(entry history.Entry) error {
	if actor.Of(entry.Revision).InGit {
		f.notef("%.7s was made in Git, which an undo does not change; if a tool applies the folder, use git revert",
			entry.Hash)
	}
	everywhere, err := f.filesOf(entry.Revision, ".")
	if err != nil {
		return err
	}
	inside, err := f.filesOf(entry.Revision, f.changes.path)
	if outside := everywhere.Len() - inside.Len(); err == nil && outside > 0 {
		f.notef("%.7s also changes %d file(s) outside %s; only that folder's objects are taken back",
			entry.Hash, outside, f.changes.path)
	}
	return err
}

func (f finder) notef(format string, args ...any) {
	f.changes.Notes = append(f.changes.Notes, fmt.Sprintf(format, args...))
}

// checkOneCluster keeps one cluster's changes from being taken back in another.
func checkOneCluster(entries []history.Entry) error {
	var clusters []string
	for _, entry := range entries {
		if cluster := entry.Cluster(); cluster != "" && !slices.Contains(clusters, cluster) {
			clusters = append(clusters, cluster)
		}
	}
	if len(clusters) < 2 {
		return nil
	}
	slices.Sort(clusters)
	return fmt.Errorf("the commits come from several clusters (%s); name the folder of one with --path",
		phrase.Abridge(clusters, shownNames))
}
