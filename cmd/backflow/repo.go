package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/remote"
)

// repoFlags are how a command finds its repository.
type repoFlags struct {
	repo, branch, path, target, at string
	hub                            hubAccess
	sshKey, knownHosts             string
}

// location is a folder on a branch of a repository.
type location struct {
	// Either remote is set, or localDir, which is as the user gave it and may not exist.
	remote   *remote.Remote
	localDir string
	// The empty branch is the repository's HEAD.
	branch, path string
	// pathGiven is false where path is the default.
	pathGiven bool
	// These are nil without --target.
	target   *api.GitTarget
	provider *api.GitProvider
	hub      client.Reader
}

// ignored lists the fields that the target, if there is one, leaves alone.
func (l *location) ignored() (rules []manifest.Ignore) {
	if l.target != nil {
		for _, rule := range l.target.Spec.IgnoreFields {
			rules = append(rules, manifest.Ignore(rule))
		}
	}
	return rules
}

func (r *repoFlags) bind(cmd *cobra.Command) {
	f := cmd.Flags()
	f.StringVar(&r.repo, "repo", "", "URL of the repository, or a local clone")
	f.StringVar(&r.branch, "branch", "", "branch (default: the repository's HEAD)")
	f.StringVar(&r.path, "path", "", `folder, from the root of the repository (default ".")`)
	f.StringVar(&r.target, "target", "", "GitTarget, as NAMESPACE/NAME, that gives --repo, --branch and --path")
	f.StringVar(&r.hub.kubeconfig, "hub-kubeconfig", "", "kubeconfig of the hub cluster, for --target (default: KUBECONFIG, or ~/.kube/config)")
	f.StringVar(&r.hub.context, "hub-context", "", "context of the hub cluster, for --target (default: the current one)")
	f.StringVar(&r.sshKey, "ssh-key", "", "file of an SSH private key (default: the SSH agent, then ~/.ssh/id_*)")
	f.StringVar(&r.knownHosts, "known-hosts", "", "file of SSH host keys (default: ~/.ssh/known_hosts)")
	_ = cmd.MarkFlagDirname("repo")
	for _, name := range []string{"branch", "path", "target", "hub-context"} {
		_ = cmd.RegisterFlagCompletionFunc(name, cobra.NoFileCompletions)
	}
}

func (r *repoFlags) resolve(ctx context.Context) (l *location, err error) {
	l = &location{branch: strings.TrimPrefix(r.branch, "refs/heads/"), path: r.path}
	repo := strings.TrimSpace(r.repo)
	switch {
	case r.target != "":
		if err := r.readTarget(ctx, l); err != nil {
			return nil, err
		}
		repo, l.branch, l.path = cmp.Or(repo, l.provider.Spec.URL), cmp.Or(l.branch, l.target.Spec.Branch), cmp.Or(l.path, l.target.Spec.Path)
	case repo == "":
		return nil, errors.New("name the repository with --repo (a URL, or a local clone), or with --target")
	}
	l.pathGiven = l.path != ""
	if l.path, err = folder.CleanPath(cmp.Or(l.path, ".")); err != nil {
		return nil, fmt.Errorf("--path: %w", err)
	}
	if l.branch == "HEAD" {
		l.branch = ""
	} else if err := remote.CheckBranch(l.branch); l.branch != "" && err != nil {
		return nil, fmt.Errorf("--branch: %w", err)
	}
	url, err := remote.ParseURL(repo)
	if dir := strings.TrimPrefix(repo, "file://"); err != nil && !strings.Contains(dir, "://") && r.repo != "" {
		l.localDir = dir
		return l, nil
	} else if err != nil {
		return nil, errors.New("the repository's URL must be https://, http://, ssh:// or user@host:path")
	}
	credentials, err := r.credentials(ctx, url)
	if err != nil {
		return nil, err
	}
	l.remote, err = remote.New(url, credentials)
	return l, err
}

// readTarget reads no Secret: whoever runs a command brings their own access to Git.
func (r *repoFlags) readTarget(ctx context.Context, l *location) error {
	namespace, name, _ := strings.Cut(r.target, "/")
	if namespace == "" || name == "" {
		return fmt.Errorf("--target is NAMESPACE/NAME, not %q", r.target)
	}
	hub, err := r.hub.connect()
	if err != nil {
		return fmt.Errorf("%w; check --hub-kubeconfig and --hub-context", err)
	}
	get := func(kind, name string, into client.Object) error {
		switch err := hub.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, into); {
		case apierrors.IsNotFound(err):
			return fmt.Errorf("the hub cluster has no %s %s/%s", kind, namespace, name)
		case apimeta.IsNoMatchError(err):
			return errors.New("the hub cluster lacks Backflow's CRDs; check --hub-kubeconfig and --hub-context")
		case err != nil:
			return hubReadError(err)
		}
		return nil
	}
	l.target, l.provider, l.hub = &api.GitTarget{}, &api.GitProvider{}, hub
	if err := get("GitTarget", name, l.target); err != nil {
		return err
	}
	return get("GitProvider", l.target.Spec.ProviderRef.Name, l.provider)
}
