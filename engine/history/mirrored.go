package history

import (
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/internal/provenance"
)

// ByMirror reports whether a commit records a change in a cluster, and not an edit that someone made in Git.
func ByMirror(commit *git.Revision) bool { return provenance.ByMirror(commit) }

// MirrorOf returns the cluster that a mirror's commit names, and the folder that it records. Either may be empty.
func MirrorOf(commit *git.Revision) (cluster, dir string) {
	origin := provenance.OriginOf(commit)
	return origin.Cluster, origin.Dir
}
