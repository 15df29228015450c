package controllers

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/fluxcd/pkg/apis/meta"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/engine/commit"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/internal/cause"
)

const (
	recheckInterval = 5 * time.Minute
	// A failed check is repeated this often. While the host refuses the credentials or has asked for a pause, the
	// remote gives the last answer again and sends nothing.
	longestRetry = 4 * time.Second
)

// repository is one revision of a GitProvider and all that it refers to.
type repository struct {
	uid      types.UID
	revision string
	settings *commit.Settings
	stop     func()
	// verdict is nil until the repository has been tried.
	verdict atomic.Pointer[finding]
}

func (h *hub) setUpGitProviders(mgr ctrl.Manager) error {
	return newController(mgr, &api.GitProvider{}, &h.queue.repositories, workers).
		Watches(metadataOf("Secret"), h.enqueueUsers(&api.GitProviderList{}, bySecret)).
		Watches(metadataOf("ConfigMap"), h.enqueueUsers(&api.GitProviderList{}, byConfigMap)).
		Complete(quietOnStop(h.reconcileGitProvider))
}

func (h *hub) reconcileGitProvider(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	p, repo := &api.GitProvider{}, h.repositories.get(req.NamespacedName)
	if err := h.Get(ctx, req.NamespacedName, p); err != nil {
		if apierrors.IsNotFound(err) && repo != nil {
			repo.stop()
			h.repositories.delete(req.NamespacedName)
		}
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	r := newReport(p, "the repository accepts the credentials")
	in := &providerInputs{hub: h, provider: p}
	settings, err := in.settings(ctx)
	problem, invalid := errors.AsType[finding](err)
	if err != nil && !invalid {
		return ctrl.Result{}, err
	}

	revision := fmt.Sprint(p.UID, p.Generation, in.versions, problem.message, p.Annotations[meta.ReconcileRequestAnnotation])
	if repo == nil || repo.revision != revision {
		if repo != nil {
			repo.stop()
		}
		checking, stop := context.WithCancel(ctx)
		repo = &repository{uid: p.UID, revision: revision, settings: &settings, stop: stop}
		if invalid {
			settings.Remote, settings.Unusable = nil, remote.Refusal(problem.message)
			repo.verdict.Store(&problem)
		} else {
			go repo.check(checking, func() { h.queue.repositories.wake(req.NamespacedName) })
		}
		h.repositories.set(req.NamespacedName, repo)
		h.wakeTargets(ctx, byProvider, req.String())
	}

	// Every replica needs the settings, and one speaks of them.
	if !h.replicas.Leads() {
		return ctrl.Result{}, nil
	}
	p.Status.SigningPublicKey = authorizedKey(settings.Signer)
	if verdict := repo.verdict.Load(); verdict != nil {
		r.note(*verdict)
	} else if isTrue(p, meta.ReadyCondition) {
		// A restart or a new credential is no news until the check says so.
		return ctrl.Result{}, nil
	} else {
		r.note(pending(meta.ProgressingReason, "connecting to the repository"))
	}
	return ctrl.Result{}, h.publish(ctx, r)
}

// check tries the repository until ctx ends, away from the reconciler's workers.
func (repo *repository) check(ctx context.Context, changed func()) {
	var last error
	for retry := 500 * time.Millisecond; ; {
		err := repo.settings.Remote.Check(ctx)
		verdict, pause := holds(meta.SucceededReason, ""), recheckInterval
		if _, lasting := errors.AsType[remote.Refusal](err); lasting {
			verdict = refused(api.ConnectionFailedReason, "%v", err)
		} else if err != nil {
			verdict = retrying(api.ConnectionFailedReason, "%v", err)
		}
		if err != nil {
			retry = min(2*retry, longestRetry)
			pause = retry
		}
		old := repo.verdict.Load()
		news := old == nil || old.effect != verdict.effect || !cause.Same(err, last) ||
			!remote.RetryAt(err).Equal(remote.RetryAt(last))
		if last = err; news && ctx.Err() == nil {
			repo.verdict.Store(&verdict)
			changed()
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}
