package view

import (
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/index"
)

// ReadImages returns which image runs where, and which chart version. With no choice, the columns are all clusters.
func ReadImages(ctx context.Context, access Access, query ImagesQuery) (Images, error) {
	return readHoldings(ctx, access, func(r *holdingsReader) (Images, error) {
		group, notes, err := r.readGroup(ctx, query.ClusterChoice, moment{indexed: true})
		if err != nil {
			return Images{}, err
		}
		containerRows, containerNotes := imageMatrix(group, query.ObjectFilter)
		releaseRows, releaseNotes := releaseMatrix(group, query.ObjectFilter)
		containers, releases, err := query.pagesOf(containerRows, releaseRows)
		if err != nil {
			return Images{}, err
		}
		images := Images{
			Clusters: []string{},
			Items:    []ImageRow{}, Total: containers.total, Differing: containers.differing,
			TotalReleases: releases.total, DifferingReleases: releases.differing,
			Next:  nextCursor(containers, releases),
			Notes: slices.Concat(notes, containerNotes, releaseNotes), Progress: r.progress,
		}
		for _, h := range group {
			images.Clusters = append(images.Clusters, h.cluster)
		}
		changes, err := access.readImageChanges(ctx, slices.Concat(containers.rows, releases.rows))
		for _, row := range containers.rows {
			images.Items = append(images.Items, row.view(changes.find))
		}
		for _, row := range releases.rows {
			images.Releases = append(images.Releases, row.releaseView(changes.find))
		}
		return images, err
	})
}

// imageChanges are the changes that set the images of workloads, and the chart versions of releases.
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
