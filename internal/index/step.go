package index

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/internal/clonecache"
)

// step is one piece of a follower's work, with what the index and the branch had when it began.
type step struct {
	*Follower
	// clone is nil if the branch has no commit.
	clone     *git.Clone
	sensitive map[string]catalog.Names
	// rows are those of the wanted folders, sorted by path. missing are the paths that have none.
	rows    []*folderRow
	missing []string
}

// step does the most urgent piece of work, and reports whether there was none. Filling ends early once interrupt is
// closed. The error is git.ErrShallow if nothing can be done without earlier commits.
func (f *Follower) step(ctx context.Context, interrupt <-chan struct{}) (done bool, _ error) {
	s := &step{Follower: f, sensitive: f.wanted()}
	f.readers.keepOnly(s.sensitive)
	if len(s.sensitive) == 0 {
		return true, nil
	}
	if err := f.index.read(ctx, s.readRows); err != nil {
		return false, err
	}
	done, err := s.run(ctx, interrupt)
	if errors.Is(err, errOvertaken) {
		return false, nil
	}
	return done, err
}

func (s *step) readRows(in snapshot) error {
	s.rows, s.missing = nil, nil
	for _, path := range slices.Sorted(maps.Keys(s.sensitive)) {
		if row := in.folders[Folder{s.name, path}]; row != nil {
			s.rows = append(s.rows, row)
		} else {
			s.missing = append(s.missing, path)
		}
	}
	return nil
}

func (s *step) run(ctx context.Context, interrupt <-chan struct{}) (done bool, _ error) {
	// Summaries may have values of a type that has become sensitive. They go even if the branch cannot be read.
	if stale := s.where(func(f *folderRow) bool { return !f.masks(s.sensitive[f.Path]) }); len(stale) > 0 {
		return false, s.drop(ctx, stale)
	}
	clone, release, err := s.branch.Clone()
	if err == nil {
		defer release()
		s.clone = clone
	} else if !errors.Is(err, clonecache.ErrNoBranch) {
		return false, err
	}
	if len(s.missing) > 0 {
		return false, s.addFolders(ctx)
	}
	if behind := s.where(s.isBehind); len(behind) > 0 {
		isAlike := func(f *folderRow) bool { return f.Tip == behind[0].Tip && f.NextTip == behind[0].NextTip }
		return false, s.follow(ctx, s.where(isAlike))
	}
	s.suspected = nil
	if filling := s.where(func(f *folderRow) bool { return len(f.Pending) > 0 }); len(filling) > 0 {
		return false, s.fill(ctx, filling, interrupt)
	}
	if s.clone != nil && s.clone != s.retriedIn {
		err := s.retry(ctx)
		if err == nil {
			s.retriedIn = s.clone
		}
		return false, err
	}
	// Another process may have done the work, and this one's readers must hear of it too.
	if version := s.lastVersion(); version != s.announced {
		s.announced = version
		s.index.changed.send()
	}
	s.deepest, s.walker, s.readers.filling = false, history.Walker{}, nil
	return true, nil
}

func (s *step) where(test func(*folderRow) bool) []*folderRow {
	return slices.DeleteFunc(slices.Clone(s.rows), func(f *folderRow) bool { return !test(f) })
}

func (s *step) isBehind(f *folderRow) bool {
	return git.Hash(f.Tip) != s.tip() || f.NextTip != storedHash{}
}

func (s *step) tip() git.Hash {
	if s.clone == nil {
		return git.Hash{}
	}
	return s.clone.Tip
}

func (s *step) lastVersion() int64 {
	return slices.MaxFunc(s.rows, func(a, b *folderRow) int { return cmp.Compare(a.version, b.version) }).version
}

func (s *step) drop(ctx context.Context, rows []*folderRow) error {
	s.deepest = false
	for _, f := range rows {
		s.masked[f.Path] = splitNames(f.sensitive)
	}
	return s.index.drop(ctx, rows)
}

func (s *step) addFolders(ctx context.Context) error {
	var start progress
	if s.clone != nil {
		tip, err := s.clone.Revision(s.clone.Tip)
		if err != nil {
			return fmt.Errorf("cannot read the branch's last commit: %w", err)
		}
		start.Tip, start.TipTime = storedHash(tip.Hash), tip.Committed.Unix()
		start.Pending = []storedHash{start.Tip}
	}
	return s.index.write(ctx, func(w *writer) error {
		for _, path := range s.missing {
			types := slices.Concat(s.masked[path], []string(s.sensitive[path]))
			slices.Sort(types)
			w.addFolder(Folder{s.name, path}, joinNames(slices.Compact(types)), start)
		}
		return nil
	})
}
