package view

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/index"
	"github.com/backflow-hub/backflow/internal/inventory"
)

// With no hub, a folder can stand for a cluster, and goes by its path. That is for the repositories in which no commit
// names a cluster, such as those written by hand.

// guessDirectories returns the folders of a source that look like clusters. Each has its path as its cluster.
func (r *holdingsReader) guessDirectories(ctx context.Context, source Source) (guessed index.Directories, _ error) {
	branch := r.branches[source.Folder.Branch]
	if branch.Reader == nil {
		return nil, nil
	}
	read, err := branch.Read(ctx, branch.Clone().Tip, source.Folder.Path)
	if errors.Is(err, git.ErrLimit) {
		// A smaller folder in there can still be named.
		return nil, nil
	}
	for _, dir := range slices.Sorted(slices.Values(foldersLikeClusters(source.Folder.Path, read.Items))) {
		guessed = append(guessed, index.Directory{Path: dir, Cluster: dir})
	}
	return guessed, err
}

// foldersLikeClusters returns the innermost folders in dir that repeat the objects of the folders beside them. One
// cluster has each object once, so these are of several.
func foldersLikeClusters(dir string, items []inventory.Item) (folders []string) {
	byFolder := map[string][]inventory.Item{}
	firstFolder, repeated := map[manifest.ID]string{}, map[manifest.ID]bool{}
	for _, item := range items {
		name, _, isInFolder := strings.Cut(strings.TrimPrefix(item.Place, dir+"/"), "/")
		// A symlink may lead to a file elsewhere.
		if !isInFolder || !isWithin(item.Place, dir) {
			continue
		}
		byFolder[name] = append(byFolder[name], item)
		key := objects.Key(item.ID)
		if first, found := firstFolder[key]; !found {
			firstFolder[key] = name
		} else if first != name {
			repeated[key] = true
		}
	}
	// A few copies in one cluster's folder are a mistake, and must not split it.
	areClusters := len(repeated)*4 >= len(firstFolder)
	for _, name := range slices.Sorted(maps.Keys(byFolder)) {
		folder := path.Join(dir, name)
		inner := foldersLikeClusters(folder, byFolder[name])
		if len(inner) == 0 && areClusters {
			inner = []string{folder}
		}
		folders = append(folders, inner...)
	}
	return folders
}

// addFolders adds a cluster for each name that is no cluster's, but the path of a folder. With a hub it adds none,
// since a reader there must not learn of paths by trying them.
func (r *holdingsReader) addFolders(names ...string) error {
	for _, name := range names {
		if _, err := findCluster(r.clusters, name); err == nil || !r.access.Local {
			continue
		}
		dir := path.Clean(name)
		for i, source := range r.access.Sources {
			branch := r.branches[source.Folder.Branch]
			if branch.Reader == nil || !isWithin(dir, source.Folder.Path) {
				continue
			}
			found, err := branch.HasFolder(branch.Clone().Tip, dir)
			if err != nil {
				return err
			}
			if found {
				folder := clusterFolder{source: i, dir: dir, byPath: true}
				r.clusters = append(r.clusters, clusterFolders{name: dir, folders: []clusterFolder{folder}})
			}
		}
	}
	sortClusters(r.clusters)
	return nil
}

// folderNotes say what stands for the clusters where no commit names one.
func (r *holdingsReader) folderNotes(group []*holding) []string {
	switch {
	case slices.ContainsFunc(group, func(h *holding) bool { return h.cluster == NoCluster }):
		return []string{"No commit names a cluster, so all objects count as one cluster's. " +
			"To compare folders, give their paths in the place of clusters' names."}
	case len(r.guessed) > 0:
		return []string{"No commit names a cluster, so the folders that repeat one another's objects count " +
			"as clusters. To compare other folders, give their paths in the place of clusters' names."}
	}
	return nil
}
