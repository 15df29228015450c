package history

import (
	"errors"
	"time"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/internal/provenance"
	"github.com/backflow-hub/backflow/engine/scope"
)

// Reader reads single commits of a branch, in any order, for many folders at once. It finds the changes that a Log of
// each folder would. It is quickest if each commit is close to the one before. It is not safe for concurrent use.
type Reader struct {
	folders map[string]*folderReader
	trees   treeCache
}

// NewReader reads nothing yet.
func NewReader() *Reader { return &Reader{folders: map[string]*folderReader{}} }

// Reading is what one commit did.
type Reading struct {
	*git.Revision
	// Time is when the change happened.
	Time time.Time
	// Cluster is the name in the Cluster trailer, and MirrorDir the folder that a mirror recorded. Both may be empty.
	Cluster, MirrorDir string
	// Touched has the files of the whole repository that differ from any parent. It has "." if they are not known.
	Touched []string
	// Folders are those with a change or a problem.
	Folders []FolderReading
}

// FolderReading is what one commit did to the objects of a folder.
type FolderReading struct {
	Path    string
	Changes []Change
	// Locators has one for each change.
	Locators []Locator
	// Problems say what could not be read, so that changes may be missing.
	Problems []error
}

// ReadsWholeFolders reports whether Kustomize or a symlink makes the reader keep the repository's files in memory.
func (r *Reader) ReadsWholeFolders() bool { return r.trees.last != nil }

// Read returns an error if a parent cannot be read. That is git.ErrShallow also where older commits that the clone
// lacks would tell more, unless the clone is as deep as it gets.
func (r *Reader) Read(clone *git.Clone, commit *git.Revision, paths []string, deepest bool) (Reading, error) {
	c := newCommitDiff(clone, commit)
	for _, hash := range commit.Parents {
		parent, err := clone.Parent(hash)
		if err != nil {
			return Reading{}, err
		}
		c.commit.parents = append(c.commit.parents, &node{Revision: parent})
	}
	clock := newClock(clone)
	reading := Reading{
		Revision:  commit,
		Time:      clock.timeOf(commit),
		Cluster:   clusterTrailer(commit.Message),
		MirrorDir: provenance.OriginOf(commit).Dir,
		Touched:   c.touched(),
	}
	var err error
	if len(commit.Parents) > 1 {
		c.base, err = findMergeBase(clone, c.commit)
	}
	if !deepest && (clock.shallow || errors.Is(err, git.ErrShallow)) {
		return Reading{}, git.ErrShallow
	}
	if err != nil && !errors.Is(err, git.ErrShallow) {
		return Reading{}, err
	}
	for _, dir := range paths {
		if found := r.folder(clone, dir).read(c); len(found.Changes) > 0 || len(found.Problems) > 0 {
			reading.Folders = append(reading.Folders, found)
		}
	}
	return reading, nil
}

// Prepare lists the files that some folders have in a commit, as the first Read would. That Read reports any error.
func (r *Reader) Prepare(clone *git.Clone, commit *git.Revision, paths []string) {
	c := newCommitDiff(clone, commit)
	for _, dir := range paths {
		_ = r.folder(clone, dir).catchUp(c)
	}
}

func (r *Reader) folder(clone *git.Clone, dir string) *folderReader {
	f := r.folders[dir]
	if f == nil {
		f = &folderReader{differ: newDiffer(clone, dir, scope.Scope{})}
		f.whole.trees = &r.trees
		r.folders[dir] = f
	}
	f.clone = clone
	return f
}
