package view

import (
	"context"
	"slices"
)

// ReadOutliers returns which clusters of a group differ from the rest. With no choice, the group is all clusters.
func ReadOutliers(ctx context.Context, access Access, query OutliersQuery) (Outliers, error) {
	return readHoldings(ctx, access, func(r *holdingsReader) (Outliers, error) {
		group, notes, err := r.readGroup(ctx, query.ClusterChoice, moment{})
		if err != nil {
			return Outliers{}, err
		}
		odd := -1
		if query.Odd != "" {
			cluster, err := findCluster(r.clusters, query.Odd)
			if err != nil {
				return Outliers{}, err
			}
			if odd = slices.IndexFunc(group, func(h *holding) bool { return h.cluster == cluster.name }); odd < 0 {
				return Outliers{}, invalidf("odd: %.80q is not in the group", query.Odd)
			}
		}
		if len(group) == 1 {
			notes = append(notes, "The group has only one cluster, so there is nothing to compare it with.")
		}
		outliers, err := findOutliers(newObjectComparer(ctx, r.cache, group), group, odd, query)
		outliers.Notes, outliers.Progress = append(notes, outliers.Notes...), r.progress
		return outliers, err
	})
}
