package view

import (
	"slices"

	"github.com/backflow-hub/backflow/engine/compare"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/live"
	"github.com/backflow-hub/backflow/engine/restore"
	"github.com/backflow-hub/backflow/internal/destination"
)

// Restore is what a restore did, or in a dry run what it would do.
type Restore struct {
	Commit string `json:"commit"`
	// Server is the URL of the cluster. Context is empty if no context of a kubeconfig leads there.
	Server    string        `json:"server"`
	Context   string        `json:"context,omitempty"`
	DryRun    bool          `json:"dryRun"`
	Steps     []RestoreStep `json:"steps"`
	Unchanged int           `json:"unchanged"`
	// Extra counts the objects that only the cluster has, and that stay because the restore does not prune.
	Extra int `json:"extra,omitempty"`
	// Remaining are the objects that differ after the restore, although no step of theirs failed.
	Remaining []Difference `json:"remaining,omitempty"`
	// Readiness is set if the restore has waited for its objects.
	Readiness *Readiness `json:"readiness,omitempty"`
	// Warnings say which maps and patches matched nothing.
	Warnings []string `json:"warnings,omitempty"`
	Omissions
}

// RestoreStep is what a restore does to one object.
type RestoreStep struct {
	Object
	Action restore.Action `json:"action"`
	// RunsAgain is true if the step starts a Job again.
	RunsAgain bool `json:"runsAgain,omitempty"`
	// NeverMirrored is true for a delete of an object that Git never had.
	NeverMirrored bool `json:"neverMirrored,omitempty"`
	// Diff is a unified diff from the live object to what an update or a replacement makes of it. For a create, it is
	// from Git's document to what the maps and patches made of it. Secrets are masked.
	Diff string `json:"diff,omitempty"`
	// Note is what the user must know about the step.
	Note string `json:"note,omitempty"`
	// Caveat is what the user must know about how it was taken.
	Caveat string `json:"caveat,omitempty"`
	// Error is why the step is refused, or why it failed.
	Error string `json:"error,omitempty"`
	// Warning is why the server refused the step in a dry run. An earlier step may still remove the cause.
	Warning string `json:"-"`
}

// NewRestore describes a plan before it is applied.
func NewRestore(commit git.Hash, cluster destination.Cluster, comparison *live.Comparison, plan *restore.Plan) Restore {
	return Restore{
		Commit:    commit.String(),
		Server:    cluster.URL,
		Context:   cluster.Name,
		Steps:     RestoreSteps(plan),
		Unchanged: comparison.Unchanged,
		Extra:     plan.Unpruned,
		Omissions: NewOmissions(&comparison.Result, comparison.Failures, plan.Skipped),
	}
}

// RestoreSteps describes a plan's steps as they are now, which is before or after the plan is applied.
func RestoreSteps(plan *restore.Plan) []RestoreStep {
	steps := []RestoreStep{}
	for _, planned := range plan.Steps {
		step := RestoreStep{
			Object:        newObject(planned.ID),
			Action:        planned.Action,
			RunsAgain:     planned.RunsAJob(),
			NeverMirrored: planned.NeverMirrored,
			Note:          planned.Note,
			Caveat:        planned.Caveat,
		}
		if planned.Action == restore.Update || planned.Action == restore.Replace {
			inGit, inCluster := planned.Sides(false)
			step.Diff = unifiedDiff(objectSide("live", planned.ID, inCluster), objectSide("git", planned.ID, inGit))
		}
		if planned.Action == restore.Create && planned.Ours.BeforeRewrite() != nil {
			step.Diff = rewriteDiff(planned)
		}
		if planned.Err != nil {
			step.Error = planned.Err.Error()
		}
		if planned.DryRunErr != nil {
			step.Warning = planned.DryRunErr.Error()
		}
		steps = append(steps, step)
	}
	return steps
}

func rewriteDiff(s *restore.Step) string {
	content, _ := s.Ours.Content()
	rewrite := compare.Difference{
		ID: s.ID, State: compare.Changed, Sensitive: s.Sensitive,
		Contents: compare.Contents{Ours: s.Ours.BeforeRewrite(), Respelled: content.Value},
	}
	inGit, rewritten := rewrite.Sides(false)
	return unifiedDiff(objectSide("git", s.ID, inGit), objectSide("rewritten", s.ID, rewritten))
}

// SetVerification records how the cluster stands after the restore.
func (r *Restore) SetVerification(verification restore.Verification) {
	r.Remaining = newDifferences(verification.Remaining, DiffOptions{From: "git", To: "live"})
	// A type that could not be listed before was not restored, even if it can be listed now.
	for _, failure := range newFailures(verification.Failures) {
		if !slices.ContainsFunc(r.Failures, func(known Failure) bool { return known.Error == failure.Error }) {
			r.Failures = append(r.Failures, failure)
		}
	}
}

// Failed returns the steps that are refused or have failed.
func (r Restore) Failed() []RestoreStep {
	var failed []RestoreStep
	for _, step := range r.Steps {
		if step.Error != "" {
			failed = append(failed, step)
		}
	}
	return failed
}

// Restored counts the steps after which the object is as Git has it.
func (r Restore) Restored() int {
	differs := map[Object]bool{}
	for _, difference := range r.Remaining {
		differs[difference.Object] = true
	}
	count := 0
	for _, step := range r.Steps {
		if step.Error == "" && !differs[step.Object] {
			count++
		}
	}
	return count
}

// Count returns how many steps take an action, apart from those that have an error.
func (r Restore) Count(action restore.Action) int {
	count := 0
	for _, step := range r.Steps {
		if step.Action == action && step.Error == "" {
			count++
		}
	}
	return count
}
