package main

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/backflow-hub/backflow/internal/join"
	"github.com/backflow-hub/backflow/internal/kube"
)

var errNoSource = errors.New("name the source with --cluster-kubeconfig or --cluster-context")

type joinCommand struct {
	hub    hubClusterFlags
	source sourceClusterFlags
	out    output

	server       string
	caFile       string
	labels       []string
	namespaces   []string
	override     bool
	allResources bool
	everything   bool
	authors      bool
	webhookURL   string
	allowRestore bool
	dryRun       bool
	timeout      time.Duration
}

func newJoinCommand() *cobra.Command {
	c := &joinCommand{}
	cmd := &cobra.Command{
		Use:   "join NAME",
		Short: "Give the hub read access to a cluster",
		Long: `Make a ServiceAccount on a source cluster that can only list, watch and renew its own token,
store its kubeconfig on the hub, create the ClusterProvider NAME, and wait until it is ready.

Joining again grants the API groups that are new, and keeps every setting that no flag names.

With --authors, the source's API server tells the hub who makes each change. For a ClusterProvider with no
kubeconfig, which is the hub's own cluster, that is all that join does.

With --allow-restore, a second ServiceAccount may write to the source. Only FleetRestores use it, and only if the hub
runs with --allow-restore too. --allow-restore=false deletes it.`,
		Example: `  backflow join east --cluster-kubeconfig east.kubeconfig --label env=prod --allow-namespace team
  backflow join west --context hub --cluster-context west --cluster-server https://west.internal:6443
  backflow join east --cluster-context east --everything --allow-namespace platform
  backflow join east --cluster-context east --allow-namespace pay=pay,pay-test --dry-run
  backflow join east --cluster-context east --authors
  backflow join standby --cluster-context standby --allow-restore
  backflow join default --authors`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			c.out.writer = cmd.OutOrStdout()
			options, err := c.newOptions(cmd.Flags())
			if err != nil {
				return err
			}
			return c.run(cmd.Context(), args[0], options)
		},
	}
	flags := cmd.Flags()
	c.hub.bind(flags)
	c.source.bind(flags)
	flags.StringVar(&c.server, "cluster-server", "",
		"URL at which the hub reaches the source (default: the one in its kubeconfig)")
	flags.StringVar(&c.caFile, "cluster-ca-file", "",
		"PEM file of the CA that the hub trusts there (default: the one in its kubeconfig)")
	flags.StringSliceVar(&c.labels, "label", nil, "label of the ClusterProvider, as KEY=VALUE; KEY- removes one")
	flags.StringArrayVar(&c.namespaces, "allow-namespace", nil, "hub namespace whose GitTargets may use the source; "+
		"NAME=SOURCE,SOURCE lets it read just those source namespaces, and NAME- removes one")
	flags.BoolVar(&c.everything, "everything", false,
		"let the allowed namespaces mirror the whole cluster: --all-resources and --allow-source-namespace-override")
	flags.BoolVar(&c.override, "allow-source-namespace-override", false,
		"let WatchRules read source namespaces other than the one named like their own")
	flags.BoolVar(&c.allResources, "all-resources", false,
		"also let the hub read Secrets, which Helm releases need, and API groups that are installed later")
	flags.BoolVar(&c.authors, "authors", false,
		"register the hub's admission webhook in the source, so that commits name who made each change")
	flags.StringVar(&c.webhookURL, "webhook-url", "",
		"URL at which the source reaches that webhook (default: the hub's --author-webhook-url)")
	flags.BoolVar(&c.allowRestore, "allow-restore", false,
		"make a second account, with which FleetRestores may write anything to the source")
	flags.BoolVar(&c.dryRun, "dry-run", false, "print the objects, and write nothing")
	flags.DurationVar(&c.timeout, "timeout", time.Minute, "how long to wait for the hub; 0 does not wait")
	return cmd
}

// newOptions sets only the options whose flags were given, so that the rest keep their values from an earlier join.
func (c *joinCommand) newOptions(flags *pflag.FlagSet) (join.Options, error) {
	// The hub's own cluster needs no source, so these flags wait until it is known which cluster is meant.
	mayBeOwnCluster := flags.Changed("authors") || flags.Changed("webhook-url") || flags.Changed("allow-restore")
	if !c.source.given() && !mayBeOwnCluster {
		return join.Options{}, errNoSource
	}
	if c.timeout < 0 {
		return join.Options{}, errors.New("--timeout must not be negative")
	}
	edits, err := join.ParseNamespaceEdits(c.namespaces)
	if err != nil {
		return join.Options{}, err
	}

	options := join.Options{Labels: c.labels, Namespaces: edits}
	// The two flags that --everything stands for can each override it, so it comes first.
	if c.everything {
		options.AllResources = new(true)
		options.AllowSourceNamespaceOverride = new(true)
	}
	if flags.Changed("all-resources") {
		options.AllResources = &c.allResources
	}
	if flags.Changed("allow-source-namespace-override") {
		options.AllowSourceNamespaceOverride = &c.override
	}
	if flags.Changed("cluster-server") {
		options.Server = &c.server
	}
	if flags.Changed("cluster-ca-file") {
		options.CAFile = &c.caFile
	}
	if flags.Changed("authors") {
		options.Authors = &c.authors
	}
	if flags.Changed("webhook-url") {
		options.WebhookURL = &c.webhookURL
	}
	if flags.Changed("allow-restore") {
		options.AllowRestore = &c.allowRestore
	}
	return options, nil
}

func (c *joinCommand) run(ctx context.Context, name string, options join.Options) error {
	hub, err := c.hub.connect()
	if err != nil {
		return err
	}
	if options.Authors != nil || options.WebhookURL != nil || options.AllowRestore != nil {
		own, err := join.PlanOwnCluster(ctx, hub, c.hub.namespace, name, options)
		if err != nil {
			return err
		}
		if own != nil {
			return c.joinOwnCluster(ctx, hub, own, options)
		}
	}
	current, err := join.ReadMembership(ctx, hub, c.hub.namespace, name)
	if err != nil {
		return err
	}
	if !c.source.given() && !current.IsAgent() {
		return errNoSource
	}
	source, err := c.source.connect(c.hub)
	if err != nil {
		return err
	}
	plan, err := join.NewPlan(ctx, hub, source, current, options)
	if err != nil {
		return err
	}
	for _, warning := range plan.Warnings {
		notef("Warning: %s", warning)
	}
	if c.dryRun {
		return c.printPlan(plan)
	}
	return c.apply(ctx, hub, source, plan)
}

func (c *joinCommand) apply(ctx context.Context, hub, source *kube.Client, plan *join.Plan) error {
	if err := plan.ApplyToSource(ctx, source); err != nil {
		return err
	}
	c.printAccount(plan.Desired)
	if err := plan.ApplyToHub(ctx, hub); err != nil {
		return err
	}
	c.printProvider(plan.Desired)
	c.printRestore(plan)
	if err := plan.RegisterWebhook(ctx, source); err != nil {
		return err
	}
	if plan.Webhook != nil {
		c.printWebhook(plan.Webhook)
	} else if plan.RemovesWebhook() {
		c.printAuthorsOff()
	}
	if c.timeout == 0 {
		return nil
	}
	ready, err := join.WaitUntilReady(ctx, hub, plan.Desired, c.timeout)
	if err != nil {
		return err
	}
	c.printReady(plan.Desired.Provider.Name, ready)
	return c.awaitWebhook(ctx, source, plan.Desired.Provider.Name, plan.Webhook)
}
