package index

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
)

// Directory is where a cluster's commits write.
type Directory struct {
	// Path is from the root of the repository.
	Path, Cluster string
	// Written is the time of the cluster's last change there.
	Written time.Time
}

// Directories are sorted by path, and then the last written first. They may be nested.
type Directories []Directory

// ClusterOf returns the cluster of the innermost directory that has a file, or the empty text.
func (d Directories) ClusterOf(file string) string {
	byPath := func(d Directory, path string) int { return cmp.Compare(d.Path, path) }
	for dir := file; ; dir = path.Dir(dir) {
		at, found := slices.BinarySearchFunc(d, dir, byPath)
		if found {
			return d[at].Cluster
		}
		if dir == path.Dir(dir) {
			return ""
		}
	}
}

// Directories returns those of the clusters that a folder's commits name.
func (x *Index) Directories(ctx context.Context, folder Folder) (directories Directories, _ error) {
	err := x.read(ctx, func(s snapshot) error {
		directories = nil
		if row := s.folders[folder]; row != nil {
			directories = slices.Clone(s.directories[row.id])
		}
		return nil
	})
	return directories, err
}

// directoryOf tells a cluster's directory from one file that its mirror wrote. Recorded is the folder that the commit
// gives, and may be empty. In doubt, the directory is only the file's own.
func directoryOf(cluster, recorded, file string, id manifest.ID) string {
	if recorded != "" && contains(recorded, file) {
		return recorded
	}
	dirs := strings.Split(path.Dir(file), "/")
	// The default placement is NAMESPACE/GROUP/RESOURCE/NAME.yaml, with no GROUP for the core group.
	placed := []string{cmp.Or(id.Namespace, "_cluster")}
	if id.Group != "" {
		placed = append(placed, id.Group)
	}
	last := len(dirs) - 1
	if start := last - len(placed); start >= 0 && slices.Equal(dirs[start:last], placed) &&
		catalog.Refers(dirs[last], objects.KindOf(id)) {
		return path.Join(".", path.Join(dirs[:start]...))
	}
	if at := slices.IndexFunc(dirs, func(dir string) bool { return strings.EqualFold(dir, cluster) }); at >= 0 {
		return path.Join(dirs[:at+1]...)
	}
	return path.Dir(file)
}

// contains reports whether a path is a directory, or is in it.
func contains(dir, name string) bool {
	rest, found := strings.CutPrefix(name, dir)
	return dir == "." || found && (rest == "" || rest[0] == '/')
}
