package view

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/index"
)

// ReadImages returns which image runs where. With no choice, the columns are all clusters.
func ReadImages(ctx context.Context, access Access, query ImagesQuery) (Images, error) {
	return readHoldings(ctx, access, func(r *holdingsReader) (Images, error) {
		group, notes, err := r.readGroup(ctx, query.ClusterChoice, moment{indexed: true})
		if err != nil {
			return Images{}, err
		}
		rows, rowNotes := imageMatrix(group, query.ObjectFilter)
		images := Images{Clusters: []string{}, Items: []ImageRow{}, Progress: r.progress}
		images.Notes = slices.Concat(notes, rowNotes)
		for _, h := range group {
			images.Clusters = append(images.Clusters, h.cluster)
		}
		differing := slices.DeleteFunc(slices.Clone(rows), func(row *matrixRow) bool { return !row.differs() })
		if query.DifferingOnly {
			rows = differing
		}
		images.Total, images.Differing = len(rows), len(differing)

		limit := cmp.Or(query.Limit, DefaultImageRows)
		rows, images.Next, err = pageAfter(rows, (*matrixRow).order, query.Cursor, limit)
		if err != nil {
			return Images{}, err
		}
		changes, err := access.readImageChanges(ctx, rows)
		for _, row := range rows {
			images.Items = append(images.Items, row.view(changes.find))
		}
		return images, err
	})
}

// imageChanges are the changes that set the images of workloads.
type imageChanges struct {
	access Access
	// byWorkload has each workload's changes newest first.
	byWorkload map[workloadKey][]*index.Change
}

// workloadKey names a workload on any cluster of a folder.
type workloadKey struct {
	folder index.Folder
	id     manifest.ID
}

// maxNamespacesAsked keeps a query of the index short. Beyond it, it asks for all namespaces.
const maxNamespacesAsked = MaxValues

func (a Access) readImageChanges(ctx context.Context, rows []*matrixRow) (imageChanges, error) {
	changes := imageChanges{access: a, byWorkload: map[workloadKey][]*index.Change{}}
	if len(rows) == 0 {
		return changes, nil
	}
	namespaces, kinds := map[string]bool{}, map[schema.GroupKind]bool{}
	for _, row := range rows {
		namespaces[row.workload.Namespace], kinds[objects.KindOf(row.workload)] = true, true
	}
	filter := index.Filter{Areas: a.areas(), Kinds: slices.Collect(maps.Keys(kinds))}
	if len(namespaces) <= maxNamespacesAsked {
		filter.Namespaces = slices.Collect(maps.Keys(namespaces))
	}
	found, err := a.Index.ImageChanges(ctx, filter)
	for i := range found {
		key := workloadKey{folder: found[i].Folder, id: objects.Key(found[i].ID)}
		changes.byWorkload[key] = append(changes.byWorkload[key], &found[i])
	}
	return changes, err
}

// find returns the change that last set a container's image, or nil if the index has not read it yet.
func (c imageChanges) find(workload *held, container string) *Origin {
	key := workloadKey{folder: workload.folder, id: objects.Key(workload.ID)}
	for _, change := range c.byWorkload[key] {
		isOwn := change.Cluster == workload.ref.Cluster
		if workload.dir != "" {
			isOwn = isWithin(change.Place, workload.dir)
		}
		if isOwn && change.SetsImage(container) {
			return originOf(c.access.newChange(*change))
		}
	}
	return nil
}
