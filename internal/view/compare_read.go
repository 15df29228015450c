package view

import (
	"context"
	"fmt"
	"slices"

	"github.com/backflow-hub/backflow/internal/index"
)

// ReadComparison returns how two clusters differ, or one cluster at two times. The error is an ErrNotFound for a
// cluster or a commit that the reader does not see.
func ReadComparison(ctx context.Context, access Access, query CompareQuery) (Comparison, error) {
	return readHoldings(ctx, access, func(r *holdingsReader) (Comparison, error) {
		here, hereSide, err := r.readSide(ctx, query.Here)
		if err != nil {
			return Comparison{}, err
		}
		there, thereSide, err := r.readSide(ctx, query.There)
		if err != nil {
			return Comparison{}, err
		}
		comparison, err := compareHoldings(newObjectComparer(ctx, r.cache, []*holding{here, there}), here, there, query)
		comparison.Here, comparison.There, comparison.Progress = hereSide, thereSide, r.progress
		comparison.Notes = slices.Concat(
			emptySideNotes(here, query.Here), emptySideNotes(there, query.There), r.fillingNotes(), comparison.Notes)
		return comparison, err
	})
}

func emptySideNotes(h *holding, side Side) []string {
	switch {
	case len(h.objects) > 0:
		return nil
	case side.Time.IsZero() && side.Commit == "":
		return []string{fmt.Sprintf("The mirror of %s has no object that you can see.", h.cluster)}
	}
	return []string{fmt.Sprintf("At that moment the mirror of %s had no object that you can see. "+
		"It may have started later.", h.cluster)}
}

func (r *holdingsReader) readSide(ctx context.Context, side Side) (*holding, ComparedSide, error) {
	if err := r.addFolders(side.Cluster); err != nil {
		return nil, ComparedSide{}, err
	}
	cluster, err := findCluster(r.clusters, side.Cluster)
	if err != nil {
		return nil, ComparedSide{}, err
	}
	at, described := moment{time: side.Time}, ComparedSide{Cluster: cluster.name, Time: side.Time.UTC()}
	if side.Commit != "" {
		if at, err = r.findCommit(ctx, side.Commit); err != nil {
			return nil, ComparedSide{}, err
		}
		described.Commit = at.commit.String()
	}
	h, err := r.read(ctx, cluster, at)
	return h, described, err
}

// findCommit returns the moment of a commit that has a change which the reader sees. Asking the clone would tell them
// of the other commits.
func (r *holdingsReader) findCommit(ctx context.Context, start string) (moment, error) {
	filter := index.Filter{Areas: r.access.areas(), Commit: start}
	page, err := r.access.Index.List(ctx, index.Query{Filter: filter, Limit: MaxLimit})
	if err != nil {
		return moment{}, err
	}
	if len(page.Changes) == 0 {
		return moment{}, notFoundf("no change that you may see is in a commit %s", start)
	}
	first := page.Changes[0]
	if slices.ContainsFunc(page.Changes, func(c index.Change) bool { return c.Commit != first.Commit }) {
		return moment{}, invalidf("several commits start with %s; give more digits", start)
	}
	return moment{time: first.Time, commit: first.Commit, branch: first.Folder.Branch}, nil
}
