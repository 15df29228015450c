package controllers

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fluxcd/pkg/apis/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/engine"
	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/commit"
	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/engine/watch"
)

func reportProviders(r *report, a admitted) {
	if a.provider != nil {
		r.set(api.GitProviderReadyCondition, findingOf(a.provider, meta.ReadyCondition))
	}
	if a.cluster != nil {
		r.set(api.ClusterProviderReadyCondition, findingOf(a.cluster, meta.ReadyCondition))
		r.set(api.SourceClusterReachableCondition, findingOf(a.cluster, api.ReachableCondition))
	}
}

func reportStopped(t *api.GitTarget, r *report, cause finding) {
	t.Status.Streams = &api.StreamsStatus{Summary: "0/0"}
	if t.Spec.Suspend || wasSuspended(t) {
		r.set(api.StreamsRunningCondition, lacks(meta.SuspendedReason, "the target starts again with a fresh snapshot"))
	} else {
		r.set(api.StreamsRunningCondition, lacks(cause.reason, "%s", cause.message))
	}
	if r.ready.effect == harmless {
		r.ready = cause
	}
}

func reportMirror(t *api.GitTarget, r *report, s engine.Status) {
	if errors.Is(s.Commit.Refusal, commit.ErrForeign) {
		foreign := refused(api.ClusterIdentityChangedReason, "%v; use another path or, to overwrite it with this cluster, "+
			"set a new %s annotation on this target", s.Commit.Refusal, meta.ReconcileRequestAnnotation)
		r.set(api.ValidatedCondition, foreign)
		reportStopped(t, r, foreign)
		return
	}
	if s.Commit.Unproven && t.Spec.Prune.Mode == api.PruneAlways {
		r.set(api.ValidatedCondition, unprovenFinding(t))
	}
	if !slices.Contains(r.types, api.EncryptionConfiguredCondition) {
		r.set(api.EncryptionConfiguredCondition, encryptionFinding(t, s.Watch))
	}
	streams, running := summarizeStreams(s.Watch, s.Watch.Types)
	t.Status.Streams = &streams.StreamsStatus
	r.set(api.StreamsRunningCondition, running)
	r.set(api.GitPathAcceptedCondition, pathFinding(s.Commit))
	r.set(api.RenderMatchesLiveCondition, renderFinding(s.Commit))
	r.set(api.PushedCondition, pushFinding(s.Commit))
	if !s.Checkpointed && s.CheckpointErr != nil {
		r.note(retrying(meta.ProgressingWithRetryReason, "cannot store the checkpoint in the hub's namespace: %v", s.CheckpointErr))
	} else if !s.Checkpointed {
		r.note(pending(meta.ProgressingReason, "the snapshot is on its way to the remote"))
	}
	copyCommitStatus(t, s.Commit)
}

// unprovenFinding says why prune mode Always keeps the documents that a snapshot lacks.
func unprovenFinding(t *api.GitTarget) finding {
	const kept = "the target may write its folder, but a snapshot removes nothing, because "
	if t.Status.ClusterID == "" || t.Status.ClusterID == watch.NoSystemNamespace {
		return holds(api.ValidatedReason, kept+"the cluster cannot be identified; "+
			"let the source's credential get the Namespace kube-system")
	}
	return holds(api.ValidatedReason, kept+"nothing shows that the folder is this cluster's; if it is, set a new %s "+
		"annotation on this target. The source's credential must be able to get the Namespace kube-system",
		meta.ReconcileRequestAnnotation)
}

func encryptionFinding(t *api.GitTarget, s watch.Status) finding {
	switch {
	case isEncrypted(t):
		return holds(meta.SucceededReason, "sensitive objects are encrypted with SOPS")
	case len(s.Withheld) > 0:
		return refused(api.EncryptionNotConfiguredReason, "a rule names %s, which is written only when encrypted; set spec.encryption.age.enabled, with a recipient", s.Withheld[0])
	case len(s.LeftOut) > 0:
		return holds(meta.SucceededReason, `"*" leaves out %s, since such objects are written only when encrypted; `+
			"to include them, set spec.encryption.age.enabled, with a recipient", strings.Join(namesOf(s.LeftOut), ", "))
	}
	return holds(meta.SucceededReason, "no rule selects a sensitive type, so no encryption is needed")
}

// namesOf names types as people do: Secrets, and routes.route.openshift.io.
func namesOf(types []catalog.Type) []string {
	var names []string
	for _, t := range types {
		name := schema.GroupResource{Group: t.Group, Resource: t.Resource}.String()
		if name == "secrets" {
			name = "Secrets"
		}
		names = append(names, name)
	}
	return names
}

// causes lists, in order, the skipped objects whose error fits.
func causes(s commit.Status, fits func(error) bool) (list []string) {
	for id, err := range s.Skipped {
		if fits(err) {
			list = append(list, fmt.Sprintf("%.500s", fmt.Sprint(id, ": ", err)))
		}
	}
	slices.Sort(list)
	return list
}

func pathFinding(s commit.Status) finding {
	hidden := causes(s, func(err error) bool { return errors.Is(err, folder.ErrHidden) })
	switch {
	case errors.Is(s.Refusal, folder.ErrBoundary):
		return refused(api.WriteBoundaryRefusedReason, "%v", s.Refusal)
	case s.Refusal != nil:
		return refused(api.UnsupportedContentReason, "%v", s.Refusal)
	case len(hidden) > 0:
		return refused(api.IgnoreShadowsManagedPathReason, "%s", hidden[0])
	case len(s.Problems) > 0:
		return holds(meta.SucceededReason, "%d unreadable document(s) are left alone: %s", len(s.Problems), strings.Join(sample(s.Problems), "; "))
	}
	return holds(meta.SucceededReason, "the folder can be written")
}

// renderFinding does not touch Ready: the rest of the folder is still followed.
func renderFinding(s commit.Status) finding {
	if differing := causes(s, func(err error) bool { return errors.As(err, &folder.Mismatch{}) }); len(differing) > 0 {
		return lacks(api.RenderDoesNotMatchLiveReason, "%d object(s) differ from Git. %s", len(differing), strings.Join(sample(differing), ". "))
	}
	if s.Refusal != nil || !s.Synced {
		return finding{metav1.ConditionUnknown, meta.ProgressingReason, "the folder has not been compared", harmless}
	}
	return holds(meta.SucceededReason, "what Git renders matches the live objects")
}

func pushFinding(s commit.Status) finding {
	_, lasting := errors.AsType[remote.Refusal](s.Err)
	switch {
	case s.Paused:
		return retrying(api.BranchIntakePausedReason, "the backlog is past --branch-buffer-max-size, so only each object's latest state is kept: %v",
			cmp.Or(s.Err, errors.New("the remote is slow")))
	case lasting:
		return refused(api.PushFailedReason, "%v", s.Err)
	case s.Err != nil:
		return retrying(api.PushFailedReason, "%v", s.Err)
	case !s.BehindSince.IsZero():
		return retrying(api.BehindReason, "the remote is more than a minute behind: a commit has waited since %s",
			s.BehindSince.UTC().Format(time.RFC3339))
	case !s.Synced:
		return pending(meta.ProgressingReason, "the snapshot is on its way to the remote")
	}
	if setAside := causes(s, func(err error) bool { return errors.Is(err, commit.ErrSetAside) }); len(setAside) > 0 {
		return holds(meta.SucceededReason, "the remote takes pushes, but refused %d object(s). %s", len(setAside), setAside[0])
	}
	return holds(meta.SucceededReason, "the remote holds the snapshot, and takes pushes")
}

// copyCommitStatus keeps what an earlier run wrote until this one knows better.
func copyCommitStatus(t *api.GitTarget, s commit.Status) {
	status := &t.Status
	if !s.PushedAt.IsZero() {
		status.LastPushTime = new(inSeconds(s.PushedAt))
	}
	if !s.PushedAt.IsZero() || status.LastCommit == "" && !s.Commit.IsZero() {
		status.LastCommit = s.Commit.String()
	}
	if s.Synced {
		if status.Layout = "Plain"; s.Kustomize {
			status.Layout = "Kustomize"
		}
	}
	if s.Compared.IsZero() {
		return
	}
	status.Unverified = int32(s.Unverified)
	status.Retention = &api.Retention{Mode: cmp.Or(t.Spec.Prune.Mode, api.PruneOnEvent), RetainedDocuments: int32(s.Retained), ObservedTime: inSeconds(s.Compared)}
	if status.Skipped = nil; len(s.Skipped) > 0 {
		status.Skipped = &api.Skipped{Count: int32(len(s.Skipped)), Sample: sample(causes(s, func(error) bool { return true }))}
	}
}
