// Package summary puts one change of a history into a line, such as "api: image 1.0 → 1.1".
//
// The line has no file's path and no sensitive value, so whoever may see the object may read it.
package summary

import (
	"cmp"
	"strings"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/describe"
	"github.com/backflow-hub/backflow/internal/escape"
	"github.com/backflow-hub/backflow/internal/helm"
)

// maxColumns is the most room for what comes after the object's name.
const maxColumns = 120

// Of returns the object's name, and what happened to it. The types are sensitive besides the well-known ones.
func Of(change history.Change, sensitive catalog.Names) string {
	return escape.Line(change.Object().ID.Name) + ": " + cmp.Or(detailsOf(change, sensitive), string(change.Action))
}

func detailsOf(change history.Change, sensitive catalog.Names) string {
	switch change.Action {
	case history.Moved:
		return "moved to another file"
	case history.Unreadable:
		return "can no longer be read"
	case history.Repaired:
		return "can be read again"
	case history.Created:
		if helm.IsRelease(change.After.ID) {
			return installation(change.After.AsWritten())
		}
	case history.Deleted:
		if helm.IsRelease(change.Before.ID) {
			return "uninstalled"
		}
	case history.Changed:
		id := change.After.ID
		return describe.Update{
			ID:        id,
			Before:    change.Before.AsWritten(),
			After:     change.After.AsWritten(),
			Sensitive: catalog.Sensitive(sensitive...).HasKind(objects.KindOf(id)),
		}.Details(maxColumns)
	}
	return ""
}

// installation words the first document of a Helm release.
func installation(release manifest.Map) string {
	words := "installed "
	if helm.ReadSpec(release).Status == helm.Failed {
		words = "failed to install "
	}
	return strings.TrimSpace(words + describe.Chart(release))
}
