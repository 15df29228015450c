package restore

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/backflow-hub/backflow/engine/compare"
	"github.com/backflow-hub/backflow/engine/live"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/helm"
	"github.com/backflow-hub/backflow/internal/phrase"
)

var errNeverMirrored = errors.New("it was never mirrored, so Git could not bring it back; " +
	"--allow-data-loss permits deleting it")

// guardPrune refuses the deletes for which it is not certain that Git means the object to be gone.
func guardPrune(ctx context.Context, c *live.Comparison, steps []*Step, options Options) error {
	var deletes []*Step
	var extra []*objects.Object
	for _, s := range steps {
		if s.Action == Delete {
			deletes = append(deletes, s)
			extra = append(extra, s.Theirs)
		}
	}
	if len(deletes) == 0 {
		return nil
	}
	neverMirrored, err := c.NeverMirrored(ctx, extra)
	if err != nil {
		return err
	}
	incomplete := checkComplete(c.Folder.Unsearched(), c.Failures, steps)
	for _, s := range deletes {
		s.NeverMirrored = neverMirrored[s.ID]
		s.Err = refuseDelete(s, incomplete, options)
	}
	return nil
}

// checkComplete returns why nothing may be deleted. What looks extra may be given by a file that was not read, or
// may be needed until an object that takes its place has been made.
func checkComplete(unsearched []string, failures []live.Failure, steps []*Step) error {
	refused := slices.IndexFunc(steps, func(s *Step) bool { return s.Action != Delete && s.Err != nil })
	switch {
	case len(unsearched) > 0:
		return fmt.Errorf("nothing is deleted, since a part of the folder that could hold it was not read: %s",
			phrase.Abridge(unsearched, 1))
	case len(failures) > 0:
		return errors.New("nothing is deleted, since some objects could not be compared")
	case refused >= 0:
		return fmt.Errorf("nothing is deleted, since the %s cannot be restored", steps[refused].ID)
	}
	return nil
}

// refuseDelete returns why a delete is not done. A reason of its own comes first, since it would still stand after
// the others are mended.
func refuseDelete(s *Step, incomplete error, options Options) error {
	switch {
	case s.Err != nil:
		return s.Err
	case s.NeverMirrored && !options.AllowDataLoss:
		return errNeverMirrored
	}
	return incomplete
}

// whySpared returns why an extra object is not pruned whatever the options allow, or "".
func whySpared(d *compare.Difference, inFolder []*objects.Object, rulesMirror bool, options Options) string {
	switch {
	case !options.Time.IsZero() && d.Theirs.Raw.GetCreationTimestamp().Time.Before(options.Time):
		// Git dates an object by a later moment if the hub was down, or if its commit window went on.
		return "it already existed at that time"
	case d.Sensitive && !helm.IsRelease(d.ID) && !rulesMirror && !hasKindInNamespace(inFolder, d.ID):
		// Secrets are often left out of a mirror.
		return "the folder has no " + d.ID.Kind + " in its namespace"
	}
	return ""
}

func hasKindInNamespace(all []*objects.Object, id manifest.ID) bool {
	return slices.ContainsFunc(all, func(o *objects.Object) bool {
		return objects.KindOf(o.ID) == objects.KindOf(id) && o.ID.Namespace == id.Namespace
	})
}

// countUnpruned returns how many objects a restore would delete if it also pruned.
func countUnpruned(c *live.Comparison, options Options) int {
	if options.Prune {
		return 0
	}
	options.Prune = true
	steps, _ := chooseSteps(c, options)
	return len(slices.DeleteFunc(steps, func(s *Step) bool { return s.Action != Delete }))
}
