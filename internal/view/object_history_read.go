package view

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/index"
	"github.com/backflow-hub/backflow/internal/web/link"
)

// objectReader reads the history of one object, for one request.
type objectReader struct {
	access  Access
	source  Source
	content *contentReader
	// ref is how the reader named the object, and latest is its last change.
	ref    link.Ref
	latest index.Change
	// filter selects its changes, and those of an object whose name differs only in case.
	filter   index.Filter
	progress Progress
}

// ReadObjectHistory returns one version of an object, with its other versions and its peers.
func ReadObjectHistory(ctx context.Context, access Access, query ObjectQuery) (ObjectHistory, error) {
	r, namesakes, err := access.findObject(ctx, query.Object, query.To)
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
	result.Elsewhere, result.ElsewhereCut, err = r.readPeers(shown, namesakes)
	return result, err
}

// findObject also returns the last change to each object of the same kind and name. The commit may be empty.
func (a Access) findObject(ctx context.Context, ref link.Ref, commit string) (*objectReader, []index.Change, error) {
	progress, err := a.readProgress(ctx)
	var namesakes []index.Change
	if err == nil && !a.Empty() {
		namesakes, err = a.Index.Latest(ctx, a.namesakesFilter(ref))
	}
	if err != nil {
		return nil, nil, err
	}
	candidates := namesakes
	// Two targets may mirror the object, and a reader with only a grant can name neither. Only one has the commit.
	if commit != "" && ref.Target == "" && !a.Local {
		if change, err := a.findChange(ctx, ChangeQuery{Object: ref, Commit: commit}); err == nil {
			candidates = keepRows(namesakes, func(row index.Change) bool { return row.Folder == change.Folder })
		}
	}
	latest, found, err := a.chooseObject(ref, candidates)
	switch {
	case err != nil:
		return nil, nil, err
	case !found:
		return nil, nil, missing("", ref, progress)
	}
	r := &objectReader{access: a, source: a.Sources[latest.Area], ref: ref, latest: latest, progress: progress}
	r.filter = index.Filter{
		Areas:      a.areas(),
		OnlyAreas:  []int{latest.Area},
		Clusters:   []string{latest.Cluster},
		Kinds:      []schema.GroupKind{objects.KindOf(latest.ID)},
		Namespaces: []string{latest.ID.Namespace},
		Name:       latest.ID.Name,
	}
	if latest.Cluster == "" {
		err = r.followMoves(ctx)
	}
	return r, namesakes, err
}

// followMoves narrows the filter to the places of an object that has no cluster: the one that was asked for, those
// that it came from, and those that it went to.
func (r *objectReader) followMoves(ctx context.Context) error {
	var moves []index.Change
	err := r.scan(ctx, func(row index.Change) bool {
		if row.MovedFrom != "" {
			moves = append(moves, row)
		}
		return true
	})
	if err != nil {
		return err
	}
	r.filter.Places = placesReached(r.latest.Place, moves)
	page, err := r.list(ctx, 1, "")
	if len(page.Changes) > 0 {
		r.latest = page.Changes[0]
	}
	return err
}

// placesReached returns a place, and those that moves join to it.
func placesReached(start string, moves []index.Change) []string {
	places := []string{start}
	for i := 0; i < len(places); i++ {
		for _, move := range moves {
			if move.Place == places[i] && !slices.Contains(places, move.MovedFrom) {
				places = append(places, move.MovedFrom)
			}
			if move.MovedFrom == places[i] && !slices.Contains(places, move.Place) {
				places = append(places, move.Place)
			}
		}
	}
	return places
}

// list returns a page of the object's changes, in the order of the branch.
func (r *objectReader) list(ctx context.Context, limit int, cursor string) (index.Page, error) {
	page, err := r.access.Index.List(ctx,
		index.Query{Filter: r.filter, Limit: limit, Cursor: cursor, InBranchOrder: true})
	page.Changes = keepRows(page.Changes, r.isOwn)
	return page, err
}

func (r *objectReader) isOwn(row index.Change) bool {
	return hasIdentity(row, r.latest.ID) && row.Cluster == r.latest.Cluster
}

// scan gives the object's changes to visit, newest first, until that returns false.
func (r *objectReader) scan(ctx context.Context, visit func(index.Change) bool) error {
	for cursor := ""; ; {
		page, err := r.list(ctx, maxBlamedChanges+1, cursor)
		for _, row := range page.Changes {
			if !visit(row) {
				return nil
			}
		}
		if cursor = page.Next; cursor == "" || err != nil {
			return err
		}
	}
}

// findVersion returns the change that a commit made to the object.
func (r *objectReader) findVersion(ctx context.Context, parameter, commit string) (index.Change, error) {
	filter := r.filter
	filter.Commit = commit
	page, err := r.access.Index.List(ctx, index.Query{Filter: filter, Limit: DefaultLimit, InBranchOrder: true})
	if err != nil {
		return index.Change{}, err
	}
	rows := keepRows(page.Changes, r.isOwn)
	if len(rows) == 0 {
		return index.Change{}, missing("commit "+commit+" that changed ", r.ref, r.progress)
	}
	return rows[0], oneCommit(parameter, commit, rows)
}

// listFrom returns a change and those before it. There is one more than a blame reads, if the object has so many.
func (r *objectReader) listFrom(ctx context.Context, first index.Change) ([]index.Change, error) {
	rows, isReached := []index.Change{first}, false
	err := r.scan(ctx, func(row index.Change) bool {
		if isReached {
			rows = append(rows, row)
		}
		isReached = isReached || row.Key == first.Key
		return len(rows) <= maxBlamedChanges
	})
	return rows, err
}

// readVersion fills in all that depends on the version to show, and returns that version.
func (r *objectReader) readVersion(
	ctx context.Context, query ObjectQuery, result *ObjectHistory,
) (_ *history.Version, err error) {
	to := r.latest
	if query.To != "" {
		if to, err = r.findVersion(ctx, "to", query.To); err != nil {
			return nil, err
		}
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
