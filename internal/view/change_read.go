package view

import (
	"context"
	"strings"

	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/internal/index"
)

// ReadChange returns what one commit did to one object.
func ReadChange(ctx context.Context, access Access, query ChangeQuery) (ChangeDetail, error) {
	row, err := access.findChange(ctx, query)
	if err != nil {
		return ChangeDetail{}, err
	}
	content := access.newContentReader(ctx)
	defer content.close()
	change, err := content.read(row)
	if err != nil {
		return ChangeDetail{}, err
	}

	source := access.Sources[row.Area]
	detail := ChangeDetail{Change: access.newChange(row), Message: strings.TrimSpace(row.Message)}
	access.addFindings(&detail, row)
	if source.All {
		detail.File, detail.MovedFrom = row.Place, row.MovedFrom
	}
	if detail.Diff, err = diffChange(viewerOf(source), change); err != nil {
		return ChangeDetail{}, err
	}
	if detail.UndoFields, err = content.readUndoFieldsCommand(ctx, row); err != nil {
		return ChangeDetail{}, err
	}
	if change.Before != nil {
		detail.Undo, err = content.readUndoCommand(ctx, row)
	}
	return detail, err
}

func (a Access) findChange(ctx context.Context, query ChangeQuery) (index.Change, error) {
	progress, err := a.readProgress(ctx)
	if err != nil {
		return index.Change{}, err
	}
	var page index.Page
	if !a.Empty() {
		filter := a.namesakesFilter(query.Object)
		filter.Commit = query.Commit
		if query.Object.Cluster != "" {
			filter.Clusters = []string{query.Object.Cluster}
		}
		if page, err = a.Index.List(ctx, index.Query{Filter: filter, Limit: MaxLimit}); err != nil {
			return index.Change{}, err
		}
	}
	row, found, err := a.chooseObject(query.Object, page.Changes)
	switch {
	case err != nil:
		return index.Change{}, err
	case !found:
		return index.Change{}, missing("commit "+query.Commit+" that changed ", query.Object, progress)
	}
	return row, oneCommit("commit", query.Commit, keepRows(page.Changes, func(other index.Change) bool {
		return hasIdentity(other, row.ID) && other.Folder == row.Folder && other.Cluster == row.Cluster
	}))
}

// diffChange shows no diff for a document that broke, since it would look like a delete.
func diffChange(viewer history.Viewer, change history.Change) (TextDiff, error) {
	switch change.Action {
	case history.Moved:
		return TextDiff{Note: "The object moved to another file, and did not change."}, nil
	case history.Unreadable:
		return TextDiff{Note: "The commit broke the object's document or its kustomization."}, nil
	}
	from, to := namedVersion{"before", change.Before}, namedVersion{"after", change.After}
	return diffVersions(viewer, change.Object().ID, from, to)
}
