package scan

import (
	"context"
	"maps"
	"slices"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/engine/manifest"
)

// search follows some findings back through the history, one commit at a time. A step that fails leaves it as it was.
type search struct {
	// at is the last commit that was read.
	at *git.Revision
	// sides is set if at is a merge whose mainline lacks the findings. It has the other parents that are left to try.
	sides []git.Hash

	open map[manifest.ID]*tracedObject
	// verdicts are those of the open objects at that commit.
	verdicts *verdictSet
	// changedOrigins is set whenever the search gives a finding another origin.
	changedOrigins bool
}

type tracedObject struct {
	findings []*traced
	// places are where the object was last seen. While one cannot be read, the object may still be there.
	places []string
}

// traced is a finding whose origin is searched for.
type traced struct {
	failure
	// holds is false if the finding is Unknown at the search's commit. since is then the oldest commit that has it.
	holds bool
	since *git.Revision
	// cause is the Origin.Changed of that commit.
	cause manifest.ID
}

func newSearch(at *git.Revision) *search {
	return &search{at: at, open: map[manifest.ID]*tracedObject{}, verdicts: newVerdictSet()}
}

func (s *search) isDone() bool { return len(s.open) == 0 }

// start judges the objects at the search's own commit, as it will judge them at earlier ones. A finding that only the
// cluster's answer gives is no commit's doing.
func (s *search) start(ctx context.Context, v *view) error {
	_, err := s.judgeAt(ctx, v, s.at, slices.Collect(maps.Keys(s.open)), nil)
	return err
}

func (s *search) add(key manifest.ID, verdicts []judged, findings []*traced) {
	s.open[key] = &tracedObject{findings: findings, places: placesOf(verdicts)}
	s.verdicts.set(key, verdicts)
}

func placesOf(verdicts []judged) (places []string) {
	for _, one := range verdicts {
		places = append(places, one.entry.place())
	}
	return places
}

// remove ends the search for some findings.
func (s *search) remove(ends func(key manifest.ID, t *traced) bool) {
	for key := range s.open {
		s.removeOf(key, func(t *traced) bool { return ends(key, t) })
	}
}

func (s *search) removeOf(key manifest.ID, ends func(*traced) bool) {
	o := s.open[key]
	if o.findings = slices.DeleteFunc(o.findings, ends); len(o.findings) == 0 {
		delete(s.open, key)
		s.verdicts.set(key, nil)
	}
}

// step moves the search and an index to the next older commit. It returns the searches that go on in a merged branch.
// The error is git.ErrShallow if the clone lacks that commit.
func (s *search) step(ctx context.Context, x *index, clone *git.Clone, source Source) ([]*search, error) {
	if err := x.scanner.pause(ctx); err != nil {
		return nil, err
	}
	parent, err := s.nextCommit(clone)
	if err != nil {
		return nil, err
	}
	if parent == nil {
		s.remove(func(_ manifest.ID, t *traced) bool { return s.settle(t) })
		return nil, nil
	}
	// Another search may have moved the index.
	if _, err := x.moveTo(ctx, clone, s.at.Tree); err != nil {
		return nil, err
	}
	changed, err := x.moveTo(ctx, clone, parent.Tree)
	if err != nil {
		return nil, err
	}
	return s.judgeAt(ctx, newView(x, clone, source, true), parent, s.affectedBy(changed), changed.keys)
}

func (s *search) nextCommit(clone *git.Clone) (*git.Revision, error) {
	if len(s.sides) > 0 {
		return clone.Parent(s.sides[0])
	}
	return history.MainlineParent(clone, s.at)
}

func (s *search) affectedBy(changed changes) (ids []manifest.ID) {
	affected := s.verdicts.affectedBy(changed)
	if changed.gaps {
		// An object that is missing may be so only because its file is broken.
		for key := range s.open {
			if len(s.verdicts.byKey[key]) == 0 {
				affected[key] = true
			}
		}
	}
	for key := range affected {
		if s.open[key] != nil {
			ids = append(ids, key)
		}
	}
	return ids
}

// judgeAt moves the search to a parent of its commit, at which only some objects can have other verdicts.
func (s *search) judgeAt(
	ctx context.Context, v *view, parent *git.Revision, ids []manifest.ID, changed keys,
) ([]*search, error) {
	all, err := v.judgeAll(ctx, ids, s.verdicts)
	if err != nil {
		return nil, err
	}
	side := newSearch(s.at)
	side.sides = s.sidesAfter(parent)
	causes := causesOf(changed)
	for i, key := range ids {
		o, before := s.open[key], s.verdicts.byKey[key]
		isUnread := len(all[i]) == 0 && v.index.isUnreadAt(o.places, key)
		if len(all[i]) > 0 {
			o.places = placesOf(all[i])
		}
		s.verdicts.set(key, all[i])
		var merged []*traced
		s.removeOf(key, func(t *traced) bool {
			holds := hasFailure(all[i], t.finding)
			switch {
			case holds:
				t.cause = manifest.ID{}
			case t.holds:
				t.cause = causes.find(t.finding, before, all[i], v)
			}
			switch {
			case holds || isUnread || leavesOpen(all[i], t.finding):
				t.since, t.holds = s.oldestWith(t), holds
				return false
			case t.holds && len(side.sides) > 0:
				merged = append(merged, t)
				return true
			}
			return s.settle(t)
		})
		if len(merged) > 0 {
			side.add(key, before, merged)
		}
	}
	s.at, s.sides = parent, nil
	return []*search{side}, nil
}

// sidesAfter returns the parents of a merge that are left to try if one lacks a finding. As with git blame, the author
// is then the one who made the change, and not the one who merged it.
func (s *search) sidesAfter(tried *git.Revision) []git.Hash {
	if len(s.sides) > 0 {
		return s.sides[1:]
	}
	return slices.DeleteFunc(slices.Clone(s.at.Parents), func(parent git.Hash) bool { return parent == tried.Hash })
}

// oldestWith returns the oldest commit so far that has a finding, or nil.
func (s *search) oldestWith(t *traced) *git.Revision {
	if t.holds {
		return s.at
	}
	return t.since
}

// settle gives a finding its origin, once the commit before the search's is known to lack it. It returns true.
func (s *search) settle(t *traced) bool {
	var origin Origin
	if commit := s.oldestWith(t); commit != nil {
		origin = Origin{
			State: Found, Commit: commit.Hash, Author: commit.Author, Time: commit.Authored, Changed: t.cause,
		}
	}
	s.setOrigin(t, origin)
	return true
}

func (s *search) setOrigin(t *traced, origin Origin) {
	s.changedOrigins = s.changedOrigins || *t.origin != origin
	*t.origin = origin
}

func (s *search) markCutShort() {
	for _, o := range s.open {
		for _, t := range o.findings {
			origin := Origin{State: CutShort}
			if commit := s.oldestWith(t); commit != nil {
				origin.Commit = commit.Hash
			}
			s.setOrigin(t, origin)
		}
	}
}
