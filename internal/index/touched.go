package index

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/history"
)

// maxTouched is the most directories to keep for a commit. More are replaced with their parents.
const maxTouched = 1024

// touchedDirectories takes the files that a commit changed in the whole repository. A reader who may see all of the
// result may read the commit's message.
func touchedDirectories(files []string) []string {
	touched := files
	for first := true; first || len(touched) > maxTouched; first = false {
		parents := map[string]bool{}
		for _, name := range touched {
			parents[path.Dir(name)] = true
		}
		touched = slices.Sorted(maps.Keys(parents))
	}
	return touched
}

// onlyNamespaces returns nil unless a commit did nothing but change objects in some namespaces of one folder. A reader
// who may see those may also read its message.
func onlyNamespaces(files []string, in history.FolderReading) []string {
	namespaces, explained := map[string]bool{}, map[string]bool{}
	for _, l := range in.Locators {
		// A kustomization or a broken document may have had more in it than the change shows.
		if l.ID.Namespace == "" || l.Indirect || l.Action == history.Unreadable || l.Action == history.Repaired {
			return nil
		}
		namespaces[l.ID.Namespace], explained[l.Place], explained[l.MovedFrom] = true, true, true
	}
	if len(in.Problems) > 0 || slices.ContainsFunc(files, func(file string) bool { return !explained[file] }) {
		return nil
	}
	return slices.Sorted(maps.Keys(namespaces))
}

// joinNames and splitNames store a list as one text. No path has a NUL.
func joinNames(names []string) string { return strings.Join(names, "\x00") }

func splitNames(joined string) []string {
	if joined == "" {
		return nil
	}
	return strings.Split(joined, "\x00")
}
