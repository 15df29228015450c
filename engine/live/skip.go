package live

import (
	"github.com/backflow-hub/backflow/engine/compare"
	"github.com/backflow-hub/backflow/engine/internal/clusterown"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/helm"
)

// Skipped is an object that differs, and is left as the cluster has it.
type Skipped struct {
	ID manifest.ID
	// Reason completes "It is skipped because".
	Reason string
}

// HadFinished is the Reason of a Job or a Pod that would run again.
const HadFinished = "it had finished, and would run again"

// SplitClusterOwn separates the differences in objects that are right only in the cluster which they came from, and
// that the scope does not name. A restore leaves those alone.
func (c *Comparison) SplitClusterOwn() (others []*compare.Difference, skipped []Skipped) {
	for _, d := range c.Differences {
		reason := whyClusterOwn(d)
		if c.ofOriginal[objects.Key(d.ID)] {
			reason = "it does not move with its Helm release, and the original may need it"
		}
		if reason == "" || c.Scope.AsksByName(d.ID) {
			others = append(others, d)
		} else {
			skipped = append(skipped, Skipped{d.ID, reason})
		}
	}
	return others, skipped
}

// whyClusterOwn asks both sides. A document may lack the label that marks an object, and the cluster the object.
func whyClusterOwn(d *compare.Difference) string {
	var maker string
	if d.Theirs != nil && d.Theirs.Raw != nil {
		maker = clusterown.MadeBy(d.ID, d.Theirs.Raw.Object)
	}
	if maker == "" && d.Ours != nil {
		content, _ := d.Ours.Content()
		maker = clusterown.MadeBy(d.ID, content.Value)
	}
	switch {
	case maker != "":
		return "it was made by " + maker + " for one cluster"
	case d.State == compare.Missing && IsFinished(d):
		return HadFinished
	case isJobOrPod(d.ID) && d.Ours != nil && helm.IsHook(valueOf(d.Ours)):
		return "it is a Helm hook, and would run again"
	}
	return ""
}

func isJobOrPod(id manifest.ID) bool { return id.Kind == "Job" || id.Kind == "Pod" }

// IsFinished reports whether a document is that of a Job or a Pod which had run to its end.
func IsFinished(d *compare.Difference) bool {
	// Only these two kinds can finish, and decoding every other document again would be slow.
	return isJobOrPod(d.ID) && d.Ours != nil && clusterown.HadFinished(d.ID, d.Ours.AsWritten())
}
