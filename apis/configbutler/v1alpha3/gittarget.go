package v1alpha3

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// GitTargetSpec ties one source cluster to one folder.
type GitTargetSpec struct {
	// ProviderRef names the GitProvider. It cannot be changed.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="providerRef is immutable; create another GitTarget"
	ProviderRef GitProviderReference `json:"providerRef"`

	// Branch is the branch to write. A missing one starts from the remote's default branch. It cannot be changed.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="branch is immutable; create another GitTarget"
	Branch string `json:"branch"`

	// Path is the folder, relative to the repository's root, which is `.`. It cannot be changed.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=4096
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="path is immutable; create another GitTarget"
	// +kubebuilder:validation:XValidation:rule="!self.startsWith('/')",message="path must be relative; drop the leading slash"
	// +kubebuilder:validation:XValidation:rule="!self.matches('(?i)(^|/)([.][.]|[.]git)(/|$)')",message="path must not contain .. or .git"
	Path string `json:"path"`

	// ClusterProviderRef names the source's ClusterProvider, `default` if omitted. It cannot be changed.
	// +kubebuilder:default={name: default}
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="clusterProviderRef is immutable; create another GitTarget"
	// +optional
	ClusterProviderRef ClusterProviderReference `json:"clusterProviderRef,omitzero"`

	MirrorOptions `json:",inline"`
}

// MirrorOptions are the fields of a GitTarget's spec that may change.
//
// +kubebuilder:validation:XValidation:rule="!has(self.applierManagers) || size(self.applierManagers) == 0 || has(self.appliedBy)",message="applierManagers needs appliedBy; set it to Flux or ArgoCD"
type MirrorOptions struct {
	// AllowedSourceNamespaces are all the source namespaces that WatchRules may mirror here, so it must admit a
	// rule's own too. Without it, a rule gets its namespace's grant, or else the namespace named like its own. It
	// never widens a grant.
	// +optional
	AllowedSourceNamespaces *NamespaceMatcher `json:"allowedSourceNamespaces,omitempty"`

	// Prune says when documents are removed.
	// +optional
	Prune Prune `json:"prune,omitzero"`

	// Placement says where new documents go.
	// +optional
	Placement Placement `json:"placement,omitzero"`

	// Encryption says how Secrets are encrypted. Without it, none is written.
	// +optional
	Encryption *Encryption `json:"encryption,omitempty"`

	// IgnoreFields are the fields that are left out of new files and left alone in existing ones. Each item needs
	// `paths` or `managers`.
	// +optional
	IgnoreFields []IgnoreFields `json:"ignoreFields,omitempty"`

	// AppliedBy names the tool that applies the folder to the cluster. Git is the truth then, and only the fields
	// that someone else changed are written.
	// +optional
	AppliedBy Applier `json:"appliedBy,omitempty"`

	// ApplierManagers are the applier's field managers besides `kustomize-controller`, `helm-controller` and
	// `argocd-controller`. It needs `appliedBy`.
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=128
	// +listType=set
	// +optional
	ApplierManagers []string `json:"applierManagers,omitempty"`

	// PullRequest turns changes into pull requests against `branch`, and nothing is pushed to that. `{}` is enough.
	// +optional
	PullRequest *PullRequestOptions `json:"pullRequest,omitempty"`

	// Suspend stops the mirror. Resuming takes a fresh snapshot.
	// +optional
	Suspend bool `json:"suspend,omitempty"`
}

// WritesWholeObjects reports whether the branch gets each object as the cluster has it. Otherwise it gets only hand
// edits, or nothing but pull requests.
func (in *MirrorOptions) WritesWholeObjects() bool {
	return in.AppliedBy == "" && in.PullRequest == nil
}

// PruneMode says which absences remove a document.
// +kubebuilder:validation:Enum=Never;OnEvent;Always
type PruneMode string

// The prune modes.
const (
	PruneNever   PruneMode = "Never"
	PruneOnEvent PruneMode = "OnEvent"
	PruneAlways  PruneMode = "Always"
)

// Prune says when documents are removed.
type Prune struct {
	// Mode says when the document of a deleted object is removed: never, when the hub saw the delete, or also when a
	// snapshot lacks the object.
	// +kubebuilder:default=OnEvent
	// +optional
	Mode PruneMode `json:"mode,omitempty"`
}

// Placement holds path templates for new documents.
type Placement struct {
	// ByType holds path templates for new documents, under keys such as `v1/configmaps` and `apps/v1/deployments`.
	// +optional
	ByType map[string]string `json:"byType,omitempty"`

	// Default is the path template for all other types.
	// +optional
	Default string `json:"default,omitempty"`
}

// IgnoreFields picks fields of one kind.
//
// +kubebuilder:validation:XValidation:rule="has(self.paths) || has(self.managers)",message="set paths, managers or both"
type IgnoreFields struct {
	// Group is the API group: empty for core, `*` for any.
	// +optional
	Group string `json:"group,omitempty"`

	// Kind is the kind: empty or `*` for any. With no group and no kind, the item covers every object.
	// +optional
	Kind string `json:"kind,omitempty"`

	// Paths are JSON pointers, in which `*` is any list item and `~1` is a slash in a key.
	// +kubebuilder:validation:items:Pattern=`^/.+`
	// +optional
	Paths []string `json:"paths,omitempty"`

	// Managers are field managers. Every field that one of them owns is ignored.
	// +kubebuilder:validation:items:MinLength=1
	// +optional
	Managers []string `json:"managers,omitempty"`
}

// GitTargetStatus says how far the folder is up to date with the cluster.
type GitTargetStatus struct {
	Status `json:",inline"`

	// LastHandledReconcileAt is the last value of the annotation `reconcile.fluxcd.io/requestedAt` that the hub
	// acted on.
	// +optional
	LastHandledReconcileAt string `json:"lastHandledReconcileAt,omitempty"`

	// ClusterID is the UID of the source's `kube-system` Namespace, which identifies the cluster.
	// +optional
	ClusterID string `json:"clusterID,omitempty"`

	// ClusterServer is a hash of the address at which that cluster was last seen.
	// +optional
	ClusterServer string `json:"clusterServer,omitempty"`

	// SensitiveResources are the types that the hub writes encrypted or not at all. The commands read it with
	// `--target`.
	// +listType=atomic
	// +optional
	SensitiveResources []string `json:"sensitiveResources,omitempty"`

	// LastPushTime is when a commit of this target last reached the remote, on any branch.
	// +optional
	LastPushTime *metav1.Time `json:"lastPushTime,omitempty"`

	// LastCommit is the target's last commit or, if it needed none, the commit that it matched. With
	// `pullRequest`, it is the head of `branch` when the target last started.
	// +optional
	LastCommit string `json:"lastCommit,omitempty"`

	// Layout says whether the folder has a kustomization file.
	// +kubebuilder:validation:Enum=Plain;Kustomize
	// +optional
	Layout string `json:"layout,omitempty"`

	// Streams counts the selected types by state: `total`, `ready`, `replaying` (being listed) and `blocked`, with a
	// `summary` such as `3/4`.
	// +optional
	Streams *StreamsStatus `json:"streams,omitempty"`

	// Objects counts the objects that the rules select. It is set only under a GitRestriction's `maxObjects`.
	// +optional
	Objects int32 `json:"objects,omitempty"`

	// Retention counts, in `retainedDocuments`, the documents that were kept although their object is gone. It is
	// absent before the first snapshot, and with `appliedBy` or `pullRequest`.
	// +optional
	Retention *Retention `json:"retention,omitempty"`

	// Skipped has the `count` of objects that could not be written, and a `sample` of five with their causes.
	// +optional
	Skipped *Skipped `json:"skipped,omitempty"`

	// Unverified counts the documents that cannot be compared, because others encrypted them or wrote them in
	// another API version.
	// +optional
	Unverified int32 `json:"unverified,omitempty"`

	// PullRequests are the open requests, oldest first, and then a few that have ended. Each has `number`, `url`,
	// `author`, `state` and `branch`, and may have `noLongerLive` and a `problem`.
	// +kubebuilder:validation:MaxItems=30
	// +listType=atomic
	// +optional
	PullRequests []PullRequest `json:"pullRequests,omitempty"`

	// HeldBackPullRequests counts the requests that wait, because the target has 20 open ones.
	// +optional
	HeldBackPullRequests int32 `json:"heldBackPullRequests,omitempty"`

	// Unrecorded has the `count` of hand edits that were not written, and a `sample` of the newest 20. Each has
	// `object`, `field`, `reason`, `message`, `user` and `time`.
	// +optional
	Unrecorded *Unrecorded `json:"unrecorded,omitempty"`

	// HelmRendered has the `count` of objects that have no file because a Helm chart renders them, and a `sample` of
	// five. It needs `appliedBy`.
	// +optional
	HelmRendered *HelmRendered `json:"helmRendered,omitempty"`
}

// Retention counts the documents kept although their object is gone.
type Retention struct {
	// Mode is the prune mode under which they were kept.
	Mode PruneMode `json:"mode"`
	// RetainedDocuments is their number.
	RetainedDocuments int32 `json:"retainedDocuments"`
	// ObservedTime is when they were counted.
	ObservedTime metav1.Time `json:"observedTime"`
}

// Skipped counts the objects that could not be written.
type Skipped struct {
	// Count is their number.
	Count int32 `json:"count"`

	// Sample names a few, each with its cause.
	// +kubebuilder:validation:MaxItems=5
	// +optional
	Sample []string `json:"sample,omitempty"`
}

// GitTarget mirrors one cluster into one folder of a branch.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Namespaced
// +kubebuilder:printcolumn:name="Cluster",type=string,JSONPath=`.spec.clusterProviderRef.name`
// +kubebuilder:printcolumn:name="Branch",type=string,JSONPath=`.spec.branch`
// +kubebuilder:printcolumn:name="Path",type=string,JSONPath=`.spec.path`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Streams",type=string,JSONPath=`.status.streams.summary`
// +kubebuilder:printcolumn:name="Pushed",type=date,JSONPath=`.status.lastPushTime`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type GitTarget struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec GitTargetSpec `json:"spec"`
	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status GitTargetStatus `json:"status,omitzero"`
}

// GitTargetList is a list of GitTargets.
//
// +kubebuilder:object:root=true
type GitTargetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []GitTarget `json:"items"`
}

// GetConditions returns the status conditions.
func (in *GitTarget) GetConditions() []metav1.Condition { return in.Status.Conditions }

// SetConditions stores conditions that describe the current generation.
func (in *GitTarget) SetConditions(c []metav1.Condition) {
	in.Status.Conditions, in.Status.ObservedGeneration = c, in.Generation
}
