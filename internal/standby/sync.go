package standby

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/backflow-hub/backflow/engine/compare"
	"github.com/backflow-hub/backflow/engine/live"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/restore"
)

// Request asks for a cluster to be made equal to a snapshot.
type Request struct {
	Cluster  *live.Cluster
	Settings Settings
	// Snapshot must have no Err.
	Snapshot *Snapshot
	// Since is the snapshot that the last sync applied whole, with the same Settings. Only what differs from it is
	// compared. If it is nil, the whole folder is.
	Since *Snapshot
	// IsProven is true if these Settings have worked before. Until then, a move of a namespace that the folder lacks is
	// taken for a typing error.
	IsProven bool

	Inventory Inventory
	Rivals    Rivals
	Prune     PruneOptions
	// MayWrite is false to only find out whether anything needs to be written.
	MayWrite bool
	// Save stores the inventory before objects are written, so that a crash loses none of them.
	Save func(context.Context, Inventory) error
}

// Result is what a sync did.
type Result struct {
	// Inventory is valid whatever else happened.
	Inventory Inventory
	// NeedsWrite is true if the sync stopped, because there is work and Request.MayWrite is false.
	NeedsWrite bool
	// Started is true if a write was attempted.
	Started         bool
	Written, Pruned int
	// Failures are why the cluster does not have all of the snapshot's objects. None quotes a sensitive value.
	Failures []error
	// LargePrune waits for approval, and PruneErr is why some other removed object was not deleted.
	LargePrune *LargePrune
	PruneErr   error
	// Kept are the objects that have just left the folder, and stay because they hold data.
	Kept []manifest.ID
	// Notes say what was left out, and which rules matched nothing. Only a comparison of the whole folder has them.
	Notes []string
}

// IsUnreachable reports whether an error means that a cluster did not answer, or that only a proxy before it did.
func IsUnreachable(err error) bool {
	if answer, found := errors.AsType[*apierrors.StatusError](err); found {
		code := answer.ErrStatus.Code
		return code == http.StatusBadGateway || code == http.StatusServiceUnavailable
	}
	_, isRequestErr := errors.AsType[*url.Error](err)
	return isRequestErr || errors.Is(err, context.DeadlineExceeded)
}

// Sync creates and updates the snapshot's objects, compares them again, and then prunes.
func Sync(ctx context.Context, r Request) Result {
	result := Result{Inventory: r.Inventory}
	comparison, view, err := r.compare(ctx)
	if r.Since != nil && !IsUnreachable(err) && (err != nil || len(comparison.Failures) > 0) {
		// The rest of the folder may have what is lacking, such as a CRD.
		r.Since = nil
		comparison, view, err = r.compare(ctx)
	}
	if err != nil {
		return result.failed(err)
	}
	result.Inventory, result.Kept = r.Inventory.follow(view, r.Rivals)
	result.Notes = view.notes
	result.Inventory.settleCreates(comparison.Verdicts)
	isRivals := func(d *compare.Difference) bool { return r.Rivals.ownerOf(d.ID) != "" }
	comparison.Differences = slices.DeleteFunc(comparison.Differences, isRivals)

	plan, err := restore.NewPlan(ctx, comparison, restore.Options{AwaitOperators: true})
	if err != nil {
		return result.failed(err)
	}
	if view.isWhole {
		for _, skipped := range plan.Skipped {
			result.Notes = append(result.Notes, fmt.Sprintf("The %s is skipped because %s", skipped.ID, skipped.Reason))
		}
	}
	if hasWork(plan) {
		if !r.MayWrite {
			return Result{Inventory: r.Inventory, NeedsWrite: true}
		}
		if err := r.apply(ctx, plan, &result); err != nil {
			return result.failed(err)
		}
	}
	result.addFailures(plan.Steps, comparison.Failures)
	if result.Started && len(result.Failures) == 0 {
		verification, err := plan.Verify(ctx)
		if err != nil {
			return result.failed(err)
		}
		result.addFailures(nil, verification.Failures)
		for _, d := range slices.DeleteFunc(verification.Remaining, isRivals) {
			result.Failures = append(result.Failures, fmt.Errorf("%s: it was written, but still differs; "+
				"an admission webhook or a controller may have changed it", d.ID))
		}
	}
	// An object that could not be written may be the one that takes the place of a removed one.
	if len(result.Failures) == 0 {
		r.prune(ctx, comparison, &result)
	}
	return result
}

func (r Result) failed(err error) Result {
	r.Failures = append(r.Failures, err)
	return r
}

func (r *Result) addFailures(steps []*restore.Step, failures []live.Failure) {
	for _, failure := range failures {
		r.Failures = append(r.Failures, failure.Err)
	}
	for _, step := range steps {
		if step.Err != nil {
			r.Failures = append(r.Failures, fmt.Errorf("%s: %w", step.ID, step.Err))
		}
	}
}

func hasWork(plan *restore.Plan) bool {
	return slices.ContainsFunc(plan.Steps, func(step *restore.Step) bool { return step.Err == nil })
}

// apply takes a plan's steps, and records in the inventory what they wrote.
func (r Request) apply(ctx context.Context, plan *restore.Plan, result *Result) error {
	intended := result.Inventory.clone()
	for _, step := range plan.Steps {
		if step.Err == nil && step.Action == restore.Create {
			intended.edit(step.ID, func(e *entry) { e.Creating = true })
		}
	}
	if intended.isCreating() {
		if err := r.Save(ctx, intended); err != nil {
			return err
		}
	}
	result.Started = true
	plan.Apply(ctx, func() {})
	for _, step := range plan.Steps {
		if step.Err == nil {
			result.Written++
		}
		result.Inventory.edit(step.ID, func(e *entry) {
			if step.UID != "" {
				e.UID = step.UID
			}
			// A create whose answer was lost may have happened.
			isInDoubt := ctx.Err() != nil || IsUnreachable(step.Err)
			e.Creating = step.Action == restore.Create && step.UID == "" && isInDoubt
		})
	}
	return nil
}

// settleCreates takes the UID of each object whose create was interrupted, and which turns out to exist.
func (i Inventory) settleCreates(verdicts []compare.Difference) {
	for _, d := range verdicts {
		i.edit(d.ID, func(e *entry) {
			if e.Creating && d.Theirs != nil && d.Theirs.Live != nil {
				e.UID = types.UID(d.Theirs.Live.UID)
			}
			e.Creating = false
		})
	}
}
