package v1alpha3

// Encryption says how sensitive objects are encrypted.
type Encryption struct {
	// +kubebuilder:default=sops
	// +kubebuilder:validation:Enum=sops
	// +optional
	Provider string `json:"provider,omitempty"`

	// SecretRef holds age keys, in entries named *.agekey.
	// +optional
	SecretRef *SecretReference `json:"secretRef,omitempty"`

	// +optional
	Age Age `json:"age,omitzero"`
}

// Age configures encryption to age recipients.
type Age struct {
	// Enabled false is the same as no encryption: no Secret is written.
	// +kubebuilder:default=false
	// +optional
	Enabled bool `json:"enabled,omitempty"`

	// +optional
	Recipients AgeRecipients `json:"recipients,omitzero"`
}

// AgeRecipients says who can decrypt.
type AgeRecipients struct {
	// PublicKeys are age recipients (age1...).
	// +optional
	PublicKeys []string `json:"publicKeys,omitempty"`

	// ExtractFromSecret adds the recipient of every key in the Secret.
	// +kubebuilder:default=false
	// +optional
	ExtractFromSecret bool `json:"extractFromSecret,omitempty"`

	// GenerateWhenMissing adds a key to the Secret if it has none.
	// +kubebuilder:default=false
	// +optional
	GenerateWhenMissing bool `json:"generateWhenMissing,omitempty"`
}
