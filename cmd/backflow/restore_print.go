package main

import (
	"fmt"
	"os"

	"github.com/backflow-hub/backflow/engine/restore"
	"github.com/backflow-hub/backflow/internal/escape"
	"github.com/backflow-hub/backflow/internal/view"
)

// textOutput returns where text goes. With JSON that is stderr, so that stdout has only the result.
func (c *restoreCommand) textOutput() *output {
	if c.out.isJSON() {
		return &output{writer: os.Stderr}
	}
	return &c.out
}

func (c *restoreCommand) printPlan(plan view.Restore) {
	var ordinary, jobs, neverMirrored []view.RestoreStep
	var refused, spared []string
	for _, step := range plan.Steps {
		switch {
		case step.NeverMirrored && !c.options.AllowDataLoss:
			spared = append(spared, refusalLine(step))
		case step.Error != "":
			refused = append(refused, refusalLine(step))
		case step.NeverMirrored:
			neverMirrored = append(neverMirrored, step)
		case step.RunsAgain:
			jobs = append(jobs, step)
		default:
			ordinary = append(ordinary, step)
		}
	}

	out := c.textOutput()
	printSteps(out, "", ordinary)
	printSteps(out, "These Jobs will run again; --skip-jobs leaves them out:", jobs)
	printSteps(out, "These were never mirrored, so Git cannot bring them back:", neverMirrored)
	printSection(out, "These were never mirrored, and will be left as they are:", spared)
	printSection(out, "These will be left as they are:", refused)
	printOmissions(out, plan.Omissions)
	printFailures(out, plan.Failures)
	out.linef(plain, "Plan: %d to create, %d to update, %d to replace, %d to delete, %d unchanged.",
		plan.Count(restore.Create), plan.Count(restore.Update), plan.Count(restore.Replace), plan.Count(restore.Delete),
		plan.Unchanged)
	if plan.Extra > 0 {
		out.linef(plain, "%d extra object(s) stay; backflow diff shows them, and --prune deletes them.", plan.Extra)
	}
}

func refusalLine(step view.RestoreStep) string {
	return fmt.Sprintf("%s: %s", step.ID, escape.Message(step.Error))
}

func printSteps(out *output, heading string, steps []view.RestoreStep) {
	if len(steps) > 0 && heading != "" {
		out.linef(bold, "%s", heading)
	}
	for _, step := range steps {
		out.linef(stepStyle(step.Action), "  %-7s %s", step.Action, step.ID)
		if step.Warning != "" {
			out.linef(red, "          may fail: %s", escape.Message(step.Warning))
		}
		if step.Note != "" {
			out.linef(yellow, "          %s", escape.Message(step.Note))
		}
		if step.Diff != "" {
			out.printDiff(step.Diff)
		}
	}
}

func stepStyle(action restore.Action) style {
	switch action {
	case restore.Create:
		return green
	case restore.Update:
		return yellow
	}
	return red
}

func (c *restoreCommand) printResult(result view.Restore) error {
	c.printProblems(result)
	if c.out.isJSON() {
		return c.out.printJSON(result)
	}
	c.printOutcome(result, "Restored")
	return nil
}

// printProblems lists what went wrong after the plan was shown.
func (c *restoreCommand) printProblems(result view.Restore) {
	out := c.textOutput()
	failed := result.Failed()
	if !result.DryRun {
		for _, step := range failed {
			out.linef(red, "Failed to %s %s: %s", step.Action, step.ID, escape.Message(step.Error))
		}
	}
	for _, step := range result.Steps {
		if step.Caveat != "" && step.Error == "" {
			out.linef(yellow, "Warning: %s is written, but %s.", step.ID, step.Caveat)
		}
	}
	printNotReady(out, result.Readiness)
	if len(result.Remaining) > 0 {
		out.linef(red, "These still differ; an admission webhook or a controller may have changed them:")
	}
	for _, difference := range result.Remaining {
		out.printDiff(difference.Diff)
	}
}

// printOutcome prints the last line. The verb says what was done to the objects.
func (c *restoreCommand) printOutcome(result view.Restore, verb string) {
	out := c.textOutput()
	switch {
	case result.DryRun:
		out.linef(plain, "This was a dry run; nothing was written.")
	case len(result.Steps) == 0 && len(result.Failures) > 0:
		out.linef(plain, "Nothing was written.")
	case len(result.Steps) == 0:
		out.linef(plain, "There is nothing to do.")
	default:
		out.linef(plain, "%s %d of %d.", verb, result.Restored(), len(result.Steps))
	}
	if r := result.Readiness; r != nil {
		out.linef(plain, "Ready: %d of %d.", r.Ready, r.Ready+len(r.NotReady))
	}
}
