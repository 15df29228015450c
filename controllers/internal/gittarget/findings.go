package gittarget

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fluxcd/pkg/apis/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/gittarget/encryption"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/commit"
	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/engine/watch"
)

// foreignFolderFinding is the Validated condition of a target whose folder mirrors another cluster.
func foreignFolderFinding(refusal error) status.Finding {
	return status.Stalled(api.ClusterIdentityChangedReason,
		"%v; use another path or, to overwrite it with this cluster, set a new %s annotation on this target",
		refusal, meta.ReconcileRequestAnnotation)
}

// noSweepFinding is the Validated condition of a target that does not sweep, although its prune mode is Always.
func noSweepFinding(clusterID string) status.Finding {
	const prefix = "the target may write its folder, but a snapshot removes nothing, because "
	if clusterID == "" || clusterID == watch.NoSystemNamespace {
		return status.True(api.ValidatedReason, prefix+"the cluster cannot be identified; "+
			"let the source's credential get the Namespace kube-system")
	}
	return status.True(api.ValidatedReason, prefix+"nothing shows that the folder is this cluster's; "+
		"if it is, set a new %s annotation on this target. "+
		"The source's credential must be able to get the Namespace kube-system", meta.ReconcileRequestAnnotation)
}

// encryptionFinding is the EncryptionConfigured condition of a target whose spec.encryption has no problem.
func encryptionFinding(target *api.GitTarget, subscription watch.Status) status.Finding {
	const remedy = "set spec.encryption.age.enabled, with a recipient"
	const valuesLeftOut = "Helm releases cannot be restored, because their values and records are left out"
	switch {
	case encryption.Enabled(target):
		return status.True(meta.SucceededReason, "sensitive objects are encrypted with SOPS")
	case len(subscription.Withheld) > 0:
		return status.Stalled(api.EncryptionNotConfiguredReason,
			"a rule names %s, which is written only when encrypted; %s", subscription.Withheld[0], remedy)
	case subscription.ValuesLeftOut && len(subscription.LeftOut) > 0:
		return status.True(api.ValuesLeftOutReason, `%s, and "*" leaves out %s; to include them, %s`,
			valuesLeftOut, describeTypes(subscription.LeftOut), remedy)
	case subscription.ValuesLeftOut:
		return status.True(api.ValuesLeftOutReason, "%s; to include them, %s", valuesLeftOut, remedy)
	case len(subscription.LeftOut) > 0:
		return status.True(meta.SucceededReason,
			`"*" leaves out %s, since such objects are written only when encrypted; to include them, %s`,
			describeTypes(subscription.LeftOut), remedy)
	}
	return status.True(meta.SucceededReason, "no rule selects a sensitive type, so no encryption is needed")
}

// pathFinding is the GitPathAccepted condition.
func pathFinding(writer commit.Status) status.Finding {
	hidden := describeSkipped(writer, func(err error) bool { return errors.Is(err, folder.ErrHidden) })
	switch {
	case errors.Is(writer.Refusal, folder.ErrBoundary):
		return status.Stalled(api.WriteBoundaryRefusedReason, "%v", writer.Refusal)
	case writer.Refusal != nil:
		return status.Stalled(api.UnsupportedContentReason, "%v", writer.Refusal)
	case len(hidden) > 0:
		return status.Stalled(api.IgnoreShadowsManagedPathReason, "%s", hidden[0])
	case len(writer.Problems) > 0:
		return status.True(meta.SucceededReason, "%d unreadable document(s) are left alone: %s",
			len(writer.Problems), strings.Join(status.Sample(writer.Problems), "; "))
	}
	return status.True(meta.SucceededReason, "the folder can be written")
}

// renderFinding is the RenderMatchesLive condition. It never affects Ready, since the other objects are mirrored.
func renderFinding(writer commit.Status) status.Finding {
	differing := describeSkipped(writer, func(err error) bool { return errors.As(err, &folder.Mismatch{}) })
	switch {
	case len(differing) > 0:
		return status.False(api.RenderDoesNotMatchLiveReason, "%d object(s) differ from Git. %s",
			len(differing), strings.Join(status.Sample(differing), ". "))
	case writer.Refusal != nil || !writer.Synced:
		return status.Unknown(meta.ProgressingReason, "the folder has not been compared")
	}
	return status.True(meta.SucceededReason, "what Git renders matches the live objects")
}

// pushFinding is the Pushed condition.
func pushFinding(writer commit.Status) status.Finding {
	_, refused := errors.AsType[remote.Refusal](writer.Err)
	switch {
	case writer.Paused:
		return status.Retrying(api.BranchIntakePausedReason,
			"the backlog is past --branch-buffer-max-size, so only each object's latest state is kept: %v",
			cmp.Or(writer.Err, errors.New("the remote is slow")))
	case refused:
		return status.Stalled(api.PushFailedReason, "%v", writer.Err)
	case writer.Err != nil:
		return status.Retrying(api.PushFailedReason, "%v", writer.Err)
	case !writer.BehindSince.IsZero():
		return status.Retrying(api.BehindReason,
			"the remote is more than a minute behind: a commit has waited since %s",
			writer.BehindSince.UTC().Format(time.RFC3339))
	case !writer.Synced:
		return snapshotPending()
	}
	setAside := describeSkipped(writer, func(err error) bool { return errors.Is(err, commit.ErrSetAside) })
	if len(setAside) > 0 {
		return status.True(meta.SucceededReason,
			"the remote takes pushes, but refused %d object(s). %s", len(setAside), setAside[0])
	}
	return status.True(meta.SucceededReason, "the remote holds the snapshot, and takes pushes")
}

// checkpointFinding keeps a target from being Ready until its checkpoint is stored, because a restart would repeat
// its snapshot. The error is that of the last attempt to store it, or nil.
func checkpointFinding(err error) status.Finding {
	if err != nil {
		return status.Retrying(meta.ProgressingWithRetryReason,
			"cannot store the checkpoint in the hub's namespace: %v", err)
	}
	return snapshotPending()
}

func snapshotPending() status.Finding {
	return status.Pending(meta.ProgressingReason, "the snapshot is on its way to the remote")
}

// describeSkipped returns a sorted line for each skipped object whose error matches.
func describeSkipped(writer commit.Status, matches func(error) bool) []string {
	var lines []string
	for id, err := range writer.Skipped {
		if matches(err) {
			lines = append(lines, fmt.Sprintf("%.500s", fmt.Sprint(id, ": ", err)))
		}
	}
	slices.Sort(lines)
	return lines
}

// describeTypes names types as people do, for example "Secrets, routes.route.openshift.io".
func describeTypes(types []catalog.Type) string {
	names := make([]string, len(types))
	for i, resource := range types {
		names[i] = schema.GroupResource{Group: resource.Group, Resource: resource.Resource}.String()
		if names[i] == "secrets" {
			names[i] = "Secrets"
		}
	}
	return strings.Join(names, ", ")
}
