package view

import (
	"path"
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/escape"
	"github.com/backflow-hub/backflow/internal/helm"
	"github.com/backflow-hub/backflow/internal/index"
)

// restoreCommand is a backflow restore or undo of one object.
//
// It names no context, because only the reader knows what theirs are called. The restore itself refuses a current
// context that is not the folder's cluster.
type restoreCommand struct {
	repository Repository
	folder     string
	// at is a revision.
	at string
	id manifest.ID
	// hasNamesake is true if another group has an object of the same kind and name.
	hasNamesake bool
}

// String is empty if the repository's address is not known.
func (c restoreCommand) String() string { return c.line([]string{"restore"}, "--at", c.at) }

// undo returns the command that takes back the revision's change. A Helm release is taken back with its objects.
func (c restoreCommand) undo() string {
	if helm.IsRelease(c.id) {
		c.id = manifest.ID{}
	}
	return c.line([]string{"undo", c.at})
}

// line starts with the words of a subcommand. Without an id, it names no object.
func (c restoreCommand) line(subcommand []string, ownFlags ...string) string {
	address := c.repository.address()
	if address == "" {
		return ""
	}
	typeName := strings.ToLower(c.id.Kind)
	if c.id.Group != "" || c.hasNamesake {
		typeName += "." + c.id.Group
	}
	var flags []string
	if c.id.Namespace != "" {
		flags = append(flags, "-n", c.id.Namespace)
	}
	flags = append(flags, "--repo", address)
	if c.repository.Branch != "" {
		flags = append(flags, "--branch", c.repository.Branch)
	}
	flags = slices.Concat(flags, []string{"--path", c.folder}, ownFlags, c.repository.Flags)

	words := append([]string{typeName + "/" + c.id.Name}, flags...)
	switch {
	case typeName == "":
		words = flags
	case strings.HasPrefix(typeName, "-"):
		// A file can state any kind, also one that looks like a flag.
		words = append(flags, "--", words[0])
	}
	return "backflow " + escape.Shell(slices.Concat(subcommand, words)...)
}

// folderOf returns a folder that has the object at a place, and no object of another cluster. A restore refuses one
// that has an object twice.
func folderOf(place, cluster string, directories index.Directories) string {
	for _, own := range slices.Backward(directories) {
		isShared := slices.ContainsFunc(directories, func(other index.Directory) bool {
			return other.Cluster != cluster && isWithin(other.Path, own.Path)
		})
		if own.Cluster == cluster && isWithin(place, own.Path) && !isShared {
			return own.Path
		}
	}
	return path.Dir(place)
}
