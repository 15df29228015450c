package view

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"slices"

	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/history"
)

// commitsAfterLastCluster is how many commits are read after the last one that named another cluster. The files that
// are still unexplained are mostly a person's, and only the first commit would prove that.
const commitsAfterLastCluster = 20_000

// clusterDir is a folder whose objects are of one cluster.
type clusterDir struct {
	cluster, dir string
	// isExact is true if a mirror recorded the folder, or a GitTarget names it.
	isExact bool
}

// clusterSearch finds the folders that mirrors wrote to. It is given the commits, newest first.
type clusterSearch struct {
	dir string
	// unexplained are those of the manifests that no commit so far accounts for.
	manifests, unexplained map[string]bool
	// found has the latest writer first.
	found []clusterDir
}

// findClusterDirs returns the clusters' folders in a folder of a commit. It reports true if earlier commits, which the
// clone lacks, could name more.
func findClusterDirs(
	ctx context.Context, clone *git.Clone, commit *git.Revision, dir string,
) (_ []clusterDir, shallow bool, _ error) {
	files, err := clone.Changes(git.Hash{}, commit.Tree, dir)
	if err != nil {
		return nil, false, err
	}
	s := &clusterSearch{dir: dir, unexplained: map[string]bool{}}
	for _, file := range files {
		if folder.MayHoldObjects(file.Path) {
			s.unexplained[file.Path] = true
		}
	}
	s.manifests = maps.Clone(s.unexplained)
	for sinceFind := 0; commit != nil && len(s.unexplained) > 0 && sinceFind < commitsAfterLastCluster; sinceFind++ {
		known := len(s.found)
		if commit, err = s.read(clone, commit); errors.Is(err, git.ErrShallow) {
			return widenClusterDirs(dir, s.found), len(s.unexplained) > 0, nil
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, false, err
		}
		if len(s.found) > known {
			sinceFind = 0
		}
	}
	return widenClusterDirs(dir, s.found), false, nil
}

// read returns the next commit to read, or nil.
func (s *clusterSearch) read(clone *git.Clone, commit *git.Revision) (*git.Revision, error) {
	cluster, recorded := history.MirrorOf(commit)
	if recorded != "" {
		s.addRecord(cluster, recorded)
	}
	parent, err := history.MainlineParent(clone, commit)
	if err != nil || recorded != "" || cluster == "" {
		return parent, err
	}
	var before git.Hash
	if parent != nil {
		before = parent.Tree
	}
	changed, err := clone.Changes(before, commit.Tree, s.dir)
	s.addFiles(cluster, changed)
	return parent, err
}

// addRecord takes the folder that a commit records. The latest record of a folder accounts for all the files in it.
func (s *clusterSearch) addRecord(cluster, dir string) {
	if isWithin(s.dir, dir) {
		dir = s.dir
	}
	isKnown := slices.ContainsFunc(s.found, func(c clusterDir) bool { return c.isExact && isWithin(dir, c.dir) })
	if isKnown || !isWithin(dir, s.dir) {
		return
	}
	before := len(s.unexplained)
	maps.DeleteFunc(s.unexplained, func(file string, _ bool) bool { return isWithin(file, dir) })
	if len(s.unexplained) < before {
		s.found = slices.DeleteFunc(s.found, func(c clusterDir) bool { return !c.isExact && isWithin(c.dir, dir) })
		s.found = append(s.found, clusterDir{cluster: cmp.Or(cluster, dir), dir: dir, isExact: true})
	}
}

// addFiles takes the changes of a commit that only names its cluster. If they explain anything, the cluster's folder
// has all those of the files that are still there.
func (s *clusterSearch) addFiles(cluster string, changed []git.FileChange) {
	first := slices.IndexFunc(changed, func(f git.FileChange) bool { return s.unexplained[f.Path] })
	if first < 0 {
		return
	}
	at := slices.IndexFunc(s.found, func(c clusterDir) bool { return !c.isExact && c.cluster == cluster })
	if at < 0 {
		at, s.found = len(s.found), append(s.found, clusterDir{cluster: cluster, dir: path.Dir(changed[first].Path)})
	}
	for _, file := range changed {
		delete(s.unexplained, file.Path)
		for s.manifests[file.Path] && !isWithin(file.Path, s.found[at].dir) {
			s.found[at].dir = path.Dir(s.found[at].dir)
		}
	}
}

// widenClusterDirs makes each folder that no commit recorded as large as it can be without another cluster's. Two such
// folders of which one has the other are of a cluster that was renamed, and go by the latest name.
func widenClusterDirs(root string, found []clusterDir) (dirs []clusterDir) {
	for _, c := range found {
		for _, other := range found {
			if !c.isExact && !other.isExact && isWithin(c.dir, other.dir) {
				c.dir = other.dir
			}
		}
		if !slices.ContainsFunc(dirs, func(other clusterDir) bool { return other.dir == c.dir }) {
			dirs = append(dirs, c)
		}
	}
	for i := range dirs {
		c := &dirs[i]
		hasOther := func(other clusterDir) bool { return other.dir != c.dir && isWithin(other.dir, path.Dir(c.dir)) }
		for !c.isExact && c.dir != root && c.dir != "." && !slices.ContainsFunc(dirs, hasOther) {
			c.dir = path.Dir(c.dir)
		}
	}
	return dirs
}
