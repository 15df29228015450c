package view

import (
	"path"

	"github.com/backflow-hub/backflow/engine/compare"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/live"
	"github.com/backflow-hub/backflow/engine/manifest"
)

// Diff is how a folder in Git differs from a cluster, or from another folder.
type Diff struct {
	Commit string `json:"commit"`
	// AgainstCommit is that of the other folder, if it is from another moment.
	AgainstCommit string       `json:"againstCommit,omitempty"`
	Differences   []Difference `json:"differences"`
	Unchanged     int          `json:"unchanged"`
	Omissions
	HandChanges
}

// Difference is one object that is not the same on both sides.
type Difference struct {
	Object
	State compare.State `json:"state"`
	// ChangedByHand is true if the object is among the HandChanges.
	ChangedByHand bool `json:"changedByHand,omitempty"`
	// Diff is a unified diff of clean YAML, from the folder to the other side. It is empty with DiffOptions.NameOnly.
	Diff string `json:"diff,omitempty"`
}

// DiffOptions say how to show the differences.
type DiffOptions struct {
	// From and To name the folder and the other side in the header of each diff.
	From, To    string
	ShowSecrets bool
	NameOnly    bool
}

// NewDiff describes a comparison of a folder that was read from a commit.
func NewDiff(commit git.Hash, comparison *compare.Result, options DiffOptions) Diff {
	return Diff{
		Commit:      commit.String(),
		Differences: newDifferences(comparison.Differences, options),
		Unchanged:   comparison.Unchanged,
		Omissions:   NewOmissions(comparison, nil, nil),
	}
}

// NewClusterDiff describes a comparison with a cluster. If the folder came from another, it skips the objects that
// belong to one cluster, as a restore does. In the folder's own cluster, a change to one of those is drift.
func NewClusterDiff(commit git.Hash, comparison *live.Comparison, fromAnother bool, options DiffOptions) Diff {
	result := comparison.Result
	var skipped []live.Skipped
	if fromAnother {
		result.Differences, skipped = comparison.SplitClusterOwn()
	}
	diff := NewDiff(commit, &result, options)
	diff.Omissions = NewOmissions(&result, comparison.Failures, skipped)
	diff.setHandChanges(comparison.HandChanges)
	return diff
}

func newDifferences(differences []*compare.Difference, options DiffOptions) []Difference {
	views := []Difference{}
	for _, d := range differences {
		view := Difference{Object: newObject(d.ID), State: d.State}
		if !options.NameOnly {
			from, to := d.Sides(options.ShowSecrets)
			view.Diff = unifiedDiff(objectSide(options.From, d.ID, from), objectSide(options.To, d.ID, to))
		}
		views = append(views, view)
	}
	return views
}

// Count returns how many differences have a state.
func (d Diff) Count(state compare.State) int {
	count := 0
	for _, difference := range d.Differences {
		if difference.State == state {
			count++
		}
	}
	return count
}

// objectSide labels an object by its side and its identity, since a live object has no file.
func objectSide(side string, id manifest.ID, yaml string) diffSide {
	// The name is not cleaned like a path, since it may have a slash or be "..".
	label := path.Join(side, id.Namespace, id.Kind) + "/" + id.Name
	if yaml == "" {
		label += " (absent)"
	}
	return diffSide{label: label, yaml: yaml}
}
