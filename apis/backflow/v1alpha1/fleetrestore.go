package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
)

// RestoreMode says whether a FleetRestore writes.
// +kubebuilder:validation:Enum=Apply;Rehearse
type RestoreMode string

// The modes of a FleetRestore.
const (
	RestoreApply    RestoreMode = "Apply"
	RestoreRehearse RestoreMode = "Rehearse"
)

// FleetRestoreSpec says which clusters are kept equal to which folder.
type FleetRestoreSpec struct {
	// Source is the folder in Git.
	Source RestoreSource `json:"source"`

	// Clusters picks the clusters that match any item. Within an item, every field that is set must match.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=1000
	Clusters []ClusterMatch `json:"clusters"`

	// Mode is `Apply` to write to the clusters, or `Rehearse` to only check what a restore would fail on.
	// +kubebuilder:default=Apply
	// +optional
	Mode RestoreMode `json:"mode,omitempty"`

	// Interval is the time from one comparison of a whole cluster to the next, at least `1s`. A new commit does not
	// wait for it.
	// +kubebuilder:default="5m"
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]{1,5}[smh])+$') && duration(self) >= duration('1s')",message="interval must be a duration of at least 1s, such as 5m"
	// +optional
	Interval metav1.Duration `json:"interval,omitzero"`

	// Delay makes the clusters follow the folder as it was that long ago, at most `720h`.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]{1,5}[smh])+$') && duration(self) <= duration('720h')",message="delay must be a duration of at most 720h, such as 30m"
	// +optional
	Delay metav1.Duration `json:"delay,omitzero"`

	// NamespaceMap renames namespaces, from the folder's name to the cluster's.
	// +kubebuilder:validation:MaxProperties=256
	// +kubebuilder:validation:XValidation:rule="self.all(k, size(k) <= 63 && k.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?$'))",message="each key of namespaceMap must be the name of a namespace"
	// +optional
	NamespaceMap map[string]NamespaceName `json:"namespaceMap,omitempty"`

	// Map rewrites what differs between clusters, from the folder's value to the cluster's.
	// +optional
	Map RestoreMap `json:"map,omitzero"`

	// Patches are up to 64 Kustomize patches. They apply after `map`, and see the folder's namespaces.
	// +kubebuilder:validation:MaxItems=64
	// +optional
	Patches []RestorePatch `json:"patches,omitempty"`

	// Decryption opens the folder's encrypted files.
	// +optional
	Decryption *Decryption `json:"decryption,omitempty"`

	// Prune deletes an object that this FleetRestore has applied, once the folder no longer has it.
	// +optional
	Prune bool `json:"prune,omitempty"`

	// MaxUnavailable is how many clusters change at a time, as a number or a percentage such as `10%`. A cluster
	// that fails stops the rest.
	// +kubebuilder:default=1
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:XValidation:rule="type(self) == int ? self >= 1 : self.matches('^([1-9][0-9]?|100)%$')",message="maxUnavailable must be at least 1, or a percentage from 1% to 100%"
	// +optional
	MaxUnavailable *intstr.IntOrString `json:"maxUnavailable,omitempty"`

	// Suspend stops all reading of the clusters and all writing to them.
	// +optional
	Suspend bool `json:"suspend,omitempty"`

	// Sinks are up to eight receivers, which are told when the set of failures changes. Their Secrets are in
	// `source.namespace`.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=8
	// +optional
	Sinks []Sink `json:"sinks,omitempty"`
}

// NamespaceName is the name of a namespace.
// +kubebuilder:validation:MaxLength=63
// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
type NamespaceName string

// RestoreSource is a folder in Git, which may be another for each cluster.
type RestoreSource struct {
	// Namespace is the hub namespace that holds the GitProvider and the Secrets.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Namespace string `json:"namespace"`

	// ProviderRef names the GitProvider.
	ProviderRef v1alpha3.GitProviderReference `json:"providerRef"`

	// Branch is a branch that the GitProvider allows. In it, `{cluster}` is the ClusterProvider's name, and
	// `{label:KEY}` is the value of its label.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:XValidation:rule="self.matches('^([^{}]|[{](cluster|label:[^{}]+)[}])*$')",message="the only variables are {cluster} and {label:KEY}"
	Branch string `json:"branch"`

	// Path is the folder, relative to the repository's root, which is `.`. It may hold the same variables.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=4096
	// +kubebuilder:validation:XValidation:rule="self.matches('^([^{}]|[{](cluster|label:[^{}]+)[}])*$')",message="the only variables are {cluster} and {label:KEY}"
	// +kubebuilder:validation:XValidation:rule="!self.startsWith('/')",message="path must be relative; drop the leading slash"
	// +kubebuilder:validation:XValidation:rule="!self.matches('(?i)(^|/)([.][.]|[.]git)(/|$)')",message="path must not contain .. or .git"
	Path string `json:"path"`
}

// RestoreMap has the values that `backflow restore --map` rewrites.
type RestoreMap struct {
	// StorageClasses renames storage classes.
	// +kubebuilder:validation:MaxProperties=256
	// +optional
	StorageClasses map[string]string `json:"storageClasses,omitempty"`

	// IngressClasses renames ingress classes.
	// +kubebuilder:validation:MaxProperties=256
	// +optional
	IngressClasses map[string]string `json:"ingressClasses,omitempty"`

	// Registries replaces the registry of images.
	// +kubebuilder:validation:MaxProperties=256
	// +optional
	Registries map[string]string `json:"registries,omitempty"`

	// Hosts replaces host names.
	// +kubebuilder:validation:MaxProperties=256
	// +optional
	Hosts map[string]string `json:"hosts,omitempty"`
}

// RestorePatch is an item of a kustomization's patches.
type RestorePatch struct {
	// Patch is a strategic merge patch or a JSON patch, as YAML or JSON. Whoever may read the FleetRestore reads it.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=65536
	Patch string `json:"patch"`

	// Target selects the objects by `group`, `version`, `kind`, `namespace`, `name`, `labelSelector` and
	// `annotationSelector`, as in Kustomize. A JSON patch needs it.
	// +optional
	Target *PatchTarget `json:"target,omitempty"`
}

// PatchTarget selects the objects that match every field that it sets.
type PatchTarget struct {
	// Group is the API group.
	// +optional
	Group string `json:"group,omitempty"`
	// Version is the API version, without the group.
	// +optional
	Version string `json:"version,omitempty"`
	// Kind is the object's kind.
	// +optional
	Kind string `json:"kind,omitempty"`
	// Namespace is a regular expression for the namespace in the folder.
	// +optional
	Namespace string `json:"namespace,omitempty"`
	// Name is a regular expression for the name.
	// +optional
	Name string `json:"name,omitempty"`
	// LabelSelector is a selector of labels, as kubectl takes it.
	// +optional
	LabelSelector string `json:"labelSelector,omitempty"`
	// AnnotationSelector is the same for annotations.
	// +optional
	AnnotationSelector string `json:"annotationSelector,omitempty"`
}

// Decryption says where the keys of encrypted files are.
type Decryption struct {
	// SecretRef names a Secret in `source.namespace` that holds age keys, in entries named `*.agekey`.
	SecretRef v1alpha3.SecretReference `json:"secretRef"`
}

// FleetRestore keeps clusters equal to a folder in Git.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:printcolumn:name="Path",type=string,JSONPath=`.spec.source.path`
// +kubebuilder:printcolumn:name="Mode",type=string,JSONPath=`.spec.mode`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Clusters",type=integer,JSONPath=`.status.clusters.desired`
// +kubebuilder:printcolumn:name="Current",type=integer,JSONPath=`.status.clusters.ready`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type FleetRestore struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec FleetRestoreSpec `json:"spec"`
	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status FleetRestoreStatus `json:"status,omitzero"`
}

// FleetRestoreList is a list of FleetRestores.
//
// +kubebuilder:object:root=true
type FleetRestoreList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []FleetRestore `json:"items"`
}

// GetConditions returns the status conditions.
func (in *FleetRestore) GetConditions() []metav1.Condition { return in.Status.Conditions }

// SetConditions stores conditions that describe the current generation.
func (in *FleetRestore) SetConditions(c []metav1.Condition) {
	in.Status.Conditions, in.Status.ObservedGeneration = c, in.Generation
}
