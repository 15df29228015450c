package pages

import "github.com/backflow-hub/backflow/internal/view"

// splitHunk is a hunk for two columns.
type splitHunk struct {
	Path string
	// Runs have either kept lines or changed ones. Each is a grid, in which removed and added lines share rows. On a
	// narrow screen it has one column, and reads as a unified diff.
	Runs [][]diffLine
}

func splitDiff(diff view.TextDiff) (hunks []splitHunk) {
	for _, h := range layOutDiff(diff).Hunks {
		split := splitHunk{Path: h.Path}
		start := 0
		for i, line := range h.Lines {
			if i+1 == len(h.Lines) || (line.Kind == keptLine) != (h.Lines[i+1].Kind == keptLine) {
				split.Runs, start = append(split.Runs, h.Lines[start:i+1]), i+1
			}
		}
		hunks = append(hunks, split)
	}
	return hunks
}
