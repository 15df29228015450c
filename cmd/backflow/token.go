package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/internal/join"
	"github.com/backflow-hub/backflow/internal/registration"
	"github.com/backflow-hub/backflow/internal/tunnel"
)

// maxTokenTTL is far below what the CRD's form of a duration can hold.
const maxTokenTTL = 365 * 24 * time.Hour

type tokenCreateCommand struct {
	hub hubClusterFlags

	labels       []string
	namespaces   []string
	override     bool
	allResources bool
	everything   bool
	allowRestore bool
	ttl          time.Duration
	maxUses      int32
	hubURL       string
	image        string
}

func newTokenCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "token",
		Short: "Make tokens with which agents register",
		// Without these, cobra answers an unknown subcommand with the help on stdout, which a script takes for a token.
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newTokenCreateCommand())
	return cmd
}

func newTokenCreateCommand() *cobra.Command {
	c := &tokenCreateCommand{}
	cmd := &cobra.Command{
		Use:   "create NAME",
		Short: "Make a token with which an agent registers its cluster",
		Long: `Create the ClusterRegistrationToken NAME. Print the token on stdout, and the command that installs
an agent on stderr. The hub keeps only a hash, so the token cannot be shown again.

The token decides the labels of the new ClusterProvider, and who may use it. A used or expired token of the same
name is replaced.`,
		Example: `  TOKEN=$(backflow token create east --hub-url https://agents.example.com --allow-namespace team)
  backflow token create stores --max-uses 50 --ttl 24h --label tier=edge --allow-namespace platform > token`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := c.parseFlags(cmd.Flags()); err != nil {
				return err
			}
			return c.run(cmd.Context(), args[0], cmd.OutOrStdout())
		},
	}
	flags := cmd.Flags()
	c.hub.bind(flags)
	flags.StringSliceVar(&c.labels, "label", nil, "label of the ClusterProvider, as KEY=VALUE")
	flags.StringArrayVar(&c.namespaces, "allow-namespace", nil, "hub namespace whose GitTargets may use the source; "+
		"NAME=SOURCE,SOURCE lets it read just those source namespaces")
	flags.BoolVar(&c.everything, "everything", false,
		"let the allowed namespaces mirror the whole cluster: --all-resources and --allow-source-namespace-override")
	flags.BoolVar(&c.override, "allow-source-namespace-override", false,
		"let WatchRules read source namespaces other than the one named like their own")
	flags.BoolVar(&c.allResources, "all-resources", false,
		"print an install command that also lets the agent read Secrets, and API groups that are installed later")
	flags.BoolVar(&c.allowRestore, "allow-restore", false,
		"print an install command that also makes an account with which FleetRestores may write to the cluster")
	flags.DurationVar(&c.ttl, "ttl", time.Hour, "how long the token works")
	flags.Int32Var(&c.maxUses, "max-uses", 1, "how many clusters it may register")
	flags.StringVar(&c.hubURL, "hub-url", "", "URL at which agents reach the hub, for the install command")
	flags.StringVar(&c.image, "image-repository", "", "repository of Backflow's image, for the install command")
	return cmd
}

func (c *tokenCreateCommand) parseFlags(flags *pflag.FlagSet) error {
	if !flags.Changed("all-resources") {
		c.allResources = c.everything
	}
	if !flags.Changed("allow-source-namespace-override") {
		c.override = c.everything
	}
	_, err := tunnel.ParseHubURL(c.hubURL)
	switch {
	case c.hubURL != "" && err != nil:
		return err
	case c.ttl < time.Second || c.ttl > maxTokenTTL:
		return fmt.Errorf("--ttl must be from 1s to %.0fh", maxTokenTTL.Hours())
	case c.maxUses < 1:
		return errors.New("--max-uses must be at least 1")
	}
	return nil
}

// newSpec reads the flags that describe the ClusterProvider as join does.
func (c *tokenCreateCommand) newSpec() (fleetapi.ClusterRegistrationTokenSpec, error) {
	edits, err := join.ParseNamespaceEdits(c.namespaces)
	if err != nil {
		return fleetapi.ClusterRegistrationTokenSpec{}, err
	}
	provider := &api.ClusterProvider{}
	err = join.ApplyOptions(provider, join.Options{Labels: c.labels, Namespaces: edits})
	return fleetapi.ClusterRegistrationTokenSpec{
		TTL:                          metav1.Duration{Duration: c.ttl.Round(time.Second)},
		MaxUses:                      c.maxUses,
		Labels:                       provider.Labels,
		AllowedNamespaces:            provider.Spec.AllowedNamespaces,
		AllowSourceNamespaceOverride: c.override,
		Grants:                       provider.Spec.GetGrants(),
	}, err
}

func (c *tokenCreateCommand) run(ctx context.Context, name string, stdout io.Writer) error {
	spec, err := c.newSpec()
	if err != nil {
		return err
	}
	hub, err := c.hub.connect()
	if err != nil {
		return err
	}
	if err := registration.CreateToken(ctx, hub, name, spec, stdout); err != nil {
		return err
	}
	c.printInstructions(name, spec)
	return nil
}
