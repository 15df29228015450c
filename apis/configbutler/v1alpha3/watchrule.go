package v1alpha3

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Operation is a kind of live change.
// +kubebuilder:validation:Enum=CREATE;UPDATE;DELETE;"*"
type Operation string

// ResourceRule selects types, and objects of them.
type ResourceRule struct {
	// Resources are plural names in any letter case, or `*`. Subresources and patterns are refused. In a WatchRule,
	// `helmreleases.backflow.dev` selects Helm's releases, which `*` never does.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:items:Pattern=`^(\*|[^/*]+)$`
	Resources []string `json:"resources"`

	// APIGroups narrows the names: `""` is core and `*` is all. Without it, each name must exist in only one group.
	// +optional
	APIGroups []string `json:"apiGroups,omitempty"`

	// APIVersions are the versions to watch: the preferred one if omitted, and all with `*`. Of several, the most
	// preferred is written, unless the file's path has the version.
	// +optional
	APIVersions []string `json:"apiVersions,omitempty"`

	// Operations are the live changes to mirror, all if omitted.
	// +optional
	Operations []Operation `json:"operations,omitempty"`

	// Exclude lists types that this item's `*` leaves out, each as `resource` or `group/resource`.
	// +kubebuilder:validation:items:Pattern=`^([^/*]*/)?[^/*]+$`
	// +optional
	Exclude []string `json:"exclude,omitempty"`

	// ObjectSelector matches the labels of objects. An object that stops
	// matching every rule counts as deleted.
	// +optional
	ObjectSelector *metav1.LabelSelector `json:"objectSelector,omitempty"`
}

// NamespacedResourceRule selects objects of namespaced types.
type NamespacedResourceRule struct {
	ResourceRule `json:",inline"`

	// SourceNamespace is the namespace to read, or `*` for all that the rule may read. It defaults to the one named
	// like the rule's own.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^(\*|[a-z0-9]([-a-z0-9]*[a-z0-9])?)$`
	// +optional
	SourceNamespace string `json:"sourceNamespace,omitempty"`
}

// WatchRuleSpec says what to mirror, and into which target.
type WatchRuleSpec struct {
	// TargetRef names a GitTarget in the same namespace.
	TargetRef GitTargetReference `json:"targetRef"`

	// Rules select the objects. A target mirrors what any item of any of its rules selects, each object once.
	// +kubebuilder:validation:MinItems=1
	Rules []NamespacedResourceRule `json:"rules"`
}

// RuleStatus says whether a rule's types are being watched.
type RuleStatus struct {
	Status `json:",inline"`

	// Streams counts the rule's types by state, as on a GitTarget. Its `pendingSample` names up to five that are not
	// ready.
	// +optional
	Streams *RuleStreamsStatus `json:"streams,omitempty"`
}

// RuleStreamsStatus counts a rule's types by their state.
type RuleStreamsStatus struct {
	StreamsStatus `json:",inline"`

	// PendingSample names a few types that are not ready.
	// +kubebuilder:validation:MaxItems=5
	// +optional
	PendingSample []string `json:"pendingSample,omitempty"`
}

// WatchRule selects namespaced objects for a GitTarget.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Namespaced
// +kubebuilder:printcolumn:name="Target",type=string,JSONPath=`.spec.targetRef.name`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Streams",type=string,JSONPath=`.status.streams.summary`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type WatchRule struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec WatchRuleSpec `json:"spec"`
	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status RuleStatus `json:"status,omitzero"`
}

// WatchRuleList is a list of WatchRules.
//
// +kubebuilder:object:root=true
type WatchRuleList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []WatchRule `json:"items"`
}

// GetConditions returns the status conditions.
func (in *WatchRule) GetConditions() []metav1.Condition { return in.Status.Conditions }

// SetConditions stores conditions that describe the current generation.
func (in *WatchRule) SetConditions(c []metav1.Condition) {
	in.Status.Conditions, in.Status.ObservedGeneration = c, in.Generation
}
