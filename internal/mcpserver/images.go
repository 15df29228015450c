package mcpserver

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"time"

	"github.com/backflow-hub/backflow/internal/view"
)

// maxImages is the most images to list for one container, and the most chart versions for one release.
const maxImages = 10

func (s *server) addImagesTool() {
	tool[imagesArguments, images]{
		name: "list_images", title: "List which image runs where", pageSize: 25, read: s.listImages,
		description: "List each container of each workload with the images that the clusters' manifests give it, " +
			`and when and by whom each was set. Use it for "which version is where?", "is the rollout done?" ` +
			`(differing: true) and "who still has this image?" (q). To see clusters that an answer only counts, ` +
			"name them in cluster. It also lists each Helm release with its chart version on each cluster, if " +
			"releases are mirrored; kind: helmrelease lists only those.",
	}.addTo(s)
}

type imagesArguments struct {
	clusterFilter
	objectFilter
	Q         string `json:"q,omitempty" jsonschema:"Text in the name of a workload, container, image or chart."`
	Differing bool   `json:"differing,omitempty" jsonschema:"Only what has more than one image or chart version."`
	page
}

type images struct {
	remarks
	Total     int         `json:"total" jsonschema:"How many containers the filters select."`
	Differing int         `json:"differing" jsonschema:"How many of them have more than one image."`
	Items     []container `json:"items"`

	TotalReleases     int       `json:"totalReleases,omitempty" jsonschema:"How many Helm releases the filters select."`
	DifferingReleases int       `json:"differingReleases,omitempty" jsonschema:"How many have several chart versions."`
	Releases          []release `json:"releases,omitempty"`
	nextPage
}

type container struct {
	Kind       string  `json:"kind"`
	Namespace  string  `json:"namespace"`
	Name       string  `json:"name"`
	Container  string  `json:"container"`
	Init       bool    `json:"init,omitempty"`
	Images     []image `json:"images" jsonschema:"The most common first."`
	MoreImages int     `json:"moreImages,omitempty"`
}

type image struct {
	Image        string     `json:"image"`
	Odd          bool       `json:"odd,omitempty" jsonschema:"True if most clusters have one other image."`
	Clusters     []imageUse `json:"clusters"`
	MoreClusters int        `json:"moreClusters,omitempty"`
}

type imageUse struct {
	Cluster string    `json:"cluster"`
	Since   time.Time `json:"since,omitzero"`
	Author  string    `json:"author,omitempty"`
}

func newImageUse(cluster string, changed *view.Origin) imageUse {
	if changed == nil {
		return imageUse{Cluster: cluster}
	}
	return imageUse{Cluster: cluster, Since: changed.Time, Author: changed.Author}
}

func (s *server) listImages(ctx context.Context, _ imagesArguments, values url.Values) (images, error) {
	matrix, err := readView(ctx, s, values, view.ParseImagesQuery, view.ReadImages)
	return images{
		remarks: newRemarks(matrix.Progress, matrix.Notes...), Total: matrix.Total, Differing: matrix.Differing,
		Items: convert(matrix.Items, newContainer), nextPage: nextPage{matrix.Next},
		TotalReleases: matrix.TotalReleases, DifferingReleases: matrix.DifferingReleases,
		Releases: convert(matrix.Releases, newRelease),
	}, err
}

// newContainer names each image once, which is far shorter than a cell for each cluster.
func newContainer(row view.ImageRow) container {
	var all []image
	for _, cell := range row.Cells {
		at := slices.IndexFunc(all, func(i image) bool { return i.Image == cell.Image })
		if at < 0 {
			at, all = len(all), append(all, image{Image: cell.Image, Odd: cell.Odd})
		}
		all[at].Clusters = append(all[at].Clusters, newImageUse(cell.Cluster, cell.Changed))
	}
	slices.SortStableFunc(all, func(a, b image) int { return cmp.Compare(len(b.Clusters), len(a.Clusters)) })
	for i := range all {
		all[i].Clusters, all[i].MoreClusters = first(all[i].Clusters, maxListedClusters)
	}
	c := container{Kind: row.Kind, Namespace: row.Namespace, Name: row.Name, Container: row.Container, Init: row.Init}
	c.Images, c.MoreImages = first(all, maxImages)
	return c
}
