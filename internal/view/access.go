package view

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/internal/clonecache"
	"github.com/backflow-hub/backflow/internal/index"
	"github.com/backflow-hub/backflow/internal/policy/report"
)

// Access is all that one reader may see. The zero Access sees nothing. The views do not change it.
type Access struct {
	// Index has the changes of every source.
	Index   *index.Index
	Sources []Source
	// Local is true with no hub. The reader then has the repository, and may be told the cause of any failure.
	Local bool
	// Notices are sentences for this reader, such as why a GitTarget shows nothing. Every view has them as warnings.
	Notices []string
	// ReportsNotices are sentences that say why the sources' Reports are missing or incomplete.
	ReportsNotices []string
	// Holdings is a cache that all readers share. It may be nil.
	Holdings *Holdings
}

// Source is a folder, or some namespaces of it, that a reader may see. With a hub it is one GitTarget.
type Source struct {
	Folder index.Folder
	// Branch has the commits that the index has read of the folder.
	Branch clonecache.Branch
	// All shows the whole folder. Without it, the reader sees only the objects in Namespaces.
	All        bool
	Namespaces []string

	// Target is the GitTarget, as NAMESPACE/NAME. It is empty if there is none, or if the reader may not get it.
	Target string
	// Cluster is the target's ClusterProvider. If it is empty, the commits tell each change's cluster.
	Cluster string
	// Labels are the ClusterProvider's, and Groups are the ClusterGroups that select it.
	Labels labels.Set
	Groups []string
	// WholeCluster is true if the reader is sure to see all that is mirrored of the cluster.
	WholeCluster bool

	// Sensitive are the types, besides the well-known ones, whose values are masked.
	Sensitive  catalog.Names
	Repository Repository
	// Problem says why new commits cannot be had for now, as a sentence. The reader is shown it as it is.
	Problem string
	// Reports have the findings of the whole folder. A view takes from them what the reader may see.
	Reports []report.Report
}

// Empty reports whether the reader may see no folder at all.
func (a Access) Empty() bool { return len(a.Sources) == 0 }

// Groups returns the ClusterGroups of the reader's clusters, in the order of their names.
func (a Access) Groups() (groups []string) {
	for _, source := range a.Sources {
		groups = append(groups, source.Groups...)
	}
	slices.SortFunc(groups, compareNames)
	return slices.Compact(groups)
}

// Key is the same for two Accesses only if they show the same changes.
func (a Access) Key() string {
	var sources []string
	for _, s := range a.Sources {
		sources = append(sources, fmt.Sprintf("%q %t %q %q %q %q",
			s.Folder, s.All, slices.Sorted(slices.Values(s.Namespaces)), s.Target, s.Cluster, s.Labels))
	}
	slices.Sort(sources)
	sum := sha256.Sum256(fmt.Append(nil, sources))
	return fmt.Sprintf("%x", sum[:12])
}

// areas has one area for each source, in order. So the Area of an index.Change is a position in Sources.
func (a Access) areas() []index.Area {
	areas := make([]index.Area, len(a.Sources))
	for i, s := range a.Sources {
		areas[i] = index.Area{Folder: s.Folder, All: s.All, Namespaces: s.Namespaces, Cluster: s.Cluster}
	}
	return areas
}

// sourcesWhere returns positions in Sources. The result is never nil, which the index would take for all of them.
func (a Access) sourcesWhere(keep func(Source) bool) []int {
	positions := []int{}
	for i, source := range a.Sources {
		if keep(source) {
			positions = append(positions, i)
		}
	}
	return positions
}

// indexFilter narrows what the reader may see by a filter.
func (a Access) indexFilter(filter Filter) (index.Filter, error) {
	narrowed := index.Filter{
		Areas:           a.areas(),
		Clusters:        filter.Clusters,
		Namespaces:      filter.Namespaces,
		Types:           filter.Kinds,
		Name:            filter.Name,
		Author:          filter.Author,
		HideControllers: filter.PeopleOnly,
		Since:           filter.Since,
		Until:           filter.Until,
		Commit:          filter.Commit,
		Text:            filter.Text,
	}
	if filter.Label == nil || filter.Label.Empty() {
		return narrowed, nil
	}
	if a.Local {
		return index.Filter{}, invalidf("label: only a hub knows the labels of clusters; filter by cluster instead")
	}
	narrowed.OnlyAreas = a.sourcesWhere(func(s Source) bool { return filter.Label.Matches(s.Labels) })
	return narrowed, nil
}

// viewerOf masks what is sensitive in any of some sources. It has no key, so it decrypts nothing.
func viewerOf(sources ...Source) history.Viewer {
	var sensitive catalog.Names
	for _, source := range sources {
		sensitive = append(sensitive, source.Sensitive...)
	}
	var viewer history.Viewer
	viewer.MarkSensitive(sensitive)
	return viewer
}
