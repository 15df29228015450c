package gitprovider

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/fluxcd/pkg/apis/meta"
	"k8s.io/apimachinery/pkg/types"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/controllers/internal/shared/syncmap"
	"github.com/backflow-hub/backflow/engine/commit"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/internal/cause"
)

const (
	checkInterval = 5 * time.Minute
	// A failed check is soon repeated. That does not flood the host: while the host refuses the credentials or has
	// asked for a pause, Remote.Check returns its last error and sends no request.
	firstRetry = time.Second
	maxRetry   = 4 * time.Second
)

// Repositories holds the current Repository of each GitProvider.
type Repositories = syncmap.Map[types.NamespacedName, *Repository]

// Repository is one revision of a GitProvider and of the objects that it refers to.
type Repository struct {
	// UID is the GitProvider's.
	UID types.UID
	// Settings do not change once the Repository is in Repositories.
	Settings *commit.Settings

	revision string
	// secretVersions is the part of revision that stands for the Secrets and ConfigMaps.
	secretVersions string
	// problem is why the Repository cannot be used. It is nil if it can.
	problem *status.Finding
	// recheck has a value when the last check may no longer hold.
	recheck <-chan struct{}
	// cancelChecks is nil if the repository is not checked.
	cancelChecks func()
	// lastCheck is nil until the first check has ended.
	lastCheck atomic.Pointer[status.Finding]
}

// Restricted returns a finding if a GitRestriction refuses the provider or what its Secret says. The Repository may
// be nil.
func (r *Repository) Restricted() error {
	if r == nil || r.problem == nil || r.problem.Reason != fleetapi.RestrictedReason {
		return nil
	}
	return *r.problem
}

// markUnusable makes the engine queue changes for the repository, but not try to reach it.
func (r *Repository) markUnusable(problem status.Finding) {
	r.Settings.Remote = nil
	r.Settings.Unusable = remote.Refusal(problem.Message)
	r.Settings.Forge, r.Settings.NoForge = nil, r.Settings.Unusable
	r.problem = &problem
	r.lastCheck.Store(&problem)
}

// startChecks checks the repository in the background, so that a slow host occupies no worker.
// It calls changed when lastCheck changes.
func (r *Repository) startChecks(ctx context.Context, changed func()) {
	ctx, r.cancelChecks = context.WithCancel(ctx)
	go r.runChecks(ctx, changed)
}

// stopChecks ends the background checks, if there are any. The Repository may be nil.
func (r *Repository) stopChecks() {
	if r != nil && r.cancelChecks != nil {
		r.cancelChecks()
	}
}

func (r *Repository) runChecks(ctx context.Context, changed func()) {
	var previous error
	retry := firstRetry
	for {
		err := r.Settings.Remote.Check(ctx)
		if ctx.Err() != nil {
			return
		}
		if r.lastCheck.Load() == nil || !isSameResult(previous, err) {
			r.lastCheck.Store(new(checkFinding(err)))
			changed()
		}
		previous = err

		pause, recheck := checkInterval, r.recheck
		if err != nil {
			pause, recheck = retry, nil
			retry = min(2*retry, maxRetry)
		}
		select {
		case <-ctx.Done():
			return
		case <-recheck:
		case <-time.After(pause):
		}
	}
}

// checkFinding returns what the result of a check means for Ready.
func checkFinding(err error) status.Finding {
	_, refused := errors.AsType[remote.Refusal](err)
	restricted, isRestricted := RestrictedBy(err)
	switch {
	case isRestricted:
		return restricted
	case refused:
		return status.Stalled(api.ConnectionFailedReason, "%v", err)
	case err != nil:
		return status.Retrying(api.ConnectionFailedReason, "%v", err)
	}
	return status.True(meta.SucceededReason, "")
}

// isSameResult reports whether the status that describes one check also describes another.
func isSameResult(a, b error) bool {
	return cause.Same(a, b) &&
		checkFinding(a).Severity == checkFinding(b).Severity &&
		remote.RetryAt(a).Equal(remote.RetryAt(b))
}
