package undo

import (
	"slices"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/engine/scope"
	"github.com/backflow-hub/backflow/internal/helm"
)

// namesReleases reports whether the query asks for Helm releases by their type. As in a restore, it then also means
// their records and their objects, which a search by identity would not find.
func (q Query) namesReleases() bool {
	release := catalog.HelmRelease()
	return slices.ContainsFunc(q.Scope.Refs, func(r scope.Ref) bool {
		return catalog.Refers(r.Type, release.GroupKind())
	})
}

// searchScope is the scope to search the history with. Its entries must go through narrow.
func (q Query) searchScope() scope.Scope {
	if q.namesReleases() {
		return scope.Scope{Excluded: q.Scope.Excluded}
	}
	return q.Scope
}

// narrow returns an entry with only the changes that the query means. There may be none.
func (q Query) narrow(entry history.Entry) history.Entry {
	if !q.namesReleases() {
		return entry
	}
	entry.Changes = slices.DeleteFunc(entry.Changes, func(change history.Change) bool {
		o := change.Object()
		release, isPart := helm.OwnerOf(o.AsWritten())
		if helm.IsRecord(o.ID) {
			release, isPart = helm.ReleaseID(o.ID.Namespace, o.ID.Name), true
		}
		return !q.Scope.MatchesID(o.ID) && (!isPart || !q.Scope.MatchesID(release))
	})
	return entry
}
