package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// PolicyCheckSpec says which targets to judge, by which checks, and whom to tell.
type PolicyCheckSpec struct {
	// TargetSelector matches the labels of GitTargets in the same namespace. Without one, all of them match.
	// +optional
	TargetSelector *metav1.LabelSelector `json:"targetSelector,omitempty"`

	// ClusterSelector keeps only the targets whose ClusterProvider has these labels.
	// +optional
	ClusterSelector *metav1.LabelSelector `json:"clusterSelector,omitempty"`

	// Checks are up to 16 entries, each with one of the fields below. Only `policyRef` may be used more than once.
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:XValidation:rule="self.filter(c, has(c.podSecurity)).size() <= 1 && self.filter(c, has(c.references)).size() <= 1 && self.filter(c, has(c.images)).size() <= 1 && self.filter(c, has(c.upgrade)).size() <= 1",message="only policyRef may be used more than once; make another PolicyCheck for the second"
	Checks []Check `json:"checks"`

	// Exceptions are up to 256 entries that accept findings for a time. A finding must match every field that is set.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=256
	// +optional
	Exceptions []PolicyException `json:"exceptions,omitempty"`

	// Sinks are up to eight receivers, which are told when a finding appears and when it clears.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=8
	// +optional
	Sinks []Sink `json:"sinks,omitempty"`
}

// Check is one check of a PolicyCheck.
//
// +kubebuilder:validation:XValidation:rule="[has(self.podSecurity), has(self.policyRef), has(self.references), has(self.images), has(self.upgrade)].exists_one(set, set)",message="set exactly one of podSecurity, policyRef, references, images and upgrade; write references as references: {}"
type Check struct {
	// PodSecurity judges the Pod template of every workload by a Pod Security Standard.
	// +optional
	PodSecurity *PodSecurityCheck `json:"podSecurity,omitempty"`

	// PolicyRef runs the ValidatingAdmissionPolicies in the ConfigMap `name` of the same namespace. It reads all of
	// its entries, or only the one named by `key`.
	// +optional
	PolicyRef *PolicyReference `json:"policyRef,omitempty"`

	// References finds objects that name one which does not exist. Write it as `references: {}`.
	// +optional
	References *ReferencesCheck `json:"references,omitempty"`

	// Images judges the image of every container.
	// +optional
	Images *ImagesCheck `json:"images,omitempty"`

	// Upgrade finds objects that were last written in an API version which a release of Kubernetes no longer serves.
	// +optional
	Upgrade *UpgradeCheck `json:"upgrade,omitempty"`
}

// PodSecurityCheck names a Pod Security Standard.
type PodSecurityCheck struct {
	// Level is the standard.
	// +kubebuilder:validation:Enum=privileged;baseline;restricted
	Level string `json:"level"`

	// Version is the release of Kubernetes whose standard applies, such as `v1.34`.
	// +kubebuilder:default=latest
	// +kubebuilder:validation:MaxLength=16
	// +kubebuilder:validation:XValidation:rule="self.matches('^(latest|v?1[.](0|[1-9][0-9]*))$')",message="version must be latest or a release such as v1.34"
	// +optional
	Version string `json:"version,omitempty"`
}

// PolicyReference names a ConfigMap with ValidatingAdmissionPolicies.
type PolicyReference struct {
	// Name is that of a ConfigMap in the same namespace.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule="self.matches('^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$')",message="name must be that of a ConfigMap in the same namespace"
	Name string `json:"name"`

	// Key is the one entry of the ConfigMap to read. Without it, all are read.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Key string `json:"key,omitempty"`
}

// ReferencesCheck has no settings.
type ReferencesCheck struct{}

// ImagesCheck says which images are allowed.
//
// +kubebuilder:validation:XValidation:rule="has(self.allowedRegistries) || has(self.requireDigest) && self.requireDigest || has(self.forbidLatest) && self.forbidLatest",message="set allowedRegistries, requireDigest or forbidLatest, or the check finds nothing"
type ImagesCheck struct {
	// AllowedRegistries are hosts, each with an optional path, such as `ghcr.io/acme`. Without them, all are allowed.
	// +listType=set
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=255
	// +optional
	AllowedRegistries []string `json:"allowedRegistries,omitempty"`

	// RequireDigest finds images that have no digest.
	// +optional
	RequireDigest bool `json:"requireDigest,omitempty"`

	// ForbidLatest finds images that have the tag `latest`, or no tag, and no digest.
	// +optional
	ForbidLatest bool `json:"forbidLatest,omitempty"`
}

// UpgradeCheck names a release of Kubernetes.
type UpgradeCheck struct {
	// To is the release, such as `v1.37`.
	// +kubebuilder:validation:MaxLength=16
	// +kubebuilder:validation:XValidation:rule="self.matches('^v?1[.][0-9]+([.][0-9]+)?$')",message="to must be a release of Kubernetes, such as v1.37"
	To string `json:"to"`
}

// PolicyException accepts the findings that match it, until it expires.
//
// +kubebuilder:validation:XValidation:rule="has(self.check) || has(self.rule) || has(self.cluster) || has(self.kind) || has(self.__namespace__) || has(self.name)",message="an exception would accept every finding; set check, rule, cluster, kind, namespace or name"
type PolicyException struct {
	// Check is the one whose findings are accepted.
	// +kubebuilder:validation:Enum=podSecurity;policyRef;references;images;upgrade
	// +optional
	Check string `json:"check,omitempty"`

	// Rule is a finding's rule. Here and in `cluster`, `namespace` and `name`, `*` stands for any text.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=512
	// +optional
	Rule string `json:"rule,omitempty"`

	// Cluster is the name of the target's ClusterProvider.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Cluster string `json:"cluster,omitempty"`

	// Kind is the object's, such as `Deployment` or `Deployment.apps`.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=317
	// +optional
	Kind string `json:"kind,omitempty"`

	// Namespace is the object's. A Namespace counts as being in itself.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// Name is the object's.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Name string `json:"name,omitempty"`

	// Reason says why the findings are accepted.
	// +kubebuilder:validation:MaxLength=400
	// +kubebuilder:validation:XValidation:rule="self.trim() != ''",message="give a reason for the exception"
	Reason string `json:"reason"`

	// Expires is when the exception ends: a time such as `2027-03-01T12:00:00Z`, or a date, which means its start
	// in UTC.
	// +kubebuilder:validation:MaxLength=35
	// +kubebuilder:validation:XValidation:rule="self.matches('^[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])(T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]+)?(Z|[+-][0-9]{2}:[0-9]{2}))?$')",message="expires must be a date such as 2027-03-01, or a time such as 2027-03-01T12:00:00Z"
	Expires string `json:"expires"`
}

// PolicyCheck judges the objects that some GitTargets mirror, as they change.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Namespaced
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Passed",type=string,JSONPath=`.status.conditions[?(@.type=="Passed")].status`
// +kubebuilder:printcolumn:name="Targets",type=integer,JSONPath=`.status.targets.selected`
// +kubebuilder:printcolumn:name="Findings",type=integer,JSONPath=`.status.counts.findings`
// +kubebuilder:printcolumn:name="Unknown",type=integer,JSONPath=`.status.counts.unknown`
// +kubebuilder:printcolumn:name="Excepted",type=integer,JSONPath=`.status.counts.excepted`
// +kubebuilder:printcolumn:name="Sinks",type=string,JSONPath=`.status.conditions[?(@.type=="SinksReady")].status`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Passed")].message`,priority=1
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type PolicyCheck struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec PolicyCheckSpec `json:"spec"`
	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status PolicyCheckStatus `json:"status,omitzero"`
}

// PolicyCheckList is a list of PolicyChecks.
//
// +kubebuilder:object:root=true
type PolicyCheckList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []PolicyCheck `json:"items"`
}

// GetConditions returns the status conditions.
func (in *PolicyCheck) GetConditions() []metav1.Condition { return in.Status.Conditions }

// SetConditions stores conditions that describe the current generation.
func (in *PolicyCheck) SetConditions(c []metav1.Condition) {
	in.Status.Conditions, in.Status.ObservedGeneration = c, in.Generation
}
