package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/backflow-hub/backflow/engine/live"
	"github.com/backflow-hub/backflow/engine/restore"
	"github.com/backflow-hub/backflow/internal/destination"
	"github.com/backflow-hub/backflow/internal/escape"
	"github.com/backflow-hub/backflow/internal/keys"
	"github.com/backflow-hub/backflow/internal/phrase"
	"github.com/backflow-hub/backflow/internal/view"
)

// errWouldFail is not a failure of the check. It only sets the exit code.
var errWouldFail = errors.New("the restore would fail")

func (c *restoreCommand) runCheck(
	ctx context.Context, side *gitSide, cluster destination.Cluster, comparison *live.Comparison,
) error {
	stop := showActivity("Checking")
	report, err := restore.Check(ctx, comparison, c.options)
	stop()
	if err != nil {
		return err
	}
	result := view.NewRestoreCheck(side.folder.State.Commit.Hash, cluster, comparison, report)
	result.Warnings = side.rewriteNotes
	if c.out.isJSON() {
		err = c.out.printJSON(result)
	} else {
		c.out.linef(bold, "Checking %s at %.7s against %s", side.reader.Path, result.Commit, cluster)
		printCheck(&c.out, result, keys.HintFor(side.opener))
	}
	if err == nil && len(result.Problems) > 0 {
		return errWouldFail
	}
	return err
}

func printCheck(out *output, result view.RestoreCheck, keyHint string) {
	if len(result.Problems) > 0 {
		out.linef(bold, "These would fail:")
	}
	for _, finding := range result.Problems {
		out.linef(red, "  %s: %s", finding.Cause, escape.Message(finding.Message))
		for _, object := range finding.Objects {
			out.linef(plain, "    %s", object.ID)
		}
	}
	var unchecked []string
	for _, finding := range result.Unchecked {
		var names []string
		for _, object := range finding.Objects {
			names = append(names, object.ID.String())
		}
		unchecked = append(unchecked, fmt.Sprintf("%s: %s", phrase.Abridge(names, 3), escape.Message(finding.Message)))
	}
	printSection(out, "These could not be checked in full:", unchecked)
	printOmissions(out, view.Omissions{Skipped: result.Skipped})

	has := func(cause restore.Cause) bool {
		return slices.ContainsFunc(result.Problems, func(f view.Finding) bool { return f.Cause == cause })
	}
	if has(restore.CauseKey) {
		out.linef(plain, "For a key, %s.", keyHint)
	}
	if has(restore.CauseClass) {
		out.linef(plain, "For a class, create it, or name another with --map or --patch.")
	}
	out.linef(plain, "Check: %d problem(s) in %d object(s), %d not checked in full; %d to restore, %d unchanged. "+
		"Nothing was written.", len(result.Problems), view.CountObjects(result.Problems),
		view.CountObjects(result.Unchecked), result.Steps, result.Unchanged)
}
