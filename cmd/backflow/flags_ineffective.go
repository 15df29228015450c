package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/internal/repository"
)

// ineffectiveFlags are flags that a command accepts, and that have no effect on it.
type ineffectiveFlags struct {
	// A name may end in "*".
	names []string
	// when is nil for flags that never have an effect. Those are accepted so that scripts keep working.
	when flagCondition
	// why ends the sentence "--flag has no effect".
	why string
}

// flagCondition tests a command's parsed flags.
type flagCondition func(*pflag.FlagSet) bool

// ineffectiveFlagsOf lists a command's ineffective flags. Of the entries that apply to a flag, the first counts.
func ineffectiveFlagsOf(command string) []ineffectiveFlags {
	repo := []ineffectiveFlags{
		{[]string{"hub-kubeconfig", "hub-context"}, without("target"), "without --target"},
		{[]string{"ssh-*", "known-hosts"}, repoIsNotSSH, "on a repository that is not reached over SSH"},
	}
	const findTarget = "; to find a --target, use --hub-kubeconfig and --hub-context"
	switch command {
	case "log":
		return append(repo, []ineffectiveFlags{
			{[]string{"kubeconfig", "context"}, nil, "on log, which reads only Git" + findTarget},
			{connectionFlagsExcept("cluster"), nil, "on log, which reads only Git"},
			{[]string{"show-secrets"}, without("patch"), "without --patch"},
		}...)
	case "images", "ui":
		return repo
	case "check":
		return append(repo, ineffectiveFlags{[]string{"mirrored"}, without("references", "policy"),
			"without --references or --policy"})
	case "mcp":
		// The hub's flags add a tool, with or without a target.
		return append(repo[1:], ineffectiveFlags{[]string{"hub-namespace"},
			without("target", "hub-kubeconfig", "hub-context"), "without --target, --hub-kubeconfig or --hub-context"})
	case "show":
		return append(repo, []ineffectiveFlags{
			{[]string{"kubeconfig", "context"}, nil, "on show, which reads only Git" + findTarget},
			{[]string{"cluster"}, without("target"), "on show without --target; name the cluster's folder with --path"},
			{connectionFlagsExcept("cluster"), nil, "on show, which reads only Git"},
		}...)
	case "diff":
		forCluster := append(connectionFlagsExcept("cluster"), "controller-fields", "no-vars")
		return append(repo, []ineffectiveFlags{
			{forCluster, with("against"), "with --against, which reads only Git"},
			{forCluster, with("against-at"), "with --against-at, which reads only Git"},
			{[]string{"cluster"}, both(with("against", "against-at"), without("target")),
				"on a diff that reads only Git, without --target"},
			{[]string{"show-secrets"}, with("name-only"), "with --name-only"},
		}...)
	case "restore":
		return append(repo, []ineffectiveFlags{
			{[]string{"yes", "dry-run", "wait", "timeout"}, with("check"), "with --check"},
			{[]string{"yes", "wait", "timeout"}, with("dry-run"), "with --dry-run"},
			{[]string{"allow-data-loss"}, without("prune", "force"), "without --prune or --force"},
		}...)
	case "undo":
		return append(repo, ineffectiveFlags{[]string{"yes"}, with("dry-run"), "with --dry-run"})
	case "propose":
		forRequest := []string{"forge", "forge-api-url", "label", "reviewer", "draft"}
		// With --open, a local clone may have a remote that is reached over SSH.
		repo[1].when = both(repoIsNotSSH, without("open"))
		return append(repo, []ineffectiveFlags{
			{[]string{"show-secrets"}, nil, "on propose, which never writes or prints a Secret's values"},
			{[]string{"var", "no-vars"}, nil, "on propose, which leaves each variable as Git spells it"},
			{[]string{"controller-fields"}, nil, "on propose, which writes only what people changed"},
			{forRequest, without("open"), "without --open"},
			{forRequest, with("dry-run"), "with --dry-run"},
			{[]string{"ssh-*", "known-hosts"}, without("open", "dry-run"), "on a work tree"},
		}...)
	case "mirror":
		return append(repo, []ineffectiveFlags{
			{[]string{"commit-window"}, without("watch"), "without --watch"},
			{[]string{"timeout"}, with("watch"), "with --watch"},
			{[]string{"fingerprint-key-file"}, without("age-recipient", "kms-recipient", "target"),
				"without --age-recipient or --kms-recipient"},
		}...)
	case "join":
		return []ineffectiveFlags{{[]string{"timeout"}, with("dry-run"), "with --dry-run"}}
	case "hub":
		return []ineffectiveFlags{
			{[]string{"author-attribution-*", "audit-*"}, without("author-attribution"),
				"without --author-attribution"},
			{[]string{"audit-cert-path", "audit-client-ca-path"}, with("audit-insecure"), "with --audit-insecure"},
			{[]string{"admission-webhook-*"}, without("admission-webhook"), "without --admission-webhook"},
			{[]string{"redis-*"}, without("author-attribution", "admission-webhook"),
				"without --author-attribution or --admission-webhook"},
			{[]string{"redis-username", "redis-db", "redis-key-prefix", "redis-insecure"}, without("redis-addr"),
				"without --redis-addr"},
			{[]string{"metrics-insecure"}, without("metrics-bind-address"), "without --metrics-bind-address"},
			{[]string{"ui-cert-path", "oidc-*"}, without("ui-bind-address"), "without --ui-bind-address"},
			{[]string{"oidc-*"}, without("oidc-issuer-url"), "without --oidc-issuer-url"},
		}
	}
	return nil
}

// explainIneffectiveFlags hides the flags that never have an effect, and warns about each given flag that has none.
func explainIneffectiveFlags(root *cobra.Command) {
	for _, cmd := range root.Commands() {
		for _, entry := range ineffectiveFlagsOf(cmd.Name()) {
			cmd.Flags().VisitAll(func(flag *pflag.Flag) {
				if entry.when == nil && entry.includes(flag) {
					flag.Hidden = true
				}
			})
		}
	}
	root.PersistentPreRun = func(cmd *cobra.Command, _ []string) {
		for _, warning := range flagWarnings(cmd) {
			notef("Warning: %s.", warning)
		}
	}
}

func flagWarnings(cmd *cobra.Command) []string {
	var warnings []string
	entries := ineffectiveFlagsOf(cmd.Name())
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if !isInUse(flag) {
			return
		}
		for _, entry := range entries {
			if entry.includes(flag) && (entry.when == nil || entry.when(cmd.Flags())) {
				warnings = append(warnings, "--"+flag.Name+" has no effect "+entry.why)
				return
			}
		}
	})
	return warnings
}

func (e ineffectiveFlags) includes(flag *pflag.Flag) bool {
	return slices.ContainsFunc(e.names, func(name string) bool {
		prefix, isPattern := strings.CutSuffix(name, "*")
		if isPattern {
			return strings.HasPrefix(flag.Name, prefix)
		}
		return flag.Name == name
	})
}

// connectionFlags returns the names of kubectl's flags for reaching a cluster.
func connectionFlags() []string {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	new(kubectlFlags).bind(flags)
	var names []string
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Name != "namespace" {
			names = append(names, flag.Name)
		}
	})
	return names
}

func connectionFlagsExcept(except string) []string {
	return slices.DeleteFunc(connectionFlags(), func(name string) bool { return name == except })
}

// isInUse looks at the value, because scripts pass --flag=false and --flag="" to mean that a flag is not given.
func isInUse(flag *pflag.Flag) bool {
	return !slices.Contains([]string{"", "false", "0", "[]"}, flag.Value.String())
}

// with is true if any of the flags is in use.
func with(names ...string) flagCondition {
	return func(flags *pflag.FlagSet) bool {
		return slices.ContainsFunc(names, func(name string) bool { return isInUse(flags.Lookup(name)) })
	}
}

// without is true if none of the flags is in use.
func without(names ...string) flagCondition {
	return func(flags *pflag.FlagSet) bool { return !with(names...)(flags) }
}

func both(first, second flagCondition) flagCondition {
	return func(flags *pflag.FlagSet) bool { return first(flags) && second(flags) }
}

// repoIsNotSSH is false if the URL is left to a GitTarget, since it is not known yet.
func repoIsNotSSH(flags *pflag.FlagSet) bool {
	repo := strings.TrimSpace(flags.Lookup("repo").Value.String())
	if repo == "" {
		return false
	}
	// The SSH settings may make a URL of alias:path, and --ssh-config may be what names them.
	user := repository.UserCredentials{SSHConfigFile: flags.Lookup("ssh-config").Value.String()}
	repo, err := user.CompleteURL(repo)
	if err != nil {
		return false
	}
	url, err := remote.ParseURL(repo)
	return err != nil || !url.IsSSH()
}
