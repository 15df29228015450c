package gittarget

import (
	"context"
	"errors"
	"reflect"

	"github.com/fluxcd/pkg/apis/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/shared/restrictions"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/engine"
	"github.com/backflow-hub/backflow/internal/restriction"
)

// confirmRestrictions returns a finding if the cache lacks a restriction or a label that the API server has. One that
// was applied together with a target may reach the cache after it, and the mirror must not start in between.
func (r *Reconciler) confirmRestrictions(ctx context.Context, target *api.GitTarget, admitted admission) error {
	latest, err := r.Restrictions.Since(ctx, target.Namespace, target, admitted.provider, admitted.cluster)
	if err != nil || sameRestrictions(admitted.restrictions, latest) {
		return err
	}
	r.Queue.AddAfter(client.ObjectKeyFromObject(target), retryInterval)
	return status.Pending(meta.ProgressingReason, "waiting for a change to the namespace's GitRestrictions")
}

func sameRestrictions(a, b restriction.Set) bool {
	return reflect.DeepEqual(a.Restrictions, b.Restrictions)
}

// reportSealedFiles stalls a target whose folder has sealed files without a required recipient. The mirror goes on,
// because only it can write those files again.
func reportSealedFiles(report *status.Report, set restriction.Set, mirror engine.Status) {
	// A snapshot that is on its way may be about to seal the files anew.
	settled := mirror.Watch.Listed() && mirror.Commit.Synced && mirror.Checkpointed
	if !settled || report.Has(api.EncryptionConfiguredCondition) {
		return
	}
	const remedy = "changes are still mirrored; set a new " + meta.ReconcileRequestAnnotation + " annotation on this " +
		"target to seal the mirrored objects anew, and run sops updatekeys on the other files or delete them"
	err := restrictions.AsFinding(set.CheckSealedFiles(mirror.Commit.LackingRecipients, remedy))
	if problem, refused := errors.AsType[status.Finding](err); refused {
		report.Set(api.EncryptionConfiguredCondition, problem)
	}
}
