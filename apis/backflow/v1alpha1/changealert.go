package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
)

// Conditions and reasons of a ChangeAlert. It also has SinksReadyCondition.
const (
	TargetsReadableCondition = "TargetsReadable"

	NoMatchingTargetsReason = "NoMatchingTargets"
	TargetUnreadableReason  = "TargetUnreadable"
	BranchUnreadableReason  = "BranchUnreadable"
	// BranchRewrittenReason is that of an Event.
	BranchRewrittenReason = "BranchRewritten"
)

// These entries of a ChangeAlert's authors are no patterns.
const (
	// PeopleAuthors matches the changes that a person made.
	PeopleAuthors = "people"
	// UnknownAuthors matches the changes of which Git does not say whether a person or a controller made them.
	UnknownAuthors = "unknown"
)

// ChangeOperation is what happened to an object.
//
// +kubebuilder:validation:Enum=CREATE;UPDATE;DELETE
type ChangeOperation string

// The operations.
const (
	CreateOperation ChangeOperation = "CREATE"
	UpdateOperation ChangeOperation = "UPDATE"
	DeleteOperation ChangeOperation = "DELETE"
)

// ChangeAlertSpec says which changes to send, and to whom. A change must pass every filter that is set.
type ChangeAlertSpec struct {
	// TargetSelector matches the labels of GitTargets in the same namespace. Without one, all of them match.
	// +optional
	TargetSelector *metav1.LabelSelector `json:"targetSelector,omitempty"`

	// ClusterSelector keeps only the targets whose ClusterProvider has these labels.
	// +optional
	ClusterSelector *metav1.LabelSelector `json:"clusterSelector,omitempty"`

	// Kinds are types as kubectl names them, such as `Deployment`, `cm` or `certificates.cert-manager.io`.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=317
	// +kubebuilder:validation:XValidation:rule="self.all(kind, kind.matches('^[A-Za-z][A-Za-z0-9.-]*$'))",message="write a kind as Deployment or deployments.apps; to match all, leave kinds out"
	// +optional
	Kinds []string `json:"kinds,omitempty"`

	// Namespaces are those of the changed objects, where `*` stands for any text. A Namespace counts as being in
	// itself, and other cluster-scoped objects match none.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=63
	// +kubebuilder:validation:XValidation:rule="self.all(name, name.matches('^[a-z0-9*-]+$'))",message="write a namespace in lower case, as shop or team-*"
	// +optional
	Namespaces []string `json:"namespaces,omitempty"`

	// Operations are what happened to the objects.
	// +listType=set
	// +kubebuilder:validation:MaxItems=3
	// +optional
	Operations []ChangeOperation `json:"operations,omitempty"`

	// Authors are `people`, `unknown`, or patterns for a name or an address, such as `*@example.com`. An entry that
	// starts with `!` leaves out what it matches.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=253
	// +kubebuilder:validation:XValidation:rule="self.all(author, author.matches('^!?[^! ]'))",message="write an author as people, unknown or a pattern such as *@example.com, with at most one ! before it"
	// +optional
	Authors []string `json:"authors,omitempty"`

	// DigestInterval is the least time between two messages to a sink, from `1s` to `24h`. What changes meanwhile
	// goes into one digest.
	// +kubebuilder:default="30s"
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]{1,5}[smh])+$') && duration(self) >= duration('1s') && duration(self) <= duration('24h')",message="digestInterval must be a duration from 1s to 24h, such as 1m"
	// +optional
	DigestInterval metav1.Duration `json:"digestInterval,omitzero"`

	// Sinks are one to eight receivers.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=8
	Sinks []Sink `json:"sinks"`

	// Suspend stops the messages. What changes meanwhile, or still waits, is never sent.
	// +optional
	Suspend bool `json:"suspend,omitempty"`
}

// ChangeAlertStatus says how far each sink has been told.
type ChangeAlertStatus struct {
	v1alpha3.Status `json:",inline"`

	// Targets counts the GitTargets whose changes are sent.
	// +optional
	Targets int32 `json:"targets"`

	// LastSentTime is when any sink last took a message.
	// +optional
	LastSentTime metav1.Time `json:"lastSentTime,omitzero"`

	// LastRewriteTime is when a branch was last found to have been rewritten.
	// +optional
	LastRewriteTime metav1.Time `json:"lastRewriteTime,omitzero"`

	// Sinks says how many `messages` each sink has taken and when the last (`sentTime`), and why it fails (`error`,
	// `retryTime`).
	// +listType=map
	// +listMapKey=name
	// +optional
	Sinks []ChangeSinkStatus `json:"sinks,omitempty"`

	// Position is the commit of each branch up to which each sink has been told, in a form that only the hub reads.
	// +optional
	Position string `json:"position,omitempty"`
}

// ChangeSinkStatus is the state of one of a ChangeAlert's sinks.
type ChangeSinkStatus struct {
	Name string `json:"name"`
	Type string `json:"type"`

	// Messages counts the messages that the sink has taken.
	// +optional
	Messages int64 `json:"messages,omitempty"`
	// +optional
	SentTime metav1.Time `json:"sentTime,omitzero"`

	// Error is why the sink cannot be used, or why the last delivery failed.
	// +optional
	Error string `json:"error,omitempty"`
	// RetryTime is the earliest time for another attempt.
	// +optional
	RetryTime metav1.Time `json:"retryTime,omitzero"`
}

// ChangeAlert tells people of the changes that reach Git.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Namespaced
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Targets",type=integer,JSONPath=`.status.targets`
// +kubebuilder:printcolumn:name="Sinks",type=string,JSONPath=`.status.conditions[?(@.type=="SinksReady")].status`
// +kubebuilder:printcolumn:name="Sent",type=date,JSONPath=`.status.lastSentTime`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type ChangeAlert struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ChangeAlertSpec `json:"spec"`
	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status ChangeAlertStatus `json:"status,omitzero"`
}

// ChangeAlertList is a list of ChangeAlerts.
//
// +kubebuilder:object:root=true
type ChangeAlertList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ChangeAlert `json:"items"`
}

// GetConditions returns the status conditions.
func (in *ChangeAlert) GetConditions() []metav1.Condition { return in.Status.Conditions }

// SetConditions stores conditions that describe the current generation.
func (in *ChangeAlert) SetConditions(c []metav1.Condition) {
	in.Status.Conditions, in.Status.ObservedGeneration = c, in.Generation
}
