package view

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/index"
	"github.com/backflow-hub/backflow/internal/web/link"
)

// objectReader reads the history of one object, for one request.
type objectReader struct {
	access   Access
	source   Source
	content  *contentReader
	progress Progress
	// ref is how the reader named the object, and latest is its last change.
	ref    link.Ref
	latest index.Change
	// filter selects its changes, and those of an object whose name differs only in case.
	filter index.Filter
	// namesakes has the last change to each object of the same kind and name.
	namesakes []index.Change
}

// findObject returns a reader without its content.
func (a Access) findObject(ctx context.Context, query ObjectQuery) (*objectReader, error) {
	progress, err := a.readProgress(ctx)
	if err != nil {
		return nil, err
	}
	r := &objectReader{access: a, ref: query.Object, progress: progress}
	candidates, err := r.readCandidates(ctx, query.To)
	if err != nil {
		return nil, err
	}
	row, found, err := a.chooseObject(r.ref, candidates)
	switch {
	case err != nil:
		return nil, err
	case !found:
		return nil, missing("", r.ref, progress)
	}
	r.source, r.latest = a.Sources[row.Area], row
	r.filter = index.Filter{
		Areas:      a.areas(),
		OnlyAreas:  []int{row.Area},
		Clusters:   []string{row.Cluster},
		Kinds:      []schema.GroupKind{objects.KindOf(row.ID)},
		Namespaces: []string{row.ID.Namespace},
		Name:       row.ID.Name,
	}
	if r.ref.File == "" && row.Cluster != "" {
		return r, nil
	}
	return r, r.followMoves(ctx)
}

// readCandidates returns changes to the objects that the reader may mean. The commit may be empty.
func (r *objectReader) readCandidates(ctx context.Context, commit string) (_ []index.Change, err error) {
	if r.access.Empty() {
		return nil, nil
	}
	filter := r.access.namesakesFilter(r.ref)
	if r.namesakes, err = r.access.Index.Latest(ctx, filter); err != nil {
		return nil, err
	}
	switch {
	case r.ref.File != "":
		// The object may have left the file since the link was made.
		filter.Places = []string{r.ref.File}
		return r.access.Index.Latest(ctx, filter)
	case commit != "" && r.ref.Target == "" && !r.access.Local:
		// Two targets may mirror the object, and a reader with only a grant can name neither. One has the commit.
		change, err := r.access.findChange(ctx, ChangeQuery{Object: r.ref, Commit: commit})
		return keepRows(r.namesakes, func(row index.Change) bool { return row.Folder == change.Folder }), err
	}
	return r.namesakes, nil
}

// followMoves finds the last change to an object that was found by its place. If it has no cluster, the filter is
// narrowed to the places that it has had.
func (r *objectReader) followMoves(ctx context.Context) error {
	var moves []index.Change
	if r.latest.Cluster == "" {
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
	}
	rows, err := r.access.Index.Latest(ctx, r.filter)
	if at := slices.IndexFunc(rows, r.isOwn); at >= 0 {
		r.latest = rows[at]
	}
	return err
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
