package main

import (
	"fmt"

	"github.com/backflow-hub/backflow/internal/destination"
	"github.com/backflow-hub/backflow/internal/phrase"
	"github.com/backflow-hub/backflow/internal/view"
)

// shownFields is how many fields a line names. The JSON has them all.
const shownFields = 5

func (c *undoCommand) printUndoPlan(plan view.Undo, notes []string) {
	out := c.textOutput()
	cluster := destination.Cluster{Name: plan.Context, URL: plan.Server}
	first := plan.Commits[0]
	out.linef(bold, "Undoing %d commit(s) of %s <%s> in %s", len(plan.Commits), first.Author, first.Email, cluster)
	for _, commit := range plan.Commits {
		out.linef(plain, "  %.7s %s %s", commit.Commit, commit.Time.Local().Format(timeLayout), commit.Subject)
	}
	for _, note := range notes {
		out.linef(yellow, "Note: %s.", note)
	}
	var left []string
	for _, change := range plan.NotUndone {
		what := fmt.Sprintf("%.7s %s", change.Commit, change.ID)
		if len(change.Fields) > 0 {
			what += " (" + phrase.Abridge(change.Fields, shownFields) + ")"
		}
		left = append(left, what+": "+change.Reason)
	}
	printSection(out, "These changes will not be taken back:", left)
	c.printPlan(plan.Restore)
}

func (c *undoCommand) printUndoResult(result view.Undo) error {
	c.printProblems(result.Restore)
	switch {
	case c.out.isJSON():
		return c.out.printJSON(result)
	case len(result.Steps) == 0 && len(result.NotUndone) > 0 && !result.DryRun:
		c.out.linef(plain, "Nothing was written.")
	default:
		c.printOutcome(result.Restore, "Undid")
	}
	return nil
}
