package view

import (
	"context"
	"fmt"
	"strings"

	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/internal/index"
)

// The most changes, and the most YAML, that are read to find who set a version's lines.
const (
	maxBlamedChanges = 1000
	maxBlamedBytes   = 2 << 20
)

// readLines returns the lines of a version, and a note on what they lack. The rows are the change that made or deleted
// the version, and those before it.
func (r *objectReader) readLines(
	ctx context.Context, version *history.Version, rows []index.Change,
) (_ []Line, note string, _ error) {
	if isTooLarge(version) {
		return []Line{}, tooLargeNote, nil
	}
	parser := &lineParser{viewer: viewerOf(r.source)}
	shown, err := parser.parse(version)
	if err != nil {
		return nil, "", err
	}
	b := newBlame(shown, strings.Count(cutText(strings.Join(shown.texts, "\n")+"\n"), "\n"))
	searched, searchErr := r.searchChanges(b, parser, rows)

	var notes []string
	if len(b.origins) < len(shown.texts) {
		notes = append(notes, fmt.Sprintf("Only the first %d of %d lines are shown. Use backflow show to see them all.",
			len(b.origins), len(shown.texts)))
	}
	switch {
	case searchErr != nil:
		// The index may know of commits that a new clone has not fetched yet.
		notes = append(notes, "Some lines have no author, because an earlier change cannot be read at the moment.")
	case len(b.open) > 0 && searched < len(rows):
		notes = append(notes, fmt.Sprintf(
			"Only %d change(s) were searched. A line with no author was set before them.", searched))
	case len(b.open) > 0:
		notes = append(notes, "A line with no author was set before the earliest change that is known so far.")
	}
	if b.encrypted {
		notes = append(notes, "A value that was encrypted again has no author, because it may not have changed.")
	}
	return b.lines(), strings.Join(notes, " "), ctx.Err()
}

// searchChanges returns how many of the rows it has read.
func (r *objectReader) searchChanges(b *blame, parser *lineParser, rows []index.Change) (int, error) {
	// A repair is compared with what was there before the document broke.
	var repair *Origin
	var after yamlLines
	for i, row := range rows {
		isSpent := i == maxBlamedChanges || parser.bytes > maxBlamedBytes || r.content.buildTime > maxBuildTime
		if len(b.open) == 0 || i > 0 && isSpent {
			return i, nil
		}
		if row.Action == history.Moved || row.Action == history.Deleted {
			continue
		}
		change, err := r.content.read(row)
		if err != nil || isTooLarge(change.Before) || isTooLarge(change.After) {
			return i, err
		}
		origin := originOf(r.access.newChange(row))
		if row.Action == history.Unreadable && repair != nil {
			origin = repair
		} else if after, err = parser.parse(change.After); err != nil {
			return i, err
		}
		repair = nil
		if row.Action == history.Repaired && i+1 < len(rows) && rows[i+1].Action == history.Unreadable {
			repair = origin
			continue
		}
		before, err := parser.parse(change.Before)
		if err != nil {
			return i, err
		}
		b.add(origin, before, after)
	}
	return len(rows), nil
}

// lineParser keeps its last result, since one change's earlier version is mostly the next one's later version.
type lineParser struct {
	viewer history.Viewer
	// bytes counts the YAML that it has parsed.
	bytes int

	text  string
	lines yamlLines
}

func (p *lineParser) parse(version *history.Version) (_ yamlLines, err error) {
	if version == nil {
		return yamlLines{}, nil
	}
	if version.Text != p.text {
		p.text = version.Text
		p.bytes += len(version.Text)
		p.lines, err = newYAMLLines(p.viewer, version)
	}
	return p.lines, err
}
