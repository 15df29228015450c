package view

import "k8s.io/apimachinery/pkg/labels"

// ClusterChoice selects clusters. A cluster must fit each field that is not empty.
type ClusterChoice struct {
	Clusters []string
	// Label selects by the labels of ClusterProviders.
	Label labels.Selector
	// Group is the name of a ClusterGroup.
	Group string
}

// OutliersQuery asks which clusters of a group differ from the rest.
type OutliersQuery struct {
	ClusterChoice
	ObjectFilter
	// Odd lists only the objects in which this cluster differs from the majority, and only their two variants. The
	// counts are of all.
	Odd string
	// Limit is the most objects to list. Zero is the default.
	Limit int
	// Cursor is the Next of the page before.
	Cursor string
}

// Outliers says which clusters of a group differ from the rest, and in what.
type Outliers struct {
	// Clusters are the group's members, those that differ in the most objects first.
	Clusters []OutlierCluster `json:"clusters"`
	Counts   OutlierCounts    `json:"counts"`
	// Items are a page of the objects that are not the same on all clusters, those with a majority first.
	Items []OutlierObject `json:"items"`
	// Next is the cursor of the next page. It is empty on the last.
	Next string `json:"next"`
	// Notes say what was left out of the comparison, and why.
	Notes []string `json:"notes,omitempty"`
	Progress
}

// OutlierCluster counts the objects in which one cluster differs from the majority.
type OutlierCluster struct {
	Name      string `json:"name"`
	Different int    `json:"different"`
	// Missing are the objects that it lacks, and Extra those that the majority lacks.
	Missing int `json:"missing"`
	Extra   int `json:"extra"`
}

// Total counts all the objects in which the cluster differs.
func (c OutlierCluster) Total() int { return c.Different + c.Missing + c.Extra }

// OutlierCounts count the objects that the filter selects.
type OutlierCounts struct {
	// Odd objects have a majority, from which some clusters differ. NoMajority objects differ, and have none.
	Odd        int `json:"odd"`
	NoMajority int `json:"noMajority"`
	// NotCompared objects show no difference, but some of them cannot be read, as encrypted values.
	NotCompared int `json:"notCompared"`
	Same        int `json:"same"`
}

// OutlierObject is an object that is not the same on all clusters.
type OutlierObject struct {
	Object
	// Variants are the most common first.
	Variants []Variant `json:"variants"`
	// OtherClusters have further variants, which are not listed.
	OtherClusters []string `json:"otherClusters,omitempty"`
	// Majority is true if more than half of the clusters have the first variant.
	Majority bool `json:"majority"`
}

// Variant is one form of an object, and the clusters that have it.
type Variant struct {
	Clusters []string `json:"clusters"`
	// Absent is true for the clusters that lack the object.
	Absent bool `json:"absent,omitempty"`
	// Summary and Diff lead from the first variant to this one. They are empty for the first.
	Summary string   `json:"summary,omitempty"`
	Diff    TextDiff `json:"diff"`
	// Link is the path of the object's history on one of the clusters. It is empty if they lack it.
	Link string `json:"link,omitempty"`
}
