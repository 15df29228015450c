package view

import (
	"cmp"
	"context"

	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/internal/index"
)

// ReadObjectHistory returns one version of an object, with its other versions and its peers.
func ReadObjectHistory(ctx context.Context, access Access, query ObjectQuery) (ObjectHistory, error) {
	r, err := access.findObject(ctx, query)
	if err != nil {
		return ObjectHistory{}, err
	}
	r.content = access.newContentReader(ctx)
	defer r.content.close()

	page, err := r.list(ctx, cmp.Or(query.Limit, DefaultLimit), query.Cursor)
	if err != nil {
		return ObjectHistory{}, withParameterName("cursor", err)
	}
	result := ObjectHistory{
		Latest: access.newChange(r.latest), Versions: access.newChanges(page.Changes), Next: page.Next,
		Progress: r.progress,
	}
	shown, err := r.readVersion(ctx, query, &result)
	if err != nil {
		return ObjectHistory{}, err
	}
	peers := r.choosePeers()
	if query.DeferPeers && len(peers) > maxUndeferredPeers {
		result.DeferredPeers, peers = len(peers), nil
	}
	result.Peers, err = r.readPeers(shown, peers)
	return result, err
}

// findShown returns the change that made the version to show.
func (r *objectReader) findShown(ctx context.Context, query ObjectQuery) (index.Change, error) {
	if query.To == "" {
		return r.latest, nil
	}
	return r.findVersion(ctx, "to", query.To)
}

// readVersion fills in all that depends on the version to show, and returns that version.
func (r *objectReader) readVersion(
	ctx context.Context, query ObjectQuery, result *ObjectHistory,
) (*history.Version, error) {
	to, err := r.findShown(ctx, query)
	if err != nil {
		return nil, err
	}
	rows, err := r.listFrom(ctx, to)
	if err != nil {
		return nil, err
	}
	change, err := r.content.read(to)
	if err != nil {
		return nil, err
	}
	result.To = r.access.newChange(to)
	if query.From != "" {
		result.From, result.Diff, err = r.compareWith(ctx, query.From, namedVersion{shortHash(to), change.After})
	} else {
		result.Diff, err = diffChange(viewerOf(r.source), change)
		if len(rows) > 1 {
			result.From = new(r.access.newChange(rows[1]))
		}
	}
	if err != nil {
		return nil, err
	}

	if result.Lines, result.LinesNote, err = r.readLines(ctx, change.Object(), rows); err != nil {
		return nil, err
	}
	if change.After == nil {
		result.Restore, err = r.content.readUndoCommand(ctx, to)
	} else {
		result.Restore, err = r.access.readRestoreCommand(ctx, to, to.Place, to.Commit.String())
	}
	return change.Object(), err
}

// compareWith returns the change that a commit made, and the diff from the version that it left.
func (r *objectReader) compareWith(ctx context.Context, commit string, to namedVersion) (*Change, TextDiff, error) {
	from, err := r.findVersion(ctx, "from", commit)
	if err != nil {
		return nil, TextDiff{}, err
	}
	change, err := r.content.read(from)
	if err != nil {
		return nil, TextDiff{}, err
	}
	diff, err := diffVersions(viewerOf(r.source), from.ID, namedVersion{shortHash(from), change.After}, to)
	return new(r.access.newChange(from)), diff, err
}

func shortHash(row index.Change) string { return row.Commit.String()[:7] }
