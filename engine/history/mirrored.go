package history

import (
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/internal/provenance"
)

// ByMirror reports whether a commit records a change in a cluster, and not an edit that someone made in Git.
func ByMirror(commit *git.Revision) bool { return provenance.ByMirror(commit) }
