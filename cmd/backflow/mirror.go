package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/klog/v2"

	"github.com/backflow-hub/backflow/engine/scope"
	"github.com/backflow-hub/backflow/engine/standalone"
	"github.com/backflow-hub/backflow/internal/escape"
	"github.com/backflow-hub/backflow/internal/mirror"
)

type mirrorCommand struct {
	repo    repoFlags
	kubectl kubectlFlags
	out     output

	options  mirror.Options
	selector string
	watch    bool
	timeout  time.Duration
}

func newMirrorCommand() *cobra.Command {
	c := &mirrorCommand{}
	cmd := &cobra.Command{
		Use:   "mirror --repo REPO",
		Short: "Mirror one cluster into a repository, with no hub",
		Long: "Mirror one cluster into a repository, with no hub and no CRDs: once, or continuously with --watch.\n\n" +
			"By default it takes all that people wrote, in every namespace and cluster-scoped. " +
			"Secrets are left out unless --age-recipient or --kms-recipient is given. " +
			"A local folder that is missing or empty becomes a new repository.",
		Example: `  backflow mirror --repo ./mirror
  backflow mirror --repo git@example.com:me/mirror.git --path prod --age-recipient age1...
  backflow mirror --repo ./mirror --helm-releases --age-recipient age1...
  backflow mirror --repo ./mirror -n shop --resources deploy,cm --watch`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			c.options.SensitiveGiven = cmd.Flags().Changed("additional-sensitive-resources")
			return c.run(cmd.Context())
		},
	}
	flags := cmd.Flags()
	c.repo.bind(cmd)
	c.kubectl.bind(flags)
	c.out.bind(cmd)

	engine := &c.options.Engine
	flags.StringSliceVar(&engine.Resources, "resources", nil,
		`types to mirror, named as in kubectl (default "*": all that people wrote)`)
	flags.StringSliceVar(&engine.Exclude, "exclude", nil, "types to leave out")
	flags.BoolVar(&engine.HelmReleases, "helm-releases", false,
		"also mirror Helm's releases, with their values and records if there is a key to encrypt them to")
	flags.StringVarP(&c.selector, "selector", "l", "", "only objects with these labels")
	flags.StringSliceVar(&c.options.Recipients.Age, "age-recipient", nil, "age public keys to encrypt Secrets to")
	flags.StringSliceVar(&c.options.Recipients.KMS, "kms-recipient", nil,
		"keys in AWS KMS, Google Cloud KMS, Azure Key Vault or Vault to encrypt Secrets to, named as for sops")
	flags.StringSliceVar(&engine.Sensitive, "additional-sensitive-resources", nil, "types to treat like Secrets")
	flags.StringVar(&c.options.FingerprintKeyFile, "fingerprint-key-file", "",
		"file of the HMAC key that shows a Secret is unchanged, made on first use "+
			"(default: backflow/fingerprint.key in the user's config folder)")
	flags.StringVar(&c.options.Prune, "prune", "",
		"remove the documents of deleted objects: Always, OnEvent or Never (default: Always, or the target's mode)")
	flags.BoolVar(&engine.Adopt, "adopt", false,
		"take over a folder that another cluster, the hub or a person wrote, and prune it")
	flags.StringVar(&engine.Settings.Committer.Name, "committer-name", "Backflow", "name on the commits")
	flags.StringVar(&engine.Settings.Committer.Email, "committer-email", "noreply@backflow.dev",
		"address on the commits")
	flags.BoolVarP(&c.watch, "watch", "w", false, "keep mirroring until interrupted")
	flags.DurationVar(&engine.Settings.Window, "commit-window", 5*time.Second,
		"with --watch, the quiet time that ends a commit; 0s is a commit per change")
	flags.DurationVar(&c.timeout, "timeout", 10*time.Minute, "longest time for a run without --watch; 0 is no limit")
	completeWith(cmd, "prune", "Always", "OnEvent", "Never")
	return cmd
}

func (c *mirrorCommand) run(ctx context.Context) error {
	// client-go would repeat, in its own format, the errors that are reported here.
	klog.SetLogger(logr.Discard())
	if !c.watch && c.timeout > 0 {
		timedOut := fmt.Errorf("not finished after %s; raise --timeout", c.timeout)
		var cancel func()
		ctx, cancel = context.WithTimeoutCause(ctx, c.timeout, timedOut)
		defer cancel()
	}
	stop := c.repo.showActivity("Mirroring the cluster")
	defer stop()

	options, err := c.newEngineOptions(ctx)
	if err != nil {
		return explainEarlyEnd(ctx, err)
	}
	printer := &mirrorPrinter{out: &c.out, options: options}
	options.Waiting = func(err error) { notef("Waiting for the repository: %s", escape.Message(err.Error())) }
	if c.watch {
		options.Progress = func(result standalone.Result) {
			stop()
			printer.printProgress(result)
		}
	}
	result, err := standalone.Run(ctx, options)
	stop()
	if err != nil {
		return explainEarlyEnd(ctx, err)
	}
	return printer.printFinal(result)
}

func (c *mirrorCommand) newEngineOptions(ctx context.Context) (standalone.Options, error) {
	options := c.options
	inScope, err := scope.Parse(nil, c.kubectl.namespaces, c.selector)
	if err != nil {
		return standalone.Options{}, err
	}
	options.Engine.Selector = inScope.Selector
	options.Engine.Namespaces = slices.Compact(slices.Sorted(slices.Values(inScope.Namespaces)))
	for _, name := range options.Engine.Namespaces {
		if len(validation.IsDNS1123Label(name)) > 0 {
			return standalone.Options{}, fmt.Errorf("%q cannot name a namespace; for all of them, leave out -n", name)
		}
	}
	if options.Engine.Settings.Window < 0 || c.timeout < 0 {
		return standalone.Options{}, errors.New("--commit-window and --timeout must not be negative")
	}

	config, _, err := c.kubectl.load()
	if err != nil {
		return standalone.Options{}, err
	}
	options.Engine.Config = config
	options.Engine.Cluster = c.kubectl.clusterName(config)
	repo, err := c.repo.open(ctx)
	if err != nil {
		return standalone.Options{}, err
	}
	return mirror.Configure(ctx, repo, options)
}

// explainEarlyEnd replaces an error that the timeout or a signal has caused with one that says so.
func explainEarlyEnd(ctx context.Context, err error) error {
	timedOut := errors.Is(ctx.Err(), context.DeadlineExceeded)
	switch {
	case timedOut && !errors.Is(err, context.Cause(ctx)):
		return context.Cause(ctx)
	case errors.Is(err, context.Canceled):
		return errors.New("interrupted before the first snapshot was confirmed")
	}
	return err
}
