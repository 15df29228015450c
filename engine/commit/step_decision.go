package commit

import (
	"cmp"

	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/watch"
)

// writeMode says which documents an object may replace.
type writeMode struct {
	// override replaces a person's edit even if the object has not changed.
	override bool
	// rewrite replaces a document that cannot be compared.
	rewrite bool
}

// waitsForChange reports whether a document stays as it is until its object changes.
func waitsForChange(r record) bool {
	return r.object != nil && !r.needsRetry() && (r.edited || r.unverified)
}

// changesObject reports whether a change alters the recorded version of its object, apart from ignored fields and
// the manifest.WrittenAsNote. An object that changed and changed back, as in a quick rollback, has changed too.
func changesObject(f *folder.Folder, recorded *manifest.Object, c change) bool {
	obj := c.object.WithoutWrittenAs()
	if !f.CanSkip(recorded.WithoutWrittenAs(), obj) {
		return true
	}
	return c.replaced != nil && !f.CanSkip(c.replaced.WithoutWrittenAs(), obj)
}

// isStaleRetry reports whether anything has happened to an object since the retry of its change was queued.
func isStaleRetry(r record, retried change) bool {
	return r.failure == nil || r.failure.change.object != retried.object
}

// deleteAction is what a delete does to its document.
type deleteAction uint8

const (
	retainDocument deleteAction = iota
	removeDocument
	// removeAfterChildren is for a CRD or a Namespace, whose document stays for as long as another needs it.
	removeAfterChildren
)

// decideDelete removes a document only if both the mode under which the delete arrived and the current one allow it.
func decideDelete(c change, current Prune, ownsFolder bool) deleteAction {
	mode := min(c.prune, current)
	// In a folder that may be another cluster's, a document without an object is no sign of a delete.
	sweeps := mode == PruneAlways && ownsFolder
	switch {
	case mode == PruneNever, c.unobserved && !sweeps:
		return retainDocument
	case c.gone && isParent(c.object.Type):
		return removeAfterChildren
	}
	return removeDocument
}

// recordAfterWrite returns an object's record once the folder has tried to make its change.
func recordAfterWrite(c change, author Author, outcome folder.Outcome) record {
	var r record
	if c.op == watch.Delete {
		r.removed = outcome.Err == nil
	} else {
		r.object = c.object
		r.unverified = outcome.Result == folder.Unverified
	}
	if err := cmp.Or(outcome.Err, outcome.Note); err != nil {
		r.failure = &failure{change: c, author: author, err: err, final: outcome.Err == nil}
	}
	return r
}

// operationOf returns what a result did to a document, and false if it did nothing.
func operationOf(result folder.Result) (op watch.Op, changedFile bool) {
	switch result {
	case folder.Created:
		return watch.Create, true
	case folder.Updated:
		return watch.Update, true
	case folder.Deleted:
		return watch.Delete, true
	}
	return 0, false
}
