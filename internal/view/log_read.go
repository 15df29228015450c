package view

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"maps"
	"slices"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/internal/repository"
)

// LogSearch is one run of a LogQuery over a history.
type LogSearch struct {
	commits *repository.History
	// index is nil if there is none, or once it has turned out to be of no use.
	index  *LogIndex
	query  LogQuery
	log    *history.Log
	listed int
}

// NewLogSearch prepares a search of the repository's folder. It reads nothing yet. The index may be nil, and changes
// no result.
func NewLogSearch(
	repo *repository.Repository, commits *repository.History, index *LogIndex, query LogQuery,
) *LogSearch {
	query.Viewer.MarkSensitive(repo.SensitiveTypes())
	query.Until = cmp.Or(query.Until, commits.Until)
	if asksForRecords(query.Scope) {
		// No index has them.
		index = nil
	} else {
		query.Scope = withoutRecords(query.Scope)
	}
	log := &history.Log{
		Path:    repo.Path,
		Scope:   query.Scope,
		Since:   query.Since,
		Until:   query.Until,
		Author:  query.Author,
		Cluster: query.Cluster,
	}
	return &LogSearch{commits: commits, index: index, query: query, log: log}
}

// Run calls found with each entry, newest first. A long history takes a while, so entries are passed on as they
// are found.
func (s *LogSearch) Run(ctx context.Context, found func(LogEntry)) error {
	if !s.index.isUsable(ctx) {
		s.index = nil
	}
	for commit, err := range s.entries(ctx, s.log, s.query.WithDiffs) {
		if err != nil {
			return err
		}
		entry, err := s.query.newEntry(commit)
		if err != nil {
			return err
		}
		found(entry)
		s.listed++
		if s.query.reachedLimit(s.listed) {
			break
		}
	}
	return nil
}

// entries is log.Entries. If the index fails, it goes on without. If the cached copy of the branch is damaged, it goes
// on with a new one.
func (s *LogSearch) entries(ctx context.Context, log *history.Log, withContent bool) iter.Seq2[history.Entry, error] {
	return func(yield func(history.Entry, error) bool) {
		yielded := map[git.Hash]bool{}
		yieldRest := func(entries iter.Seq2[history.Entry, error]) error {
			for entry, err := range entries {
				if err != nil || !yielded[entry.Hash] && !yield(entry, nil) {
					return err
				}
				yielded[entry.Hash] = true
			}
			return nil
		}
		var indexErr error
		index := s.index
		if index != nil {
			indexErr = yieldRest(index.index.Entries(ctx, index.folder.Branch, s.commits.Clone, log, withContent))
			if indexErr == nil {
				return
			}
			s.index, log.Shallow = nil, false
		}
		err := yieldRest(log.Entries(ctx, s.commits.Clone, s.commits.Head))
		if err == nil && indexErr != nil {
			index.noteFailure(indexErr)
		}
		if errors.Is(err, git.ErrDamaged) {
			if err = s.commits.Refresh(ctx); err == nil {
				err = yieldRest(log.Entries(ctx, s.commits.Clone, s.commits.Head))
			}
		}
		if err != nil {
			yield(history.Entry{}, err)
		}
	}
}

// Searched returns how many commits have been examined. It may be called during Run.
func (s *LogSearch) Searched() int64 { return s.log.Searched.Load() }

// EndedEarly reports, after Run, whether the query spared the search the older part of the history.
func (s *LogSearch) EndedEarly() bool {
	return !s.query.Since.IsZero() || s.query.reachedLimit(s.listed)
}

// Summary describes the search after Run. If Run found nothing, it may search again without the filters.
func (s *LogSearch) Summary(ctx context.Context) LogSummary {
	outcome := s.query.outcome(s.listed, s.log.Shallow, func() bool { return s.everChanged(ctx) })
	if outcome == LogNeverChanged && s.query.Cluster != "" && s.index != nil {
		// The index knows only the clusters that changed the folder. Reading the commits fills in the others.
		for range s.log.Entries(ctx, s.commits.Clone, s.commits.Head) {
			break
		}
	}
	return LogSummary{
		Outcome:        outcome,
		WithoutCluster: s.log.WithoutCluster,
		OtherClusters:  slices.Sorted(maps.Keys(s.log.OtherClusters)),
	}
}

// everChanged is Log.EverFinds, with the index if there is one.
func (s *LogSearch) everChanged(ctx context.Context) bool {
	if s.index == nil {
		return s.log.EverFinds(ctx, s.commits.Clone, s.commits.Head)
	}
	for range s.entries(ctx, &history.Log{Path: s.log.Path, Scope: s.log.Scope, Cluster: s.log.Cluster}, false) {
		return true
	}
	return false
}
