package policycheck

import (
	"context"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/backflow-hub/backflow/controllers/internal/shared/job"
)

// changedReports collects the targets whose Reports have changed, for the next reconcile of their PolicyCheck. It is
// safe for concurrent use.
type changedReports struct {
	mu      sync.Mutex
	targets map[types.NamespacedName]sets.Set[string]
}

func (c *changedReports) add(check types.NamespacedName, target string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.targets == nil {
		c.targets = map[types.NamespacedName]sets.Set[string]{}
	}
	if c.targets[check] == nil {
		c.targets[check] = sets.New[string]()
	}
	c.targets[check].Insert(target)
}

func (c *changedReports) take(check types.NamespacedName) sets.Set[string] {
	c.mu.Lock()
	defer c.mu.Unlock()
	taken := c.targets[check]
	delete(c.targets, check)
	return taken
}

// reportChanged is called by the store of Reports. The name is zero if the CRD has come or gone.
func (r *Reconciler) reportChanged(ctx context.Context, check types.NamespacedName, target string) {
	switch {
	case !r.Coordinator.Leads():
	case check == types.NamespacedName{}:
		r.Queue.AddAll(ctx)
	default:
		r.changedReports.add(check, target)
		r.Queue.AddAfter(check, joinDelay)
	}
}

// tendReports has the Reports that have changed put right, and those of other targets deleted. It returns the error
// of the store.
func (r *Reconciler) tendReports(key types.NamespacedName, state *checkState) error {
	changed, storeErr := r.changedReports.take(key), r.Reports.Err()
	hasCome := storeErr == nil && !state.hadReports
	state.hadReports = storeErr == nil
	for name, current := range state.targets {
		if current.worker != nil && (hasCome || changed.Has(name)) {
			current.worker.checkReport()
		}
	}

	if finished := state.pruning.Result(); finished != nil {
		state.pruning, state.pruneErr = nil, *finished
	}
	if state.pruning == nil && storeErr == nil {
		keep := slices.Collect(maps.Keys(state.targets))
		// The next reconcile that comes in any case collects the result.
		state.pruning = job.Start(state.ctx, func() {}, func(ctx context.Context) error {
			return r.Reports.Prune(ctx, key, keep)
		})
	}
	return storeErr
}

// deleteReports does not wait for the garbage collector, so that the page stops showing a deleted PolicyCheck at once.
func (r *Reconciler) deleteReports(ctx context.Context, key types.NamespacedName) {
	if err := r.Reports.Prune(ctx, key, nil); err != nil && ctx.Err() == nil {
		log.FromContext(ctx).Error(err, "cannot delete the Reports of a PolicyCheck, so the garbage collector will")
	}
}
