package history

import (
	"fmt"
	"slices"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/scope"
)

// Locator names a change, so that it can be stored without its content and read again.
type Locator struct {
	// Path is the folder that was searched.
	Path   string
	Commit git.Hash
	Action Action
	// ID and Place are those of the later version. MovedFrom is the place of the earlier one, if that is another.
	ID               manifest.ID
	Place, MovedFrom string
	// Indirect is true if Kustomize or a symlink may be involved, so that the object's own files do not tell enough.
	Indirect bool
}

// Outline returns the change with versions that have only the object's ID and its places.
func (l Locator) Outline() Change {
	at := func(place string) *Version {
		version := &Version{}
		version.ID, version.File = l.ID, place
		return version
	}
	change := Change{Action: l.Action, Before: at(l.Place), After: at(l.Place)}
	switch {
	case l.Action == Created || l.Action == Repaired:
		change.Before = nil
	case l.Action == Deleted || l.Action == Unreadable:
		change.After = nil
	case l.MovedFrom != "":
		change.Before = at(l.MovedFrom)
	}
	return change
}

func locatorOf(dir string, commit git.Hash, change Change) Locator {
	latest := change.Object()
	l := Locator{Path: dir, Commit: commit, Action: change.Action, ID: latest.ID, Place: latest.Place()}
	if change.Before != nil && change.Before.Place() != l.Place {
		l.MovedFrom = change.Before.Place()
	}
	return l
}

// Rereader reads changes again. For a plain file it reads only that file. It keeps what it last read, so use one for
// many changes, newest first. It is not safe for concurrent use.
type Rereader struct {
	clone   *git.Clone
	differs map[string]*differ
}

// NewRereader reads nothing yet.
func NewRereader(clone *git.Clone) *Rereader {
	return &Rereader{clone: clone, differs: map[string]*differ{}}
}

// Change returns a change with the content of its versions.
func (r *Rereader) Change(l Locator) (Change, error) {
	changes, err := r.Changes([]Locator{l})
	if err != nil {
		return Change{}, err
	}
	return changes[0], nil
}

// Changes is Change for one or more changes of one commit and one folder.
func (r *Rereader) Changes(locators []Locator) ([]Change, error) {
	first := locators[0]
	commit, err := r.clone.Revision(first.Commit)
	if err != nil {
		return nil, err
	}
	if r.differs[first.Path] == nil {
		r.differs[first.Path] = newDiffer(r.clone, first.Path, scope.Scope{})
	}
	parents := commit.Parents
	if len(parents) == 0 {
		parents = []git.Hash{{}}
	}
	// A merge's change is from the first parent that gives it.
	found := map[Locator][]Change{}
	for _, parent := range parents {
		changes, err := r.diff(parent, commit, locators)
		if err != nil {
			return nil, err
		}
		for _, change := range changes {
			l := locatorOf(first.Path, commit.Hash, change)
			found[l] = append(found[l], change)
		}
	}
	changes := make([]Change, len(locators))
	for i, l := range locators {
		l.Indirect = false
		switch {
		case len(found[l]) > 0:
			changes[i], found[l] = found[l][0], found[l][1:]
		case len(locators) == 1:
			return nil, fmt.Errorf("cannot find the change to %s in the commit %.10s", l.ID, commit.Hash)
		default:
			// Among only some of a commit's files, two documents of one name may pair differently.
			if changes[i], err = r.Change(locators[i]); err != nil {
				return nil, err
			}
		}
	}
	return changes, nil
}

// diff returns at least the located changes that lead from a parent to a commit. The zero parent has no files.
func (r *Rereader) diff(parent git.Hash, commit *git.Revision, locators []Locator) ([]Change, error) {
	var from git.Hash
	if !parent.IsZero() {
		revision, err := r.clone.Parent(parent)
		if err != nil {
			return nil, err
		}
		from = revision.Tree
	}
	d := r.differs[locators[0].Path]
	if slices.ContainsFunc(locators, func(l Locator) bool { return l.Indirect }) {
		return d.diffWhole(from, commit.Tree)
	}
	places := map[string]bool{}
	for _, l := range locators {
		places[l.Place], places[l.MovedFrom] = true, true
	}
	within := d.path
	if len(locators) == 1 && locators[0].MovedFrom == "" {
		within = locators[0].Place
	}
	files, err := r.clone.Changes(from, commit.Tree, within)
	if err != nil {
		return nil, err
	}
	files = slices.DeleteFunc(files, func(f git.FileChange) bool { return !places[f.Path] })
	return d.diffFiles(from, commit.Tree, files)
}
