package folder

import (
	"fmt"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
)

// ignoreFile, at the top of the folder, hides paths from the hub.
const ignoreFile = ".gittargetignore"

func parseIgnore(text string) (patterns []gitignore.Pattern) {
	for line := range strings.Lines(strings.TrimPrefix(text, bom)) {
		if line = strings.TrimRight(line, "\r\n"); strings.TrimSpace(line) != "" && line[0] != '#' {
			patterns = append(patterns, gitignore.ParsePattern(line, nil))
		}
	}
	return patterns
}

func (f *Folder) hidden(name string) bool {
	return len(f.ignore) > 0 && gitignore.NewMatcher(f.ignore).Match(strings.Split(name, "/"), false)
}

func (f *Folder) checkVisible(name string) error {
	if f.hidden(name) {
		return fmt.Errorf("%w, %s; narrow the pattern, or change spec.placement", ErrHidden, name)
	}
	return nil
}
