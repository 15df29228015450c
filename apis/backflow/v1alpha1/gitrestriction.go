package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
)

// RestrictedReason is the reason of an object that a GitRestriction refuses.
const RestrictedReason = "Restricted"

// NoMatchingNamespacesReason is the reason of a GitRestriction that applies to no namespace.
const NoMatchingNamespacesReason = "NoMatchingNamespaces"

// GitRestrictionSpec says what the GitProviders and GitTargets of some namespaces may do. A field that is left out
// limits nothing, and an empty list of patterns allows nothing.
type GitRestrictionSpec struct {
	// Namespaces are the hub namespaces that the restriction applies to. `selector: {}` matches all.
	// +kubebuilder:validation:XValidation:rule="!has(self.selector) || !has(self.selector.matchExpressions) || self.selector.matchExpressions.all(e, has(e.values) && size(e.values) > 0 ? e.operator == 'In' || e.operator == 'NotIn' : e.operator == 'Exists' || e.operator == 'DoesNotExist')",message="each of selector.matchExpressions needs the operator In or NotIn with values, or Exists or DoesNotExist with none"
	Namespaces v1alpha3.NamespaceMatcher `json:"namespaces"`

	// AllowedRepositories are patterns over a repository's host and path, such as `git.example.com/platform/*`. `*`
	// does not match a slash, `**` matches any number of segments, and `{namespace}` is the GitProvider's. They also
	// limit the addresses of the Git host's API.
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=512
	// +listType=atomic
	// +optional
	AllowedRepositories []string `json:"allowedRepositories,omitzero"`

	// AllowedBranches are patterns of the branches that a GitTarget may write, such as `teams/{namespace}/*`. The
	// branches of its pull requests need no entry.
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=512
	// +listType=atomic
	// +optional
	AllowedBranches []string `json:"allowedBranches,omitzero"`

	// AllowedPaths are patterns of the folders that a GitTarget may write, such as `teams/{namespace}/**`.
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=512
	// +listType=atomic
	// +optional
	AllowedPaths []string `json:"allowedPaths,omitzero"`

	// RequireEncryptionTo are recipients that every sealed file must include: age or SSH public keys, or names of KMS
	// keys. A GitTarget that encrypts without one of them is refused.
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=4096
	// +listType=atomic
	// +optional
	RequireEncryptionTo []string `json:"requireEncryptionTo,omitempty"`

	// RequireSigning refuses a GitProvider without `commit.signing`.
	// +optional
	RequireSigning bool `json:"requireSigning,omitempty"`

	// RequirePullRequest refuses a GitTarget without `pullRequest`.
	// +optional
	RequirePullRequest bool `json:"requirePullRequest,omitempty"`

	// MaxTargets is the most GitTargets that each namespace may run. The oldest are kept.
	// +kubebuilder:validation:Minimum=0
	// +optional
	MaxTargets *int32 `json:"maxTargets,omitempty"`

	// MaxObjects is the most objects that the GitTargets of each namespace may mirror together. The oldest targets
	// get their share first.
	// +kubebuilder:validation:Minimum=0
	// +optional
	MaxObjects *int32 `json:"maxObjects,omitempty"`
}

// GitRestrictionStatus says whether the restriction is well-formed, and where it applies.
type GitRestrictionStatus struct {
	v1alpha3.Status `json:",inline"`

	// Namespaces counts the namespaces that the restriction applies to.
	// +optional
	Namespaces int32 `json:"namespaces"`

	// Refused counts the GitProviders and GitTargets that are stalled because of this restriction.
	// +optional
	Refused int32 `json:"refused"`

	// RefusedSample names up to five of them.
	// +kubebuilder:validation:MaxItems=5
	// +optional
	RefusedSample []string `json:"refusedSample,omitempty"`
}

// GitRestriction limits where the GitProviders and GitTargets of some namespaces may write, and how much. Where
// several apply to a namespace, all must allow.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Namespaces",type=integer,JSONPath=`.status.namespaces`
// +kubebuilder:printcolumn:name="Refused",type=integer,JSONPath=`.status.refused`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type GitRestriction struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec GitRestrictionSpec `json:"spec"`
	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status GitRestrictionStatus `json:"status,omitzero"`
}

// GitRestrictionList is a list of GitRestrictions.
//
// +kubebuilder:object:root=true
type GitRestrictionList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []GitRestriction `json:"items"`
}

// GetConditions returns the status conditions.
func (in *GitRestriction) GetConditions() []metav1.Condition { return in.Status.Conditions }

// SetConditions stores conditions that describe the current generation.
func (in *GitRestriction) SetConditions(c []metav1.Condition) {
	in.Status.Conditions, in.Status.ObservedGeneration = c, in.Generation
}
