package view

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/backflow-hub/backflow/internal/index"
	"github.com/backflow-hub/backflow/internal/phrase"
)

// maxWarnings is the most warnings to list. One more counts the rest.
const maxWarnings = 5

// Progress says whether the index has all the history that the reader may see.
type Progress struct {
	// Filling is true while older changes are still being added.
	Filling bool `json:"filling"`
	// Warnings say which history is missing or out of date, and why.
	Warnings []string `json:"warnings,omitempty"`
}

func (p Progress) equal(other Progress) bool {
	return p.Filling == other.Filling && slices.Equal(p.Warnings, other.Warnings)
}

// newProgress takes the status of each source. A warning that many clusters share is given once.
func (a Access) newProgress(statuses []index.Status) Progress {
	var progress Progress
	warnings := slices.Clone(a.Notices)
	clusters := map[string][]string{}
	for i, status := range statuses {
		source := a.Sources[i]
		progress.Filling = progress.Filling || status.Filling
		for _, warning := range a.warningsOf(source, status) {
			if !slices.Contains(warnings, warning) {
				warnings = append(warnings, warning)
			}
			if source.Cluster != "" && !slices.Contains(clusters[warning], source.Cluster) {
				clusters[warning] = append(clusters[warning], source.Cluster)
			}
		}
	}
	for _, warning := range warnings[:min(len(warnings), maxWarnings)] {
		if names := clusters[warning]; len(names) > 0 {
			warning = phrase.Abridge(names, 3) + ": " + warning
		}
		progress.Warnings = append(progress.Warnings, warning)
	}
	if more := len(warnings) - maxWarnings; more > 0 {
		progress.Warnings = append(progress.Warnings, fmt.Sprintf("There are %d more warning(s).", more))
	}
	return progress
}

func (a Access) warningsOf(source Source, status index.Status) (warnings []string) {
	const stale = "The history may be out of date"
	switch {
	case source.Problem != "":
		warnings = append(warnings, source.Problem)
	case status.Err != nil && a.Local:
		warnings = append(warnings, fmt.Sprintf("%s: %v.", stale, status.Err))
	case status.Err != nil:
		// The cause may be in another folder of the branch.
		warnings = append(warnings, stale+", because the hub cannot read its branch. The hub's log has the cause.")
	case a.Local && !status.Filling && status.Changes == 0 && source.Folder.Path != ".":
		warnings = append(warnings,
			fmt.Sprintf("No commit has a Kubernetes object in the folder %s. Check --path.", source.Folder.Path))
	}
	if status.Shallow {
		warnings = append(warnings, "Earlier changes are missing, because the clone is shallow."+
			a.ifLocal(" Run git fetch --unshallow."))
	}
	// What cannot be read may be of any namespace.
	if status.Unread > 0 && source.All {
		causes := cmp.Or(a.ifLocal(phrase.Abridge(status.Problems, 1)), "backflow log has the cause")
		warnings = append(warnings,
			fmt.Sprintf("%d commit(s) or file(s) cannot be read, and are left out: %s.", status.Unread, causes))
	}
	return warnings
}

func (a Access) ifLocal(text string) string {
	if !a.Local {
		return ""
	}
	return text
}
