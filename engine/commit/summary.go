package commit

import (
	"slices"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/watch"
	"github.com/backflow-hub/backflow/internal/describe"
)

// earlierDocuments is what Git had before a step. A message compares that with what Git has after it, and not the
// live objects. So it is right after a restart, and it never shows an ignored field or a Flux variable's value.
type earlierDocuments struct {
	// texts are those of the objects that the step wrote.
	texts map[manifest.ID]string
	// found is true if Git had any of the step's objects, including those that needed no writing.
	found bool
}

func (e *earlierDocuments) keep(id manifest.ID, text string) {
	if text == "" {
		return
	}
	if e.texts == nil {
		e.texts = map[manifest.ID]string{}
	}
	e.texts[id] = text
}

// textsOfAsked returns the documents that the asked changes are about to replace. It copies and decodes nothing.
func (st *step) textsOfAsked() []string {
	texts := make([]string, len(st.asked))
	for i, c := range st.asked {
		texts[i] = st.target.folder.Text(st.idOf(c.Object))
		st.earlier.found = st.earlier.found || texts[i] != ""
	}
	return texts
}

// snapshots is empty for a step of live changes.
func (st *step) snapshots() (snapshots []*watch.Snapshot) {
	for _, b := range st.origins {
		if b.snapshot != nil {
			snapshots = append(snapshots, b.snapshot)
		}
	}
	return snapshots
}

// isFirstSnapshot also asks Git, because every run of the mirror command lists its namespaces for the first time.
func (st *step) isFirstSnapshot() bool {
	return !st.earlier.found && st.batch.partCommit.IsZero() && slices.ContainsFunc(st.snapshots(), func(s *watch.Snapshot) bool {
		return slices.ContainsFunc(s.Listed, func(l watch.Listing) bool { return l.First })
	})
}

// description is what the step wrote, ready to be put into words. The folder must be at the step's tree.
func (st *step) description() describe.Commit {
	d := describe.Commit{Cluster: st.target.options.Cluster, Snapshot: len(st.snapshots()) > 0}
	if st.isFirstSnapshot() {
		d.FirstSnapshot = len(st.written)
		return d
	}
	f := st.target.folder
	d.Changes = make([]describe.Change, len(st.written))
	for i, c := range st.written {
		id := st.idOf(c.object)
		d.Changes[i] = describe.Change{ID: id, Before: st.earlier.texts[id], Sensitive: f.IsSensitive(*c.object.Type)}
		if c.op != watch.Delete {
			d.Changes[i].After = f.Text(id)
		}
	}
	return d
}
