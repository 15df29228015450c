package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
)

// Conditions and reasons of a DriftCheck.
const (
	InSyncCondition     = "InSync"
	SinksReadyCondition = "SinksReady"

	NoDriftReason          = "NoDrift"
	DriftedReason          = "Drifted"
	UnverifiedReason       = "Unverified"
	TargetNotRunningReason = "TargetNotRunning"
	FolderUnusableReason   = "FolderUnusable"
	CheckFailedReason      = "CheckFailed"
	SinkFailedReason       = "SinkFailed"
)

// DriftCheckSpec says what to compare, and whom to tell.
type DriftCheckSpec struct {
	// TargetRef names a running GitTarget in the same namespace.
	TargetRef v1alpha3.GitTargetReference `json:"targetRef"`

	// Interval is the time from the end of one check to the start of the next, at least `10s`.
	// +kubebuilder:default="10m"
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]{1,5}[smh])+$') && duration(self) >= duration('10s')",message="interval must be a duration of at least 10s, such as 10m"
	// +optional
	Interval metav1.Duration `json:"interval,omitzero"`

	// Baseline is an approved folder in the target's repository. Without one, the cluster is compared with the
	// target's own folder.
	// +optional
	Baseline *Baseline `json:"baseline,omitempty"`

	// Sinks are up to eight receivers, which are told when the result changes.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=8
	// +optional
	Sinks []Sink `json:"sinks,omitempty"`
}

// Baseline is a folder in the target's repository.
type Baseline struct {
	// Branch is a branch that the GitProvider allows.
	// +kubebuilder:validation:MinLength=1
	Branch string `json:"branch"`

	// Path is the folder, relative to the repository's root, which is `.`.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=4096
	// +kubebuilder:validation:XValidation:rule="!self.startsWith('/')",message="path must be relative; drop the leading slash"
	// +kubebuilder:validation:XValidation:rule="!self.matches('(?i)(^|/)([.][.]|[.]git)(/|$)')",message="path must not contain .. or .git"
	Path string `json:"path"`
}

// Sink is a receiver of messages.
type Sink struct {
	// Name identifies the sink in the status.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`

	// Type says what kind of receiver it is.
	// +kubebuilder:validation:Enum=slack;teams;alertmanager;webhook
	Type string `json:"type"`

	// SecretRef names a Secret with the sink's `address`.
	SecretRef v1alpha3.SecretReference `json:"secretRef"`
}

// DriftCheckStatus says what the last check found, and who knows of it.
type DriftCheckStatus struct {
	v1alpha3.Status `json:",inline"`

	// LastHandledReconcileAt is the last value of the annotation `reconcile.fluxcd.io/requestedAt` for which a check
	// has ended.
	// +optional
	LastHandledReconcileAt string `json:"lastHandledReconcileAt,omitempty"`

	// Result is what the last check found: a count for each state, a `sample` of up to ten objects, the `commit`
	// that was compared, and a `hash` that changes when the differences do. It is absent unless that check finished.
	// +optional
	Result *DriftResult `json:"result,omitempty"`

	// Sinks says what each sink was last sent (`sentHash`, `sentTime`), and why it fails (`error`, `retryTime`).
	// +listType=map
	// +listMapKey=name
	// +optional
	Sinks []SinkStatus `json:"sinks,omitempty"`
}

// DriftResult is the outcome of one comparison.
type DriftResult struct {
	// Changed counts the objects that differ from their documents.
	Changed int32 `json:"changed"`
	// Missing counts the objects that only Git has.
	Missing int32 `json:"missing"`
	// Extra counts the objects that only the cluster has.
	Extra int32 `json:"extra"`
	// Unverified counts the objects whose document cannot be compared.
	Unverified int32 `json:"unverified"`

	// Sample names up to ten of those objects, each with up to five field paths and no values.
	// +kubebuilder:validation:MaxItems=10
	// +optional
	Sample []Difference `json:"sample,omitempty"`

	// Hash changes when the set of differences does, and is empty if there are none.
	// +optional
	Hash string `json:"hash,omitempty"`

	// Commit is the commit that was compared.
	Commit string `json:"commit"`
	// Time is when the check finished.
	Time metav1.Time `json:"time"`
}

// Difference is one object on which the cluster and Git are not known to agree.
type Difference struct {
	// +kubebuilder:validation:Enum=Changed;Missing;Extra;Unverified
	State string `json:"state"`
	// +optional
	Group string `json:"group,omitempty"`
	Kind  string `json:"kind"`
	// +optional
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`

	// Fields are the paths of the first fields that differ. They hold no values.
	// +kubebuilder:validation:MaxItems=5
	// +optional
	Fields []string `json:"fields,omitempty"`
}

// SinkStatus is what a sink was last sent, so that a restart does not send it again.
type SinkStatus struct {
	Name string `json:"name"`
	Type string `json:"type"`

	// SentHash is the drift that the sink knows of, and is empty once that has cleared.
	// +optional
	SentHash string `json:"sentHash,omitempty"`
	// +optional
	SentTime metav1.Time `json:"sentTime,omitzero"`

	// Error is why the sink cannot be used, or why the last delivery failed.
	// +optional
	Error string `json:"error,omitempty"`
	// RetryTime is the earliest time for another attempt.
	// +optional
	RetryTime metav1.Time `json:"retryTime,omitzero"`
}

// DriftCheck compares a target's cluster with Git, at an interval.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Namespaced
// +kubebuilder:printcolumn:name="Target",type=string,JSONPath=`.spec.targetRef.name`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="InSync",type=string,JSONPath=`.status.conditions[?(@.type=="InSync")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="InSync")].reason`
// +kubebuilder:printcolumn:name="Changed",type=integer,JSONPath=`.status.result.changed`
// +kubebuilder:printcolumn:name="Missing",type=integer,JSONPath=`.status.result.missing`
// +kubebuilder:printcolumn:name="Extra",type=integer,JSONPath=`.status.result.extra`
// +kubebuilder:printcolumn:name="Sinks",type=string,JSONPath=`.status.conditions[?(@.type=="SinksReady")].status`
// +kubebuilder:printcolumn:name="Checked",type=date,JSONPath=`.status.result.time`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="InSync")].message`,priority=1
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type DriftCheck struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec DriftCheckSpec `json:"spec"`
	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status DriftCheckStatus `json:"status,omitzero"`
}

// DriftCheckList is a list of DriftChecks.
//
// +kubebuilder:object:root=true
type DriftCheckList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []DriftCheck `json:"items"`
}

// GetConditions returns the status conditions.
func (in *DriftCheck) GetConditions() []metav1.Condition { return in.Status.Conditions }

// SetConditions stores conditions that describe the current generation.
func (in *DriftCheck) SetConditions(c []metav1.Condition) {
	in.Status.Conditions, in.Status.ObservedGeneration = c, in.Generation
}
