package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/backflow-hub/backflow/engine/remote"
)

// ineffective names flags that a command accepts, and that have no effect on it.
type ineffective struct {
	// A flag's name may end in "*".
	flags []string
	// when is nil for flags that never have an effect. Those are accepted so that scripts keep working.
	when func(*pflag.FlagSet) bool
	// why ends the sentence "--flag has no effect".
	why string
}

// ineffectiveFlags lists them for a command. Of the entries that fit a flag, the first counts.
func ineffectiveFlags(command string) []ineffective {
	repository := []ineffective{
		{[]string{"hub-kubeconfig", "hub-context"}, without("target"), "without --target"},
		{[]string{"ssh-key", "known-hosts"}, repoIsNotSSH, "on a repository that is not reached over SSH"},
	}
	const findTarget = "; to find a --target, use --hub-kubeconfig and --hub-context"
	switch command {
	case "log":
		return append(repository,
			ineffective{[]string{"kubeconfig", "context"}, nil, "on log, which reads only Git" + findTarget},
			ineffective{connectionFlags("cluster"), nil, "on log, which reads only Git"},
			ineffective{[]string{"show-secrets"}, without("patch"), "without --patch"})
	case "show":
		return append(repository,
			ineffective{[]string{"kubeconfig", "context"}, nil, "on show, which reads only Git" + findTarget},
			ineffective{[]string{"cluster"}, nil, "on show; name the cluster's folder with --path or --target"},
			ineffective{connectionFlags(), nil, "on show, which reads only Git"})
	case "diff":
		return append(repository, ineffective{connectionFlags(), with("against"), "with --against, which reads only Git"})
	case "restore":
		return append(repository,
			ineffective{[]string{"yes"}, with("dry-run"), "with --dry-run"},
			ineffective{[]string{"allow-data-loss"}, without("prune", "force"), "without --prune or --force"})
	case "mirror":
		return append(repository,
			ineffective{[]string{"commit-window"}, without("watch"), "without --watch"},
			ineffective{[]string{"timeout"}, with("watch"), "with --watch"},
			ineffective{[]string{"fingerprint-key-file"}, without("age-recipient", "target"), "without --age-recipient"})
	case "join":
		return []ineffective{{[]string{"timeout"}, with("dry-run"), "with --dry-run"}}
	case "hub":
		return []ineffective{
			{[]string{"author-attribution-*", "audit-*"}, without("author-attribution"), "without --author-attribution"},
			{[]string{"audit-cert-path", "audit-client-ca-path"}, with("audit-insecure"), "with --audit-insecure"},
			{[]string{"admission-webhook-*"}, without("admission-webhook"), "without --admission-webhook"},
			{[]string{"redis-*"}, without("author-attribution", "admission-webhook"),
				"without --author-attribution or --admission-webhook"},
			{[]string{"redis-username", "redis-db", "redis-key-prefix", "redis-insecure"}, without("redis-addr"),
				"without --redis-addr"},
			{[]string{"metrics-insecure"}, without("metrics-bind-address"), "without --metrics-bind-address"},
		}
	}
	return nil
}

// explainIneffectiveFlags hides the flags that never have an effect, and warns of any that was given in vain.
func explainIneffectiveFlags(root *cobra.Command) {
	for _, cmd := range root.Commands() {
		entries := ineffectiveFlags(cmd.Name())
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			if slices.ContainsFunc(entries, func(e ineffective) bool { return e.when == nil && e.names(f) }) {
				f.Hidden = true
			}
		})
	}
	root.PersistentPreRun = func(cmd *cobra.Command, _ []string) {
		for _, warning := range flagWarnings(cmd) {
			note("Warning: %s.", warning)
		}
	}
}

func flagWarnings(cmd *cobra.Command) (warnings []string) {
	entries := ineffectiveFlags(cmd.Name())
	cmd.Flags().Visit(func(f *pflag.Flag) {
		fits := func(e ineffective) bool { return e.names(f) && (e.when == nil || e.when(cmd.Flags())) }
		// Scripts pass --flag=false and --flag="" to mean that a flag is not given.
		if at := slices.IndexFunc(entries, fits); at >= 0 && !isOff(f) {
			warnings = append(warnings, "--"+f.Name+" has no effect "+entries[at].why)
		}
	})
	return warnings
}

func (e ineffective) names(f *pflag.Flag) bool {
	return slices.ContainsFunc(e.flags, func(name string) bool {
		prefix, isPattern := strings.CutSuffix(name, "*")
		return name == f.Name || isPattern && strings.HasPrefix(f.Name, prefix)
	})
}

// connectionFlags names kubectl's flags for reaching a cluster.
func connectionFlags(except ...string) (names []string) {
	cmd := &cobra.Command{}
	new(kubeFlags).bind(cmd)
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if f.Name != "namespace" && !slices.Contains(except, f.Name) {
			names = append(names, f.Name)
		}
	})
	return names
}

func isOff(f *pflag.Flag) bool {
	return slices.Contains([]string{"", "false", "0", "[]"}, f.Value.String())
}

// with is true where any of the flags is in use.
func with(names ...string) func(*pflag.FlagSet) bool {
	return func(flags *pflag.FlagSet) bool {
		return slices.ContainsFunc(names, func(name string) bool { return !isOff(flags.Lookup(name)) })
	}
}

// without is true where none of the flags is in use.
func without(names ...string) func(*pflag.FlagSet) bool {
	return func(flags *pflag.FlagSet) bool { return !with(names...)(flags) }
}

// repoIsNotSSH is false if the URL is left to a GitTarget.
func repoIsNotSSH(flags *pflag.FlagSet) bool {
	repo := strings.TrimSpace(flags.Lookup("repo").Value.String())
	url, err := remote.ParseURL(repo)
	return repo != "" && (err != nil || !url.IsSSH())
}
