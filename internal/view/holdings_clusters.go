package view

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/helm"
	"github.com/backflow-hub/backflow/internal/index"
	"github.com/backflow-hub/backflow/internal/inventory"
	"github.com/backflow-hub/backflow/internal/web/link"
)

// NoCluster names all of a folder in which no commit names a cluster, and no folders look like clusters.
const NoCluster = "(no cluster)"

// clusterFolders is a cluster, and the folders that a reader sees of it.
type clusterFolders struct {
	name    string
	folders []clusterFolder
}

// clusterFolder is a source's folder. With no hub, it is a directory in there.
type clusterFolder struct {
	// source is a position in Access.Sources.
	source int
	dir    string
	// inner are the directories in it that are read by themselves.
	inner []string
	// byPath is true if only its path tells the folder from others, because no commit or GitTarget names its cluster.
	byPath bool
}

// has reports whether a file or a kustomization that was read from the folder is its own.
func (f clusterFolder) has(place string) bool {
	return !slices.ContainsFunc(f.inner, func(dir string) bool { return isWithin(place, dir) })
}

func isWithin(file, dir string) bool {
	rest, found := strings.CutPrefix(file, dir)
	return dir == "." || found && (rest == "" || rest[0] == '/')
}

// clustersOf returns the clusters of some sources, in the order of their names. The directories are those of each
// source that has no cluster of its own. Guessed has the positions of the sources whose directories no commit tells.
func clustersOf(
	sources []Source, directories map[int]index.Directories, guessed map[int]bool,
) (clusters []clusterFolders) {
	positions := map[string]int{}
	add := func(name string, folder clusterFolder) {
		at, found := positions[name]
		if !found {
			at, positions[name] = len(clusters), len(clusters)
			clusters = append(clusters, clusterFolders{name: name})
		}
		folder.byPath = name == NoCluster || guessed[folder.source]
		clusters[at].folders = append(clusters[at].folders, folder)
	}
	for i, source := range sources {
		switch {
		case source.Cluster != "":
			add(source.Cluster, clusterFolder{source: i, dir: source.Folder.Path})
		case len(directories[i]) == 0:
			add(NoCluster, clusterFolder{source: i, dir: source.Folder.Path})
		}
		for j, directory := range directories[i] {
			// Of the clusters that have written to one directory, the first is the last to have done so.
			if j == 0 || directories[i][j-1].Path != directory.Path {
				add(directory.Cluster, folderOfDirectory(i, source.Folder.Path, directory.Path, directories[i]))
			}
		}
	}
	sortClusters(clusters)
	return clusters
}

func sortClusters(clusters []clusterFolders) {
	slices.SortFunc(clusters, func(a, b clusterFolders) int { return compareNames(a.name, b.name) })
}

func folderOfDirectory(source int, sourceDir, dir string, all index.Directories) clusterFolder {
	folder := clusterFolder{source: source, dir: path.Clean(dir)}
	for _, other := range all {
		if other.Path != dir && isWithin(other.Path, folder.dir) {
			folder.inner = append(folder.inner, other.Path)
		}
	}
	if !isWithin(folder.dir, sourceDir) {
		folder.dir = sourceDir
	}
	return folder
}

// findCluster ignores case, unless a name fits as it is. A folder's path may be spelt as a shell completes it.
func findCluster(clusters []clusterFolders, name string) (clusterFolders, error) {
	at := slices.IndexFunc(clusters, func(c clusterFolders) bool { return c.name == name })
	if at < 0 {
		at = slices.IndexFunc(clusters, func(c clusterFolders) bool { return strings.EqualFold(c.name, name) })
	}
	if at < 0 {
		at = slices.IndexFunc(clusters, func(c clusterFolders) bool { return c.name == path.Clean(name) })
	}
	if at < 0 {
		return clusterFolders{}, notFoundf("there is no cluster %.80q that you may see", name)
	}
	return clusters[at], nil
}

// choose returns the clusters that a choice selects. A name that fits nothing is an error, so that a typing mistake
// does not pass for a smaller group.
func (a Access) choose(clusters []clusterFolders, choice ClusterChoice) ([]clusterFolders, error) {
	hasLabel := choice.Label != nil && !choice.Label.Empty()
	inGroup := func(s Source) bool { return hasInAnyCase(s.Groups, choice.Group) }
	switch {
	case a.Local && hasLabel:
		return nil, invalidf("label: only a hub knows the labels of clusters; name the clusters instead")
	case a.Local && choice.Group != "":
		return nil, invalidf("clusterGroup: only a hub knows ClusterGroups; name the clusters instead")
	case choice.Group != "" && !slices.ContainsFunc(a.Sources, inGroup):
		return nil, notFoundf("there is no ClusterGroup %.80q with a cluster that you may see", choice.Group)
	}
	named := map[string]bool{}
	for _, name := range choice.Clusters {
		cluster, err := findCluster(clusters, name)
		if err != nil {
			return nil, err
		}
		named[cluster.name] = true
	}
	fits := func(folder clusterFolder) bool {
		source := a.Sources[folder.source]
		return (!hasLabel || choice.Label.Matches(source.Labels)) && (choice.Group == "" || inGroup(source))
	}
	return slices.DeleteFunc(slices.Clone(clusters), func(c clusterFolders) bool {
		return len(named) > 0 && !named[c.name] || !slices.ContainsFunc(c.folders, fits)
	}), nil
}

// fill adds what a source shows of one of its folders.
func (h *holding) fill(source Source, folder clusterFolder, read inventory.Folder, clone *git.Clone) {
	h.whole = h.whole || source.All && source.WholeCluster
	h.sensitive = append(h.sensitive, source.Sensitive...)
	for _, namespace := range source.Namespaces {
		h.namespaces[namespace] = true
	}
	for _, item := range read.Items {
		// The release itself tells how two clusters differ. Its record is never the same on two.
		if helm.IsRecord(item.ID) {
			continue
		}
		if item.Encrypted {
			h.encryptedKinds[objects.KindOf(item.ID)] = true
		}
		granted := item.ID.Namespace != "" && slices.Contains(source.Namespaces, item.ID.Namespace)
		if !folder.has(item.Place) || !source.All && !granted {
			continue
		}
		object := &held{Located: inventory.Located{Object: item.Object, Clone: clone}, folder: source.Folder}
		if folder.byPath {
			object.ref, object.dir = link.Ref{File: item.Place}, folder.dir
		} else {
			object.ref = link.Ref{Cluster: h.cluster, Target: source.Target}
		}
		h.add(object)
	}
	for _, unreadable := range read.Unreadable {
		switch {
		case !folder.has(unreadable.Place):
		case source.All:
			h.unreadable = append(h.unreadable, unreadable)
			h.unreadableFiles = append(h.unreadableFiles, cmp.Or(unreadable.Place, folder.dir))
		case slices.ContainsFunc(source.Namespaces, unreadable.MayBeIn):
			// It may only mention the reader's namespace, and be hidden from them. So it counts without its text, which
			// they could otherwise test guesses against by comparing objects of those names.
			h.unreadable = append(h.unreadable, inventory.Unreadable{})
		}
	}
}
