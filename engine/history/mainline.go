package history

import (
	"regexp"
	"strings"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/internal/provenance"
)

var (
	// pullPattern is the subject of the merge that git pull makes. It captures the branch that was pulled, in one of
	// two groups, and the one that it was merged into.
	pullPattern = regexp.MustCompile(
		`^Merge (?:branch '([^']+)' of \S+|remote-tracking branch '[^/']+/([^']+)')(?: into (\S+))?(?:\n|$)`)
	// updatePattern is the subject of any merge into a side branch. It captures the branch that was merged.
	updatePattern = regexp.MustCompile(
		`^Merge (?:branch '|remote-tracking branch '[^/']+/)([^']+)'(?: of \S+)? into \S+(?:\n|$)`)
)

// MainlineParent returns the parent that the shared branch was at, or nil for a first commit. After git pull, the first
// parent is someone's own copy, which may be days behind.
func MainlineParent(clone *git.Clone, commit *git.Revision) (*git.Revision, error) {
	if len(commit.Parents) == 0 {
		return nil, nil
	}
	isMerge := len(commit.Parents) == 2
	if isMerge && (isPullMerge(commit.Message) || updatesSideBranch(commit.Message, clone.Branch)) {
		return clone.Parent(commit.Parents[1])
	}
	first, err := clone.Parent(commit.Parents[0])
	if err != nil || !isMerge || strings.HasPrefix(commit.Message, "Merge") || provenance.ByMirror(first) {
		return first, err
	}
	// The message names no branch. A mirror commits straight to the shared one.
	second, err := clone.Parent(commit.Parents[1])
	if err != nil || provenance.HasMirrorCommitter(second) {
		return second, err
	}
	return first, nil
}

// isPullMerge reports whether a message is that of a merge of a remote branch into its own local copy.
func isPullMerge(message string) bool {
	match := pullPattern.FindStringSubmatch(message)
	if match == nil {
		return false
	}
	from, into := match[1]+match[2], match[3]
	if into == "" {
		// Git leaves out "into" for these two branches.
		return from == "main" || from == "master"
	}
	return from == into
}

// updatesSideBranch reports whether a message is that of a merge of a branch into another. The branch itself comes to
// have such a commit when it is fast-forwarded to the other.
func updatesSideBranch(message, branch string) bool {
	match := updatePattern.FindStringSubmatch(message)
	return match != nil && match[1] == branch
}
