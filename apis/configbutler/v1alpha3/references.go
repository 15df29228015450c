package v1alpha3

// SecretReference names a Secret in the same namespace.
type SecretReference struct {
	// +kubebuilder:default=""
	// +kubebuilder:validation:Enum=""
	// +optional
	Group string `json:"group,omitempty"`

	// +kubebuilder:default=Secret
	// +kubebuilder:validation:Enum=Secret
	// +optional
	Kind string `json:"kind,omitempty"`

	// +kubebuilder:validation:MinLength=1
	Name string `json:"name"`
}

// KnownHostsReference names a ConfigMap or a Secret in the same namespace.
type KnownHostsReference struct {
	// +kubebuilder:default=""
	// +kubebuilder:validation:Enum=""
	// +optional
	Group string `json:"group,omitempty"`

	// +kubebuilder:default=ConfigMap
	// +kubebuilder:validation:Enum=ConfigMap;Secret
	// +optional
	Kind string `json:"kind,omitempty"`

	// +kubebuilder:validation:MinLength=1
	Name string `json:"name"`
}

// GitProviderReference names a GitProvider in the same namespace.
type GitProviderReference struct {
	// +kubebuilder:default="configbutler.ai"
	// +kubebuilder:validation:Enum="configbutler.ai"
	// +optional
	Group string `json:"group,omitempty"`

	// +kubebuilder:default=GitProvider
	// +kubebuilder:validation:Enum=GitProvider
	// +optional
	Kind string `json:"kind,omitempty"`

	// +kubebuilder:validation:MinLength=1
	Name string `json:"name"`
}

// ClusterProviderReference names a ClusterProvider.
type ClusterProviderReference struct {
	// +kubebuilder:default="configbutler.ai"
	// +kubebuilder:validation:Enum="configbutler.ai"
	// +optional
	Group string `json:"group,omitempty"`

	// +kubebuilder:default=ClusterProvider
	// +kubebuilder:validation:Enum=ClusterProvider
	// +optional
	Kind string `json:"kind,omitempty"`

	// +kubebuilder:validation:MinLength=1
	Name string `json:"name"`
}

// GitTargetReference names a GitTarget in the same namespace.
type GitTargetReference struct {
	// +kubebuilder:default="configbutler.ai"
	// +kubebuilder:validation:Enum="configbutler.ai"
	// +optional
	Group string `json:"group,omitempty"`

	// +kubebuilder:default=GitTarget
	// +kubebuilder:validation:Enum=GitTarget
	// +optional
	Kind string `json:"kind,omitempty"`

	// +kubebuilder:validation:MinLength=1
	Name string `json:"name"`
}

// NamespacedGitTargetReference names a GitTarget in any namespace.
type NamespacedGitTargetReference struct {
	GitTargetReference `json:",inline"`

	// +kubebuilder:validation:MinLength=1
	Namespace string `json:"namespace"`
}
