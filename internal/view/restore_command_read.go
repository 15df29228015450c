package view

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/backflow-hub/backflow/internal/index"
)

// readUndoCommand returns the command that restores an object as it was before a change.
func (r *contentReader) readUndoCommand(ctx context.Context, row index.Change) (string, error) {
	branch, err := r.open(row)
	if err != nil {
		return "", err
	}
	parent, err := branch.rereader.ParentOf(row.Locator)
	if err != nil {
		return "", err
	}
	// The parent is not named by its own hash, because it may be a commit that the reader does not see.
	at := fmt.Sprintf("%s^%d", row.Commit, parent+1)
	return r.access.readRestoreCommand(ctx, row, cmp.Or(row.MovedFrom, row.Place), at)
}

// readRestoreCommand returns the command that restores a change's object from a place in a revision.
func (a Access) readRestoreCommand(ctx context.Context, row index.Change, place, at string) (string, error) {
	source := a.Sources[row.Area]
	command := restoreCommand{repository: source.Repository, folder: source.Folder.Path, at: at, id: row.ID}
	if source.Cluster == "" && source.All {
		directories, err := a.Index.Directories(ctx, source.Folder)
		if err != nil {
			return "", err
		}
		command.folder = folderOf(place, row.Cluster, directories)
	}
	if row.ID.Group == "" {
		namesakes, err := a.Index.Latest(ctx, index.Filter{
			Areas: a.areas(), OnlyAreas: []int{row.Area}, Clusters: []string{row.Cluster},
			Types: []string{row.ID.Kind}, Namespaces: []string{row.ID.Namespace}, Name: row.ID.Name,
		})
		if err != nil {
			return "", err
		}
		command.hasNamesake = slices.ContainsFunc(namesakes, func(c index.Change) bool { return c.ID.Group != "" })
	}
	return command.String(), nil
}
