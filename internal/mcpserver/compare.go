package mcpserver

import (
	"context"
	"net/url"
	"slices"

	"github.com/backflow-hub/backflow/internal/view"
)

const (
	// maxOutliers is the most clusters to give counts for.
	maxOutliers = 50
	maxVariants = 5
)

func (s *server) addCompareTools() {
	tool[compareArguments, comparison]{
		name: "compare", title: "Compare two clusters or two times", pageSize: 20, read: s.compare,
		description: "Compare the objects of two clusters (cluster and against), or of one cluster at two times " +
			`(cluster and at, which is then compared with now). Use it for "how does staging differ from ` +
			`production?" and "what is different from yesterday?". It lists what differs, with diffs from here ` +
			"(cluster, at) to there (against, againstAt), and what only one side has. A long diff is cut, " +
			"unless the page has only that object.",
	}.addTo(s)
	tool[groupArguments, outliers]{
		name: "compare_group", title: "Find the clusters that differ", pageSize: 10, read: s.compareGroup,
		description: "Find the clusters that differ from the majority, among three or more that should be alike. " +
			"It counts each cluster's differences, and lists the objects with their variants. For exactly two " +
			"clusters use compare, and for container images use list_images.",
	}.addTo(s)
}

type compareArguments struct {
	Cluster   string `json:"cluster" jsonschema:"The cluster that is here."`
	At        string `json:"at,omitempty" jsonschema:"Its moment: an age (2h), a time or a commit. The default is now."`
	Against   string `json:"against,omitempty" jsonschema:"The cluster that is there. The default is the same one."`
	AgainstAt string `json:"againstAt,omitempty" jsonschema:"Its moment. The default is now."`
	State     string `json:"state,omitempty" jsonschema:"List only different, only-here, only-there or not-compared."`
	Q         string `json:"q,omitempty" jsonschema:"Only objects with this text in their name."`
	objectFilter
	page
}

type comparison struct {
	remarks
	Here   view.ComparedSide  `json:"here"`
	There  view.ComparedSide  `json:"there"`
	Counts view.CompareCounts `json:"counts"`
	Items  []comparedObject   `json:"items"`
	nextPage
}

type comparedObject struct {
	view.Object
	State   view.CompareState `json:"state"`
	Summary string            `json:"summary,omitempty"`
	Diff    diff              `json:"diff,omitzero"`
}

func (s *server) compare(ctx context.Context, _ compareArguments, values url.Values) (comparison, error) {
	c, err := readView(ctx, s, values, view.ParseCompareQuery, view.ReadComparison)
	diffBytes := maxListedDiffBytes
	if len(c.Items) == 1 {
		diffBytes = maxDiffBytes
	}
	return comparison{
		remarks: newRemarks(c.Progress, c.Notes...), Here: c.Here, There: c.There, Counts: c.Counts,
		Items: convert(c.Items, func(o view.ComparedObject) comparedObject {
			return comparedObject{
				Object: o.Object, State: o.State, Summary: o.Summary, Diff: newDiff(o.Diff, diffBytes),
			}
		}),
		nextPage: nextPage{c.Next},
	}, err
}

type groupArguments struct {
	clusterFilter
	objectFilter
	Q   string `json:"q,omitempty" jsonschema:"Only objects with this text in their name."`
	Odd string `json:"odd,omitempty" jsonschema:"List only the objects in which this cluster differs from the rest."`
	page
}

type outliers struct {
	remarks
	Compared     int                   `json:"compared" jsonschema:"How many clusters were compared."`
	Clusters     []view.OutlierCluster `json:"clusters" jsonschema:"Those that differ, in the most objects first."`
	MoreClusters int                   `json:"moreClusters,omitempty"`
	Counts       view.OutlierCounts    `json:"counts"`
	Items        []outlierObject       `json:"items"`
	nextPage
}

type outlierObject struct {
	view.Object
	Majority     bool      `json:"majority" jsonschema:"True if most of the clusters have the first variant."`
	Variants     []variant `json:"variants" jsonschema:"The most common first. Diffs lead from that to each other."`
	MoreClusters int       `json:"moreClusters,omitempty" jsonschema:"Those whose variants are not listed."`
}

type variant struct {
	Clusters     []string `json:"clusters"`
	MoreClusters int      `json:"moreClusters,omitempty"`
	Absent       bool     `json:"absent,omitempty" jsonschema:"True if these clusters lack the object."`
	Summary      string   `json:"summary,omitempty"`
	Diff         diff     `json:"diff,omitzero"`
}

func (s *server) compareGroup(ctx context.Context, _ groupArguments, values url.Values) (outliers, error) {
	o, err := readView(ctx, s, values, view.ParseOutliersQuery, view.ReadOutliers)
	answer := outliers{
		remarks: newRemarks(o.Progress, o.Notes...), Compared: len(o.Clusters), Counts: o.Counts,
		Items: convert(o.Items, newOutlierObject), nextPage: nextPage{o.Next},
	}
	differing := slices.DeleteFunc(slices.Clone(o.Clusters), func(c view.OutlierCluster) bool { return c.Total() == 0 })
	answer.Clusters, answer.MoreClusters = first(differing, maxOutliers)
	return answer, err
}

func newOutlierObject(o view.OutlierObject) outlierObject {
	variants, _ := first(o.Variants, maxVariants)
	unlisted := len(o.OtherClusters)
	for _, v := range o.Variants[len(variants):] {
		unlisted += len(v.Clusters)
	}
	return outlierObject{
		Object: o.Object, Majority: o.Majority, MoreClusters: unlisted,
		Variants: convert(variants, func(v view.Variant) variant {
			clusters, more := first(v.Clusters, maxListedClusters)
			return variant{
				Clusters: clusters, MoreClusters: more, Absent: v.Absent, Summary: v.Summary,
				Diff: newDiff(v.Diff, maxListedDiffBytes),
			}
		}),
	}
}
