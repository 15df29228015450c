package commit

import (
	"cmp"
	"slices"

	"github.com/backflow-hub/backflow/engine/commit/internal/message"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/internal/provenance"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/watch"
	"github.com/backflow-hub/backflow/internal/describe"
)

// Templates make commit messages. The zero value gives the default ones.
type Templates struct{ parsed message.Templates }

// ParseTemplates parses and tries the templates, of which any may be empty.
func ParseTemplates(event, group, reconcile string) (Templates, error) {
	parsed, err := message.Parse(event, group, reconcile)
	return Templates{parsed}, err
}

// previousDocuments is what Git had before a step. A message compares that with what Git has after it, and not the
// live objects. So it is right after a restart, and it never shows an ignored field or a Flux variable's value.
type previousDocuments struct {
	// texts are those of the documents that the step changed.
	texts map[manifest.ID]string
	// anyExisted is true if Git had any of the step's objects, including those that needed no writing.
	anyExisted bool
}

// note takes the text that a document had, which is empty if there was none.
func (d *previousDocuments) note(id manifest.ID, text string, changed bool) {
	if text == "" {
		return
	}
	d.anyExisted = true
	if !changed {
		return
	}
	if d.texts == nil {
		d.texts = map[manifest.ID]string{}
	}
	d.texts[id] = text
}

func (t *Target) messageTarget() message.Target {
	return message.Target{Namespace: t.options.Namespace, Name: t.options.Name, Cluster: t.options.Cluster}
}

// messageCommit gathers what a step's message may say. The folder must be at the step's tree.
func (st *step) messageCommit(author git.Person) message.Commit {
	commit := message.Commit{
		Target:        st.target.messageTarget(),
		Author:        author,
		Username:      st.batch.author.Username,
		Impersonator:  st.batch.author.Impersonator,
		Single:        st.batch.single,
		Changes:       make([]message.Change, len(st.written)),
		FieldManagers: fieldManagers(st.written),
		Trailers:      st.trailers(),
	}
	for i, c := range st.written {
		commit.Changes[i] = message.Change{Op: c.op, Object: c.object, Reason: restoreReason(c)}
	}
	snapshots := st.snapshots()
	if len(snapshots) > 0 {
		// A template that names the type never gets several in one commit.
		commit.Snapshot = snapshots[len(snapshots)-1]
	}
	commit.Description = st.describe(snapshots)
	return commit
}

// restoreReason returns the reason of the restore that made a change, or "".
func restoreReason(c change) string {
	fromSnapshot := c.arrivedAt.IsZero()
	switch {
	case !fromSnapshot:
		return c.reason
	case c.op == watch.Delete:
		return c.object.ReasonForDelete()
	case c.forced:
		// The commit may undo an edit in Git that came long after the restore.
		return ""
	}
	return c.object.ReasonForState()
}

// trailers returns the trailers that only some targets have.
func (st *step) trailers() (trailers []string) {
	options := st.target.options
	if options.Trailer != "" {
		trailers = append(trailers, options.Trailer)
	}
	if st.sourceRecord != "" && options.Source.Standalone {
		trailers = append(trailers, provenance.Trailer+st.sourceRecord)
	}
	return trailers
}

// describe returns the documents before and after the step, from which the subject is made.
func (st *step) describe(snapshots []*watch.Snapshot) describe.Commit {
	description := describe.Commit{
		Cluster: st.target.options.Cluster, Snapshot: len(snapshots) > 0, Operation: st.batch.operation,
	}
	// Git must have had nothing too, because every run of the mirror command lists its namespaces for the first time.
	startsEmpty := !st.previous.anyExisted && st.pushed.commit.IsZero()
	if startsEmpty && slices.ContainsFunc(snapshots, hasFirstListing) {
		description.FirstSnapshot = len(st.written)
		return description
	}
	f := st.target.folder
	description.Changes = make([]describe.Change, len(st.written))
	for i, c := range st.written {
		id := st.idOf(c.object)
		described := describe.Change{ID: id, Before: st.previous.texts[id], Sensitive: f.IsSensitive(*c.object.Type)}
		if c.op != watch.Delete {
			described.After = cmp.Or(c.writtenText, f.Text(id))
		}
		description.Changes[i] = described
	}
	return description
}

func hasFirstListing(s *watch.Snapshot) bool {
	return slices.ContainsFunc(s.Listed, func(l watch.Listing) bool { return l.First })
}

// fieldManagers names each manager of the changes once.
func fieldManagers(changes []change) (managers []string) {
	seen := map[string]bool{"": true}
	add := func(manager string) {
		if !seen[manager] {
			seen[manager] = true
			managers = append(managers, manager)
		}
	}
	for _, c := range changes {
		for _, manager := range c.earlierManagers {
			add(manager)
		}
		add(c.manager)
	}
	return managers
}
