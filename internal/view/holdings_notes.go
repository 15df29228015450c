package view

import (
	"fmt"
	"maps"
	"slices"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/phrase"
)

// namesInNote is how many clusters, namespaces or files a note names.
const namesInNote = 5

// unseen collects the objects that were not compared on some clusters, because the reader may not see them there.
type unseen struct {
	clusters, namespaces map[string]bool
}

func (u *unseen) add(cluster string, id manifest.ID) {
	if u.clusters == nil {
		u.clusters, u.namespaces = map[string]bool{}, map[string]bool{}
	}
	u.clusters[cluster], u.namespaces[id.Namespace] = true, true
}

func (u *unseen) notes() []string {
	if len(u.clusters) == 0 {
		return nil
	}
	namespaces := slices.Sorted(maps.Keys(u.namespaces))
	what := "the cluster-scoped objects"
	switch {
	case namespaces[0] != "":
		what = "the objects in " + phrase.Abridge(namespaces, namesInNote)
	case len(namespaces) > 1:
		what += " and those in " + phrase.Abridge(namespaces[1:], namesInNote)
	}
	return []string{fmt.Sprintf("You may not see all of %s, so %s are compared only where you see them.",
		phrase.Abridge(slices.Sorted(maps.Keys(u.clusters)), namesInNote), what)}
}

func encryptedNotes(count int) []string {
	if count == 0 {
		return nil
	}
	return []string{fmt.Sprintf("Encrypted values cannot be compared, and %s such values. "+
		"With the key, backflow diff compares them.", objectsHave(count))}
}

func objectsHave(count int) string {
	if count == 1 {
		return "1 object has"
	}
	return fmt.Sprintf("%d objects have", count)
}

func unreadableNotes(all []*holding) []string {
	var files []string
	for _, h := range all {
		files = append(files, h.unreadableFiles...)
	}
	return listNote("Some objects may be left out, because not all of %s can be read. "+
		"Run backflow diff for the cause.", files)
}

// withoutEmpty leaves out the clusters of which the reader sees no object, and says so. Such a cluster has left the
// fleet or has just joined it, and would be odd in everything.
func withoutEmpty(all []*holding) (kept []*holding, notes []string) {
	var empty, unread []string
	for _, h := range all {
		switch {
		case len(h.objects) > 0:
			kept = append(kept, h)
		case len(h.unreadableFiles) > 0:
			unread = append(unread, h.cluster)
		case h.cluster != NoCluster:
			empty = append(empty, h.cluster)
		}
	}
	return kept, append(listNote("Left out, with no object that you can see: %s.", empty),
		listNote("Left out, with no object that can be read: %s.", unread)...)
}

// listNote returns one note that names some things, or none if there are none.
func listNote(format string, names []string) []string {
	if len(names) == 0 {
		return nil
	}
	names = slices.Compact(slices.SortedFunc(slices.Values(names), compareNames))
	return []string{fmt.Sprintf(format, phrase.Abridge(names, namesInNote))}
}
