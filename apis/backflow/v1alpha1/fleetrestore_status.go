package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
)

// ApprovePruneAnnotation on a FleetRestore approves the prunes whose codes it lists, with commas between them.
const ApprovePruneAnnotation = Group + "/approve-prune"

// MaxStandbys is how many clusters a FleetRestore's status lists.
const MaxStandbys = 100

// Conditions and reasons of a FleetRestore. It also has FolderUnusable, and some reasons of a FleetMirror.
const (
	PruneApprovedCondition = "PruneApproved"

	MirroredIntoSourceReason = "MirroredIntoSource"
	ObjectConflictReason     = "ObjectConflict"
	PruneNeedsApprovalReason = "PruneNeedsApproval"
	PruneRefusedReason       = "PruneRefused"
	RestoreFailedReason      = "RestoreFailed"
	RehearsalFailedReason    = "RehearsalFailed"
	RolloutStoppedReason     = "RolloutStopped"
	WaitingForDelayReason    = "WaitingForDelay"
	SourceUnavailableReason  = "SourceUnavailable"
	DecryptionFailedReason   = "DecryptionFailed"
)

// FleetRestoreStatus says how far each cluster is.
type FleetRestoreStatus struct {
	v1alpha3.Status `json:",inline"`

	// Clusters counts the clusters that match. One is ready if it has the commit that is due, or has passed its
	// rehearsal.
	// +optional
	Clusters ClusterCounts `json:"clusters"`

	// Standbys lists up to 100 of the clusters: first those that fail, then those that lag most, then by name.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	// +optional
	Standbys []StandbyStatus `json:"standbys,omitempty"`

	// LastHandledReconcileAt is the last value of the annotation `reconcile.fluxcd.io/requestedAt` for which every
	// cluster was tried.
	// +optional
	LastHandledReconcileAt string `json:"lastHandledReconcileAt,omitempty"`

	// RedatedCommits says when the hub first saw up to 32 commits whose dates are wrong, so that `spec.delay` holds
	// after a restart.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	// +optional
	RedatedCommits []RedatedCommit `json:"redatedCommits,omitempty"`

	// Sinks says what each sink was last sent (`sentHash`, `sentTime`), and why it fails (`error`, `retryTime`).
	// +listType=map
	// +listMapKey=name
	// +optional
	Sinks []SinkStatus `json:"sinks,omitempty"`
}

// StandbyStatus is how one cluster of a FleetRestore stands.
type StandbyStatus struct {
	// Cluster is the ClusterProvider's name.
	Cluster string `json:"cluster"`

	// Ready is true if the cluster has the commit that is due, or has passed its rehearsal.
	Ready bool `json:"ready"`

	// Reason is `Succeeded`, or else why the cluster is not ready.
	Reason string `json:"reason"`

	// Commit is the last commit whose objects were all written, or that was rehearsed. One that leaves the folder as
	// it is does not replace it.
	// +optional
	Commit string `json:"commit,omitempty"`

	// BehindSince is when a commit that the cluster still lacks became due. It is absent if there is none.
	// +optional
	BehindSince metav1.Time `json:"behindSince,omitzero"`

	// Lag is the time since then, rounded down, or `0s`. It does not include `spec.delay`.
	Lag metav1.Duration `json:"lag"`

	// Failure is the first thing that fails on the cluster, and names its object if it has one. It holds no value of a
	// sensitive object.
	// +optional
	Failure string `json:"failure,omitempty"`
}

// RedatedCommit is a commit that counts from when the hub first saw it.
type RedatedCommit struct {
	Branch string      `json:"branch"`
	Commit string      `json:"commit"`
	Time   metav1.Time `json:"time"`

	// Rewritten is true if the commit replaced the branch's history.
	// +optional
	Rewritten bool `json:"rewritten,omitempty"`
}
