package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/klog/v2"

	"github.com/backflow-hub/backflow/engine/commit"
	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/engine/standalone"
	"github.com/backflow-hub/backflow/internal/escape"
)

type mirrorFlags struct {
	standalone.Options
	repo                     repoFlags
	kube                     kubeFlags
	out                      output
	selector, prune, keyFile string
	recipients               []string
	watch                    bool
	// sensitiveGiven is true if --additional-sensitive-resources was given, even with no type.
	sensitiveGiven bool
	timeout        time.Duration
}

func newMirrorCommand() *cobra.Command {
	m := &mirrorFlags{}
	cmd := &cobra.Command{
		Use:   "mirror --repo REPO",
		Short: "Mirror one cluster into a repository, with no hub",
		Long: "Mirror one cluster into a repository, with no hub and no CRDs: once, or continuously with --watch.\n\n" +
			"By default it takes all that people wrote, in every namespace and cluster-scoped. Secrets are left out unless --age-recipient is given. " +
			"A local folder that is missing or empty becomes a new repository.",
		Example: "  backflow mirror --repo ./mirror\n" +
			"  backflow mirror --repo git@example.com:me/mirror.git --path prod --age-recipient age1...\n" +
			"  backflow mirror --repo ./mirror -n shop --resources deploy,cm --watch",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			m.sensitiveGiven = cmd.Flags().Changed("additional-sensitive-resources")
			return m.run(cmd.Context())
		},
	}
	m.repo.bind(cmd)
	m.kube.bind(cmd)
	m.out.bind(cmd)
	f := cmd.Flags()
	f.StringSliceVar(&m.Resources, "resources", nil, `types to mirror, named as in kubectl (default "*": all that people wrote)`)
	f.StringSliceVar(&m.Exclude, "exclude", nil, "types to leave out")
	f.StringVarP(&m.selector, "selector", "l", "", "only objects with these labels")
	f.StringSliceVar(&m.recipients, "age-recipient", nil, "age public keys to encrypt Secrets to")
	f.StringSliceVar(&m.Sensitive, "additional-sensitive-resources", nil, "types to treat like Secrets")
	f.StringVar(&m.keyFile, "fingerprint-key-file", "", "file of the HMAC key that shows a Secret is unchanged, made on first use (default: backflow/fingerprint.key in the user's config folder)")
	f.StringVar(&m.prune, "prune", "", "remove the documents of deleted objects: Always, OnEvent or Never (default: Always, or the target's mode)")
	f.BoolVar(&m.Adopt, "adopt", false, "take over a folder that another cluster, the hub or a person wrote, and prune it")
	f.StringVar(&m.Settings.Committer.Name, "committer-name", "Backflow", "name on the commits")
	f.StringVar(&m.Settings.Committer.Email, "committer-email", "noreply@backflow.dev", "address on the commits")
	f.BoolVarP(&m.watch, "watch", "w", false, "keep mirroring until interrupted")
	f.DurationVar(&m.Settings.Window, "commit-window", 5*time.Second, "with --watch, the quiet time that ends a commit; 0s is a commit per change")
	f.DurationVar(&m.timeout, "timeout", 10*time.Minute, "longest time for a run without --watch; 0 is no limit")
	_ = cmd.RegisterFlagCompletionFunc("prune", cobra.FixedCompletions([]string{"Always", "OnEvent", "Never"}, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (m *mirrorFlags) run(ctx context.Context) error {
	// client-go would repeat, in its own format, the errors that are reported here.
	klog.SetLogger(logr.Discard())
	if !m.watch && m.timeout > 0 {
		var cancel func()
		ctx, cancel = context.WithTimeoutCause(ctx, m.timeout, fmt.Errorf("not finished after %s; raise --timeout", m.timeout))
		defer cancel()
	}
	stop := doing("Mirroring the cluster")
	defer stop()
	m.Waiting = func(err error) { note("Waiting for the repository: %s", escape.Message(err.Error())) }
	if err := m.configure(ctx); err != nil {
		return mirrorError(ctx, err)
	}
	report := &mirrorReport{flags: m}
	if m.watch {
		m.Progress = func(r standalone.Result) {
			stop()
			report.progress(r)
		}
	}
	result, err := standalone.Run(ctx, m.Options)
	if stop(); err != nil {
		return mirrorError(ctx, err)
	}
	return report.finish(result)
}

// mirrorError says why the context ended, where that is the cause.
func mirrorError(ctx context.Context, err error) error {
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded) && !errors.Is(err, context.Cause(ctx)):
		return context.Cause(ctx)
	case errors.Is(err, context.Canceled):
		return errors.New("interrupted before the first snapshot was confirmed")
	}
	return err
}

// configure fills in the options. It makes files only once every flag has been checked.
func (m *mirrorFlags) configure(ctx context.Context) error {
	scope, err := parseScope(nil, m.kube.namespaces, m.selector)
	if err != nil {
		return err
	}
	m.Namespaces, m.Selector = slices.Compact(slices.Sorted(slices.Values(scope.Namespaces))), scope.Selector
	for _, name := range m.Namespaces {
		if validation.IsDNS1123Label(name) != nil {
			return fmt.Errorf("%q cannot name a namespace; for all of them, leave out -n", name)
		}
	}
	if m.Settings.Window < 0 || m.timeout < 0 {
		return errors.New("--commit-window and --timeout must not be negative")
	}
	if m.Config, _, err = m.kube.connection(); err != nil {
		return err
	}
	m.Cluster = m.clusterName()
	l, err := m.repo.resolve(ctx)
	if err != nil {
		return err
	}
	if err := m.followTarget(l); err != nil {
		return err
	}
	if l.target != nil && m.repo.repo == "" {
		if err := checkGrant(ctx, l.hub, l.target, m.Namespaces); err != nil {
			return err
		}
	}
	var known bool
	if m.Prune, known = commit.ParsePrune(cmp.Or(m.prune, "Always")); !known {
		return fmt.Errorf("--prune is Always, OnEvent or Never, not %q", m.prune)
	}
	if m.Sealer, err = newSealer(m.recipients, m.keyFile, l.localDir); err != nil {
		return err
	}
	if m.Settings.Remote, m.Branch, m.Path = l.remote, l.branch, l.path; l.remote == nil {
		if m.Settings.Remote, err = remote.NewLocal(l.localDir); err != nil {
			return err
		}
	}
	if m.Branch == "" {
		if m.Branch, err = m.Settings.Remote.DefaultBranch(ctx); err != nil {
			return fmt.Errorf("cannot read the repository: %w", err)
		}
	}
	return nil
}

// followTarget takes from a GitTarget, if there is one, what decides its folder's bytes.
func (m *mirrorFlags) followTarget(l *location) error {
	t := l.target
	if t == nil {
		return nil
	}
	m.Layout, m.prune = folder.Layout(t.Spec.Placement), cmp.Or(m.prune, string(t.Spec.Prune.Mode), "OnEvent")
	if m.repo.repo+m.repo.branch+m.repo.path == "" {
		m.Owner = t.Status.ClusterID
	}
	m.Ignore, m.HubSensitive = l.ignored(), t.Status.SensitiveResources
	// A hub that reports them lists at least Secrets.
	if len(m.HubSensitive) == 0 && !m.sensitiveGiven {
		return errors.New("the target's status does not say which types the hub encrypts, because no hub has seen " +
			"the target yet, or the hub or its CRDs are older; give the hub's --additional-sensitive-resources " +
			`here, or --additional-sensitive-resources="" if it has none`)
	}
	if e := t.Spec.Encryption; e != nil && e.Age.Enabled && len(m.recipients) == 0 {
		// Encrypting to only some of its recipients would lock the others out.
		if m.recipients = e.Age.Recipients.PublicKeys; e.Age.Recipients.ExtractFromSecret {
			return errors.New("the target takes recipients from a Secret, which is not read here; give them all with --age-recipient")
		}
	}
	return nil
}

// clusterName is the context's name, or inside a Pod the server's.
func (m *mirrorFlags) clusterName() string {
	name := m.kube.overrides.CurrentContext
	if config, err := loadKubeconfig(m.kube.kubeconfig, m.kube.overrides).RawConfig(); err == nil {
		name = cmp.Or(name, config.CurrentContext)
	}
	if server, err := url.Parse(m.Config.Host); err == nil {
		name = cmp.Or(name, server.Host)
	}
	return cmp.Or(escape.Message(name), "cluster")
}
