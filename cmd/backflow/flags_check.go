package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/backflow-hub/backflow/internal/policy"
)

// maxPolicyFileBytes is well above what a ConfigMap can hold.
const maxPolicyFileBytes = 8 << 20

// checkFlags say which policy checks run with no hub.
type checkFlags struct {
	flags *pflag.FlagSet

	podSecurity    policy.PodSecurityOptions
	policyFiles    []string
	references     bool
	images         policy.ImageOptions
	upgradeTo      string
	exceptionsFile string
	mirrored       []string
}

func (f *checkFlags) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	f.flags = flags
	flags.StringVar(&f.podSecurity.Level, "pod-security", "",
		"check workloads against this Pod Security Standard: privileged, baseline or restricted")
	flags.StringVar(&f.podSecurity.Version, "pod-security-version", "",
		`release of that standard, such as v1.34 (default "latest")`)
	flags.StringArrayVar(&f.policyFiles, "policy", nil,
		"file of ValidatingAdmissionPolicies with their bindings and params; may be repeated")
	flags.BoolVar(&f.references, "references", false,
		"find references to a ConfigMap, Secret, key, Service, account or Role that the folder lacks")
	flags.StringSliceVar(&f.mirrored, "mirrored", nil,
		"types that count as mirrored although a folder has none of them, such as configmaps,secrets")
	flags.StringSliceVar(&f.images.AllowedRegistries, "allowed-registries", nil,
		"find images from anywhere but these hosts, each with an optional path")
	flags.BoolVar(&f.images.RequireDigest, "require-digest", false, "find images without a digest")
	flags.BoolVar(&f.images.ForbidLatest, "forbid-latest", false, "find images with the tag latest, or with none")
	flags.StringVar(&f.upgradeTo, "upgrade-to", "",
		"find objects last written in an API version that this release of Kubernetes no longer serves")
	flags.StringVar(&f.exceptionsFile, "exceptions", "",
		"file with a list of exceptions, or a PolicyCheck that has them")

	completeWith(cmd, "pod-security", "privileged", "baseline", "restricted")
	for _, name := range []string{"pod-security-version", "mirrored", "allowed-registries", "upgrade-to"} {
		_ = cmd.RegisterFlagCompletionFunc(name, cobra.NoFileCompletions)
	}
}

// isSet reports whether any check is asked for.
func (f *checkFlags) isSet() bool {
	return f.references || f.hasImageRule() || len(f.policyFiles) > 0 ||
		f.flags.Changed("pod-security") || f.flags.Changed("upgrade-to")
}

func (f *checkFlags) hasImageRule() bool {
	return f.flags.Changed("allowed-registries") || f.images.RequireDigest || f.images.ForbidLatest
}

// build reads the files that the flags name. It takes the value of --additional-sensitive-resources.
func (f *checkFlags) build(sensitiveTypes []string) (policy.Checks, policy.Exceptions, error) {
	if err := f.validate(); err != nil {
		return nil, nil, err
	}
	sensitive, err := parseSensitiveTypes(sensitiveTypes)
	if err != nil {
		return nil, nil, err
	}
	options := policy.Options{References: f.references, UpgradeTo: strings.TrimSpace(f.upgradeTo), Sensitive: sensitive}
	if f.podSecurity.Level != "" {
		options.PodSecurity = &f.podSecurity
	}
	if f.hasImageRule() {
		options.Images = &f.images
	}
	for _, name := range f.policyFiles {
		text, err := readPolicyFile(name)
		if err != nil {
			return nil, nil, fmt.Errorf("--policy: %w", err)
		}
		options.Policies = append(options.Policies, policy.File{Name: name, Text: text})
	}
	checks, err := policy.New(options)
	if err != nil {
		return nil, nil, withCheckFlagName(err)
	}
	exceptions, err := f.readExceptions()
	return checks, exceptions, err
}

// validate refuses a blank value, or a shell variable that is not set would silently turn a check off.
func (f *checkFlags) validate() error {
	for _, name := range []string{
		"pod-security", "pod-security-version", "policy", "allowed-registries", "upgrade-to", "exceptions",
	} {
		if flag := f.flags.Lookup(name); flag.Changed && strings.Trim(flag.Value.String(), ` []"`) == "" {
			return fmt.Errorf("--%s is empty; give a value, or leave the flag out", name)
		}
	}
	if f.podSecurity.Version != "" && f.podSecurity.Level == "" {
		return errors.New("--pod-security-version needs --pod-security")
	}
	return nil
}

func (f *checkFlags) readExceptions() (policy.Exceptions, error) {
	if f.exceptionsFile == "" {
		return nil, nil
	}
	text, err := readPolicyFile(f.exceptionsFile)
	if err != nil {
		return nil, fmt.Errorf("--exceptions: %w", err)
	}
	exceptions, err := policy.ParseExceptions(f.exceptionsFile, text)
	if err != nil {
		return nil, fmt.Errorf("--exceptions: %w", err)
	}
	return exceptions, nil
}

func readPolicyFile(name string) (string, error) {
	file, err := os.Open(name) //nolint:gosec // The user names the file.
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, maxPolicyFileBytes+1))
	if len(data) > maxPolicyFileBytes {
		return "", fmt.Errorf("%s is larger than 8 MiB", name)
	}
	return string(data), err
}

// withCheckFlagName rewords an error that starts with the name of a check.
func withCheckFlagName(err error) error {
	check, cause, _ := strings.Cut(err.Error(), ": ")
	flag, found := map[string]string{
		policy.CheckPodSecurity: "--pod-security", policy.CheckPolicyRef: "--policy",
		policy.CheckImages: "--allowed-registries", policy.CheckUpgrade: "--upgrade-to",
	}[check]
	if !found {
		return err
	}
	return errors.New(flag + ": " + cause)
}
