package scan

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/manifest"
)

// maxFollowed is how many commits Scan follows one by one. After more, it is quicker to give the verdicts first and to
// leave the origins to Blame.
const maxFollowed = 2000

// Folder has the verdicts of one cluster's folder at a commit. It keeps no clone, so each call may be given a newer
// one. It is not safe for concurrent use.
type Folder struct {
	scanner *Scanner
	options *Options
	version int

	// commit is zero until a scan has succeeded.
	commit   git.Hash
	index    *index
	source   Source
	verdicts *verdictSet
	origins  map[manifest.ID]origins

	// searches are those that have not ended, the newest last. past is the index that they move, and may be nil.
	searches []*search
	past     *index
}

// Folder returns a folder that has not been scanned.
func (s *Scanner) Folder(options Options) *Folder {
	options.Path = cmp.Or(options.Path, ".")
	s.history.folders.Add(1)
	f := &Folder{scanner: s, options: &options}
	f.reset()
	return f
}

func (f *Folder) reset() {
	*f = Folder{
		scanner: f.scanner, options: f.options, version: f.version + 1,
		index: newIndex(f.scanner, f.options), verdicts: newVerdictSet(), origins: map[manifest.ID]origins{},
	}
}

// Scan judges the folder at a commit. If that descends from the last one, only what changed is judged, and what the new
// commits brought in has its origin at once. Other origins are left to Blame. Call Scan with the same commit again when
// the Source's answers have changed. A folder that does not exist is empty. After an error the Folder is empty too, and
// the next call starts over.
func (f *Folder) Scan(ctx context.Context, clone *git.Clone, commit git.Hash) error {
	err := f.scan(ctx, clone, commit)
	if err != nil {
		f.reset()
	}
	return err
}

func (f *Folder) scan(ctx context.Context, clone *git.Clone, commit git.Hash) error {
	tip, err := clone.Revision(commit)
	if err != nil {
		return err
	}
	commits := f.scanner.commitsSince(clone, f.commit, tip)
	if commits == nil || f.index.root.IsZero() {
		f.reset()
		commits = []*git.Revision{tip}
	}
	defer f.index.forgetTexts()
	// A finding may have cleared and come back, so each commit counts, and not only the last.
	changed := changes{keys: keys{}}
	for _, next := range commits {
		moved, err := f.index.moveTo(ctx, clone, next.Tree)
		if err != nil {
			return err
		}
		changed.add(moved)
	}
	s, earlier, err := f.judge(ctx, clone, changed, tip)
	if err != nil {
		return err
	}
	if err := s.start(ctx, newView(f.index, clone, f.source, true)); err != nil {
		return err
	}
	if !f.commit.IsZero() {
		if err := f.searchBackTo(ctx, clone, s, earlier); err != nil {
			return err
		}
	}
	f.commit = commit
	f.addSearches(s)
	return nil
}

// ScanComposed is Scan for a state that no commit has, such as that of history.Moment.Read. It always starts over.
func (f *Folder) ScanComposed(ctx context.Context, clone *git.Clone, state git.Commit) error {
	f.reset()
	err := f.scanComposed(ctx, clone, state)
	if err != nil {
		f.reset()
	}
	return err
}

func (f *Folder) scanComposed(ctx context.Context, clone *git.Clone, state git.Commit) error {
	last, err := clone.Revision(state.Hash)
	if err != nil {
		return err
	}
	s, _, err := f.judge(ctx, clone, f.index.readWhole(state.Tree), last)
	if err != nil {
		return err
	}
	f.commit, f.past = state.Hash, newIndex(f.scanner, f.options)
	if _, err := f.past.moveTo(ctx, clone, last.Tree); err != nil {
		return err
	}
	if err := s.start(ctx, newView(f.past, clone, f.source, true)); err != nil {
		return err
	}
	f.addSearches(s)
	return nil
}

// commitsSince returns the commits from an earlier one to the tip, with both of those. It returns nil if the tip does
// not descend from that commit, or if that is not quick to tell.
func (s *Scanner) commitsSince(clone *git.Clone, earlier git.Hash, tip *git.Revision) []*git.Revision {
	if earlier.IsZero() {
		return nil
	}
	commits := []*git.Revision{tip}
	for commit := tip; commit.Hash != earlier; {
		var err error
		// The search for origins reports a commit that is damaged.
		commit, err = s.history.parentOf(clone, commit)
		if commit == nil || err != nil || len(commits) > maxFollowed {
			return nil
		}
		commits = append(commits, commit)
	}
	slices.Reverse(commits)
	return commits
}

// judge brings the verdicts up to the index. It returns a search for the findings of the objects that it judged, and
// the origins that those objects had before.
func (f *Folder) judge(
	ctx context.Context, clone *git.Clone, changed changes, tip *git.Revision,
) (_ *search, earlier map[manifest.ID]origins, _ error) {
	f.source = f.options.Source
	if f.source == nil {
		f.source = inferSource(f.index)
	}
	v := newView(f.index, clone, f.source, false)
	affected := f.verdicts.affectedBy(changed)
	f.verdicts.addOutdated(affected, v)
	if len(affected) > 0 || changed.gaps {
		f.version++
	}
	ids := slices.Collect(maps.Keys(affected))
	all, err := v.judgeAll(ctx, ids, f.verdicts)
	if err != nil {
		return nil, nil, err
	}
	s, earlier := newSearch(tip), map[manifest.ID]origins{}
	for i, key := range ids {
		f.verdicts.set(key, all[i])
		if had := f.origins[key]; had != nil {
			earlier[key] = had
			delete(f.origins, key)
		}
		if open := newOrigins(all[i]); len(open) > 0 {
			f.origins[key] = open
			s.add(key, all[i], open.toTrace())
		}
	}
	return s, earlier, nil
}

// searchBackTo runs a search from the tip to the commit that was scanned before. A finding that still holds there
// gets the origin that it had.
func (f *Folder) searchBackTo(ctx context.Context, clone *git.Clone, s *search, earlier map[manifest.ID]origins) error {
	tip := s.at
	for !s.isDone() && s.at.Hash != f.commit {
		forks, err := s.step(ctx, f.index, clone, f.source)
		if err != nil {
			return err
		}
		f.addSearches(forks...)
	}
	s.remove(func(key manifest.ID, t *traced) bool {
		had := earlier[key].of(t.finding)
		if had == nil || had.State == NoCommit || !t.holds {
			return false
		}
		f.origins[key].set(t.finding, had)
		return true
	})
	_, err := f.index.moveTo(ctx, clone, tip.Tree)
	return err
}
