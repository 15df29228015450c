package policy

import (
	"fmt"

	"github.com/backflow-hub/backflow/engine/catalog"
)

// Options say which checks run. The command and the hub both build their checks from them. The zero value runs none.
type Options struct {
	PodSecurity *PodSecurityOptions
	// Policies hold ValidatingAdmissionPolicies, with their bindings and params.
	Policies []File
	// Sensitive are the types, besides the well-known ones, whose values are masked in a param beside a policy.
	Sensitive  catalog.Names
	References bool
	Images     *ImageOptions
	// UpgradeTo is a release of Kubernetes, such as "1.38".
	UpgradeTo string
}

// PodSecurityOptions name one of the Pod Security Standards.
type PodSecurityOptions struct {
	// Level is privileged, baseline or restricted.
	Level string
	// Version is "latest" or a release such as "v1.34". The default is "latest".
	Version string
}

// File is a file, or an entry of a ConfigMap, with YAML or JSON documents.
type File struct {
	// Name says in an error where the text is from.
	Name string
	Text string
}

// ImageOptions are the rules for container images. At least one must be set.
type ImageOptions struct {
	// AllowedRegistries are hosts, each with an optional path, such as "ghcr.io/shop". Nil allows all.
	AllowedRegistries []string
	RequireDigest     bool
	// ForbidLatest also forbids an image that has neither a tag nor a digest.
	ForbidLatest bool
}

// New returns the checks that the options ask for. An error names the check and the option that is wrong.
func New(options Options) (Checks, error) {
	var checks Checks
	for _, entry := range []struct {
		name     string
		isWanted bool
		build    func() (Check, error)
	}{
		{CheckPodSecurity, options.PodSecurity != nil, func() (Check, error) {
			return newPodSecurity(*options.PodSecurity)
		}},
		{CheckPolicyRef, len(options.Policies) > 0, func() (Check, error) {
			return newAdmission(options.Policies, options.Sensitive)
		}},
		{CheckReferences, options.References, func() (Check, error) { return referencesCheck{}, nil }},
		{CheckImages, options.Images != nil, func() (Check, error) { return newImages(*options.Images) }},
		{CheckUpgrade, options.UpgradeTo != "", func() (Check, error) { return newUpgrade(options.UpgradeTo) }},
	} {
		if !entry.isWanted {
			continue
		}
		check, err := entry.build()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", entry.name, err)
		}
		checks = append(checks, check)
	}
	return checks, nil
}

// CheckNames returns the names of all checks.
func CheckNames() []string {
	return []string{CheckPodSecurity, CheckPolicyRef, CheckReferences, CheckImages, CheckUpgrade}
}
