package index

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/helm"
)

// ErrIncomplete means that the index does not have the whole history of a folder up to a clone's tip.
var ErrIncomplete = errors.New("the index does not have all of the folder's history")

// logBatch is about how many changes a log reads at once.
const logBatch = 256

// Entries yields what log.Entries yields from the clone's tip, in the same order, and fills in the log's results. The
// name is the one that Follow was given. Without content, a version has only its ID and its place, and no file is read
// but those of Helm releases. The records of releases are left out, so the log's scope must exclude them.
// The error is ErrIncomplete unless a Sync has brought the log's folder to that tip, and has met no problem.
func (x *Index) Entries(
	ctx context.Context, name string, clone *git.Clone, log *history.Log, withContent bool,
) iter.Seq2[history.Entry, error] {
	return func(yield func(history.Entry, error) bool) {
		filter := Filter{Areas: []Area{{Folder: Folder{name, log.Path}, All: true}}, Since: log.Since, Until: log.Until}
		search := &logSearch{index: x, clone: clone, log: log, filter: filter}
		search.rereader, search.withContent = history.NewRereader(clone), withContent
		if err := search.run(ctx, func(e history.Entry) bool { return yield(e, nil) }); err != nil {
			yield(history.Entry{}, err)
		}
	}
}

type logSearch struct {
	index  *Index
	clone  *git.Clone
	log    *history.Log
	filter Filter
	// Unless withContent is true, rereader reads only Helm releases.
	rereader    *history.Rereader
	withContent bool
	// folder is as it was when the entries were selected.
	folder *folderRow
}

func (l *logSearch) run(ctx context.Context, yield func(history.Entry) bool) error {
	l.log.WithoutCluster, l.log.OtherClusters = 0, map[string]bool{}
	var commits map[int32]git.Hash
	var merged map[int32]bool
	entries, err := ask(ctx, l.index, l.filter, func(s *selection) (entries []entry, err error) {
		if entries, err = l.selectEntries(s); err == nil {
			commits, merged, err = mergedAmong(s.snapshot, entries)
		}
		return entries, err
	})
	if err == nil && len(merged) > 0 {
		err = sortByWalk(ctx, l.clone, entries, commits, merged)
	}
	if err != nil {
		return err
	}
	l.log.Searched.Add(int64(l.folder.Commits))
	l.log.Shallow = l.log.Shallow || l.reachesEdge()
	for goOn := true; goOn && len(entries) > 0; {
		count := min(logBatch, len(entries))
		for count < len(entries) && entries[count].commit == entries[count-1].commit {
			count++
		}
		if goOn, err = l.yieldBatch(ctx, entries[:count], yield); err != nil {
			return err
		}
		entries = entries[count:]
	}
	return nil
}

// selectEntries returns the changes to the objects in scope, in the order of their ids.
func (l *logSearch) selectEntries(s *selection) ([]entry, error) {
	l.folder = s.readable(l.filter.Areas[0].Folder)
	if status := l.folder.status(); status.Filling || status.Tip != l.clone.Tip || status.Unread > 0 {
		return nil, ErrIncomplete
	}
	for _, d := range s.directories[l.folder.id] {
		if l.log.Cluster != "" && !strings.EqualFold(d.Cluster, l.log.Cluster) {
			l.log.OtherClusters[d.Cluster] = true
		}
	}
	query := sqlOf(`SELECT id, section, name FROM objects`)
	if refs := l.log.Scope.Refs; len(refs) == 1 && refs[0].Name != "" {
		query = sqlOf(query.text+` WHERE folded = ?`, strings.ToLower(refs[0].Name))
	}
	var id int32
	var at uint
	var name string
	s.objects = map[int32]bool{}
	err := query.each(s.tx, func() error {
		if at >= uint(len(s.sections)) {
			return errDamaged
		}
		in := s.sections[at]
		object := manifest.ID{Group: in.kind.Group, Kind: in.kind.Kind, Namespace: in.namespace, Name: name}
		isOtherCluster := l.log.OtherClusters[in.cluster]
		s.objects[id] = s.area[at] != hidden && !isOtherCluster && l.log.Scope.MatchesID(object)
		return nil
	}, &id, &at, &name)
	return s.inBranchOrder(), err
}

// reachesEdge reports whether the log's period may have commits that a shallow clone lacks.
func (l *logSearch) reachesEdge() bool {
	return slices.ContainsFunc(l.folder.Edge, func(hash storedHash) bool {
		commit, err := l.clone.Revision(git.Hash(hash))
		return err != nil || !commit.Committed.Before(l.log.Since)
	})
}

func (l *logSearch) yieldBatch(ctx context.Context, entries []entry, yield func(history.Entry) bool) (bool, error) {
	changes, err := ask(ctx, l.index, l.filter, func(s *selection) ([]Change, error) {
		if now := s.folders[l.folder.Folder]; now == nil || now.birth != l.folder.birth {
			return nil, ErrIncomplete
		}
		return s.changesOf(entries)
	})
	for err == nil && len(changes) > 0 {
		var locators []history.Locator
		for _, c := range changes {
			if c.Commit != changes[0].Commit {
				break
			}
			locators = append(locators, c.Locator)
		}
		var found history.Entry
		found, err = l.entryOf(locators, changes[0].Time)
		if err == nil && len(found.Changes) > 0 && !yield(found) {
			return false, nil
		}
		changes = changes[len(locators):]
	}
	return true, err
}

// entryOf returns no changes for a commit that the log does not want.
func (l *logSearch) entryOf(locators []history.Locator, happened time.Time) (found history.Entry, err error) {
	found.Revision, err = l.clone.Revision(locators[0].Commit)
	if err != nil || !l.log.Admits(found.Revision, happened) {
		return found, err
	}
	if l.withContent {
		found.Changes, err = l.rereader.Changes(locators)
		return found, err
	}
	for _, locator := range locators {
		change := locator.Outline()
		if helm.IsRelease(locator.ID) {
			if change, err = l.rereader.Change(locator); err != nil {
				return found, err
			}
		}
		found.Changes = append(found.Changes, change)
	}
	return found, nil
}
