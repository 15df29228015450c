package main

import (
	"fmt"
	"strings"

	"github.com/backflow-hub/backflow/internal/escape"
	"github.com/backflow-hub/backflow/internal/view"
)

func printHandChanges(out *output, changes view.HandChanges) {
	var lines []string
	for _, change := range changes.ChangedByHand {
		what := strings.Join(change.Fields, ", ")
		if change.Deleted {
			what = "deleted"
		}
		if len(change.Managers) > 0 {
			what += ", by " + strings.Join(change.Managers, " and ")
		}
		lines = append(lines, escape.Message(fmt.Sprintf("%s (release %s, revision %d): %s",
			change.ID, change.Release.ID.Name, change.Revision, what)))
	}
	printSection(out, "These were changed by hand since Helm rendered them:", lines)
	printSection(out, "These were not checked for changes by hand:", failureLines(changes.NotCheckedForHandChanges))
}
