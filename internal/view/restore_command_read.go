package view

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/internal/actor"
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

// readUndoFieldsCommand returns the backflow undo of a change, or "" if that would refuse it or might.
func (r *contentReader) readUndoFieldsCommand(ctx context.Context, row index.Change) (string, error) {
	branch, err := r.open(row)
	if err != nil {
		return "", err
	}
	commit, err := branch.clone.Revision(row.Commit)
	if err != nil || len(commit.Parents) != 1 {
		return "", err
	}
	who := actor.Of(commit)
	// A snapshot or an import may add an object that the cluster has long had.
	isCreation := row.Action == history.Created && !who.InGit && who.Kind != actor.Unknown
	if row.Action != history.Changed && row.Action != history.Deleted && !isCreation {
		return "", nil
	}
	command, err := r.access.readCommand(ctx, row, row.Place, row.Commit.String())
	return command.undo(), err
}

// readRestoreCommand returns the command that restores a change's object from a place in a revision.
func (a Access) readRestoreCommand(ctx context.Context, row index.Change, place, at string) (string, error) {
	command, err := a.readCommand(ctx, row, place, at)
	return command.String(), err
}

func (a Access) readCommand(ctx context.Context, row index.Change, place, at string) (restoreCommand, error) {
	source := a.Sources[row.Area]
	command := restoreCommand{repository: source.Repository, folder: source.Folder.Path, at: at, id: row.ID}
	if source.Cluster == "" && source.All {
		directories, err := a.Index.Directories(ctx, source.Folder)
		if err != nil {
			return restoreCommand{}, err
		}
		command.folder = folderOf(place, row.Cluster, directories)
	}
	if row.ID.Group == "" {
		namesakes, err := a.Index.Latest(ctx, index.Filter{
			Areas: a.areas(), OnlyAreas: []int{row.Area}, Clusters: []string{row.Cluster},
			Types: []string{row.ID.Kind}, Namespaces: []string{row.ID.Namespace}, Name: row.ID.Name,
		})
		if err != nil {
			return restoreCommand{}, err
		}
		command.hasNamesake = slices.ContainsFunc(namesakes, func(c index.Change) bool { return c.ID.Group != "" })
	}
	return command, nil
}
