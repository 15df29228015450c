package mcpserver

import (
	"fmt"
	"strings"
	"time"

	"github.com/backflow-hub/backflow/internal/view"
)

const (
	// maxManifestBytes is the most of a manifest in one answer, with the changes that set its lines.
	maxManifestBytes = 12 << 10
	// lineRangeBytes is about what one lineRange takes.
	lineRangeBytes = 200
	maxLineBytes   = 2 << 10
)

// excerpt is a manifest, or as much of it as fits. The number of its first line is 1.
type excerpt struct {
	Manifest string      `json:"manifest" jsonschema:"The version's YAML. Each line starts with its number and a |."`
	SetBy    []lineRange `json:"setBy" jsonschema:"The change that last set each range of lines."`
	NextLine int         `json:"nextLine,omitempty" jsonschema:"If the manifest is cut, the firstLine of the rest."`
}

type lineRange struct {
	FirstLine int       `json:"firstLine"`
	LastLine  int       `json:"lastLine"`
	Commit    string    `json:"commit"`
	Time      time.Time `json:"time"`
	Author    string    `json:"author"`
	Tool      string    `json:"tool,omitempty"`
}

func newExcerpt(lines []view.Line, firstLine int) excerpt {
	e := excerpt{SetBy: []lineRange{}}
	var text strings.Builder
	size := 0
	for number := firstLine; number <= len(lines); number++ {
		if size+len(e.SetBy)*lineRangeBytes >= maxManifestBytes {
			e.NextLine = number
			break
		}
		line := lines[number-1]
		numbered := fmt.Sprintf("%d|%s\n", number, cutText(line.Text, maxLineBytes))
		text.WriteString(numbered)
		size += textSizeInJSON(numbered)
		by, last := line.SetBy, len(e.SetBy)-1
		switch {
		case by == nil:
		case last >= 0 && e.SetBy[last].Commit == by.Commit && e.SetBy[last].LastLine == number-1:
			e.SetBy[last].LastLine = number
		default:
			e.SetBy = append(e.SetBy, lineRange{
				FirstLine: number, LastLine: number, Commit: by.Commit, Time: by.Time, Author: by.Author, Tool: by.Tool,
			})
		}
	}
	e.Manifest = text.String()
	return e
}
