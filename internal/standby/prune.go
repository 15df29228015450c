package standby

import (
	"context"
	"fmt"
	"time"

	"github.com/backflow-hub/backflow/engine/compare"
	"github.com/backflow-hub/backflow/engine/live"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/engine/restore"
)

// prune deletes the applied objects that have left the folder, if decidePrune allows it.
func (r Request) prune(ctx context.Context, comparison *live.Comparison, result *Result) {
	var verdict pruneVerdict
	decide := func() bool {
		verdict = decidePrune(result.Inventory, r.Prune, r.Snapshot.folder.Unsearched())
		result.LargePrune, result.PruneErr = verdict.ask, verdict.refusal
		return verdict.proceed
	}
	// A whole comparison also finds out which of them somebody has deleted meanwhile.
	keys := result.Inventory.keysIn(removed)
	if len(keys) == 0 || !decide() && r.Since != nil {
		return
	}
	plan, err := planDeletes(ctx, comparison, result.Inventory, keys)
	if err != nil {
		if r.Prune.Enabled {
			result.PruneErr = err
		}
		return
	}
	defer func() { result.Inventory = result.Inventory.settled() }()
	exists := map[manifest.ID]bool{}
	for _, step := range plan.Steps {
		exists[objects.Key(step.ID)] = true
	}
	for _, key := range keys {
		if !exists[key] {
			delete(result.Inventory.entries, key)
		}
	}
	if !decide() {
		return
	}
	if hasWork(plan) {
		if !r.MayWrite {
			result.NeedsWrite = true
			return
		}
		result.Started = true
		plan.Apply(ctx, func() {})
	}
	for _, step := range plan.Steps {
		switch {
		case step.Err == nil:
			delete(result.Inventory.entries, objects.Key(step.ID))
			result.Pruned++
		case result.PruneErr == nil:
			result.PruneErr = fmt.Errorf("the %s is not pruned: %w", step.ID, step.Err)
		}
	}
	result.Inventory = result.Inventory.countPrune(result.Pruned, verdict, time.Now())
}

// planDeletes returns a plan with a step for each object that still exists with the UID that was applied.
func planDeletes(
	ctx context.Context, comparison *live.Comparison, inventory Inventory, keys []manifest.ID,
) (*restore.Plan, error) {
	equal := *comparison
	equal.Result = compare.Result{}
	plan, err := restore.NewPlan(ctx, &equal, restore.Options{})
	if err != nil {
		return nil, err
	}
	var applied []restore.Applied
	for _, id := range keys {
		e := inventory.entries[id]
		id.Version = e.Version
		applied = append(applied, restore.Applied{ID: id, UID: e.UID})
	}
	return plan, plan.AddDeletes(ctx, applied)
}
