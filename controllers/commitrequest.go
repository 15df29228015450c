package controllers

import (
	"context"
	"time"

	"github.com/fluxcd/pkg/apis/meta"
	"github.com/fluxcd/pkg/runtime/conditions"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/engine"
	"github.com/backflow-hub/backflow/engine/commit"
)

type requestReconciler struct {
	*hub
	// running needs no lock, since there is one worker.
	running map[types.NamespacedName]runningRequest
}

// runningRequest is kept until the cache shows the outcome, so that none runs twice.
type runningRequest struct {
	uid    types.UID
	mirror *engine.Mirror
}

func (h *hub) setUpCommitRequests(mgr ctrl.Manager) error {
	r := &requestReconciler{h, map[types.NamespacedName]runningRequest{}}
	return newController(mgr, &api.CommitRequest{}, &h.queue.requests, 1).Complete(quietOnStop(r.Reconcile))
}

func isSettled(cr *api.CommitRequest) bool {
	return conditions.IsTrue(cr, meta.ReadyCondition) || conditions.IsStalled(cr)
}

func (h *requestReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	key, cr := req.NamespacedName, &api.CommitRequest{}
	err := h.Get(ctx, key, cr)
	if client.IgnoreNotFound(err) != nil {
		return ctrl.Result{}, err
	}
	over := err != nil || cr.DeletionTimestamp != nil || isSettled(cr) || !h.serves(ctx, targetOf(cr))
	if run, ok := h.running[key]; ok && (over || run.uid != cr.UID) {
		run.mirror.Withdraw(string(run.uid))
		delete(h.running, key)
	}
	if over {
		return ctrl.Result{}, nil
	}

	target := &api.GitTarget{}
	if err = h.Get(ctx, targetOf(cr), target); client.IgnoreNotFound(err) != nil {
		return ctrl.Result{}, err
	}
	r := newReport(cr, "")
	username := h.submitterOf(ctx, cr, r)
	mirror, view := h.running[key].mirror, h.views.get(targetOf(cr))
	if mirror == nil {
		mirror = h.engine.Mirror(targetOf(cr))
	}
	switch {
	case mirror != nil:
		h.running[key] = runningRequest{cr.UID, mirror}
		reportOutcome(cr, r, target.Spec.Branch, mirror.Save(string(cr.UID), commit.Request{
			Username: username,
			Message:  cr.Spec.Message,
			Delay:    time.Duration(cr.Spec.CloseDelaySeconds) * time.Second,
			Notify:   func() { h.queue.requests.wake(key) },
		}))
	case apierrors.IsNotFound(err):
		r.set(api.PushedCondition, refused(api.FinalizeFailedReason, "the GitTarget %s does not exist", targetOf(cr)))
	case view.stopped():
		r.set(api.PushedCondition, refused(api.FinalizeFailedReason, "the GitTarget is not running: %s", view.ready.message))
	default:
		r.set(api.PushedCondition, pending(api.WaitingForCloseDelayReason, "waiting for the GitTarget to start"))
	}
	return ctrl.Result{}, h.publish(ctx, r)
}

// submitterOf returns whose window a request may close.
func (h *hub) submitterOf(ctx context.Context, cr *api.CommitRequest, r *report) (username string) {
	attributed := lacks(api.AuthorCaptureDisabledReason, "the admission webhook is off, so the submitter is not known")
	if h.submitters != nil {
		attributed = lacks(api.CommitterFallbackReason, "the admission webhook has no record of the submitter")
		if username = h.submitters.of(ctx, cr.UID); username != "" {
			attributed = holds(api.AttributedFromAdmissionReason, "submitted by %s", username)
		}
	}
	r.set(api.AuthorAttributedCondition, attributed)
	if h.authors == nil {
		// Without attribution, no window has a name on it.
		return ""
	}
	return username
}

func reportOutcome(cr *api.CommitRequest, r *report, branch string, o commit.Outcome) {
	var pushed finding
	switch o.State {
	case commit.Waiting:
		pushed = pending(api.WaitingForCloseDelayReason, "waiting for the window to close and reach the remote")
	case commit.Committed:
		pushed = holds(api.CommittedReason, "the changes are on the remote")
		cr.Status.SHA, cr.Status.Branch = o.Commit.String(), branch
	case commit.NoWindow:
		pushed = lacks(api.NoWindowInGraceReason, "no change was waiting to be committed")
	case commit.OthersWindow:
		pushed = lacks(api.WindowMismatchReason, "the changes that are waiting are someone else's")
	case commit.AlreadyPresent:
		pushed = lacks(api.AlreadyPresentReason, "Git already held the changes")
	case commit.Failed:
		pushed = refused(api.FinalizeFailedReason, "%v", o.Err)
	}
	r.ready = holds(pushed.reason, "%s", pushed.message)
	r.set(api.PushedCondition, pushed)
}
