package main

import (
	"context"
	"fmt"
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/backflow-hub/backflow/internal/kube"
	"github.com/backflow-hub/backflow/internal/mcpserver"
	"github.com/backflow-hub/backflow/internal/view"
)

type mcpCommand struct{ localFlags }

func newMCPCommand() *cobra.Command {
	c := &mcpCommand{}
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Offer the history to an assistant",
		Long: `Serve the Model Context Protocol on standard input and output, for an assistant
that starts this command. Its tools list changes, show objects and their diffs,
compare clusters and list images. They only read, and mask sensitive values.
With --target, --hub-context or --hub-kubeconfig, one more shows the hub's status.
Findings are those of the checks that flags name, or else the hub's.`,
		Example: `  # The command to give an assistant, for a local clone
  backflow mcp --repo /home/alice/fleet

  # For a repository on a Git host, and the hub that writes to it
  backflow mcp --repo git@git.example.com:ops/fleet.git --path clusters --hub-context hub`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd.Context()) },
	}
	c.bind(cmd)
	c.bindChecks(cmd)
	flags := cmd.Flags()
	flags.Lookup("hub-kubeconfig").Usage = "kubeconfig of the hub cluster (default: KUBECONFIG, or ~/.kube/config)"
	flags.Lookup("hub-context").Usage = "context of the hub cluster (default: the current one)"
	flags.StringVar(&c.repo.hub.namespace, "hub-namespace", "backflow-system", "namespace that the hub runs in")
	return cmd
}

func (c *mcpCommand) run(ctx context.Context) error {
	if err := c.refuseCluster(); err != nil {
		return err
	}
	options := mcpserver.Options{Version: currentBuild().Version}
	// The current context alone is no sign that the user has a hub, or wants an assistant to read it.
	var hub *kube.Client
	if flags := c.repo.hub; c.repo.targetName != "" || flags.kubeconfig != "" || flags.context != "" {
		var err error
		if hub, err = flags.connect(); err != nil {
			return err
		}
		options.Fleet = func(ctx context.Context, namespace string) (view.Fleet, error) {
			return readFleetForAssistant(ctx, hub, view.FleetQuery{HubNamespace: flags.namespace, Namespace: namespace})
		}
	}
	history, err := c.open(ctx)
	if err != nil {
		return err
	}
	defer history.Close()
	options.History = history
	if hub != nil && !c.checks.isSet() {
		options.HubFindings = func(ctx context.Context) (view.Access, error) {
			return view.ReadHubReports(ctx, hub, history.Target())
		}
	}

	if isTerminal(os.Stdin) {
		notef("Waiting for an assistant's requests on standard input. Press Ctrl-C to stop.")
	}
	err = mcpserver.New(options).Run(ctx, &mcp.StdioTransport{})
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("talking to the assistant: %w", err)
	}
	// A client may end the server with a signal.
	return nil
}

func readFleetForAssistant(ctx context.Context, hub *kube.Client, query view.FleetQuery) (view.Fleet, error) {
	fleet, err := view.ReadFleet(ctx, hub, query)
	switch {
	case err == nil:
		return fleet, nil
	case apierrors.IsForbidden(err) && query.Namespace == "":
		return fleet, fmt.Errorf("%w; to see the mirrors of one namespace, give hubNamespace", kube.HubReadError(err))
	}
	return fleet, kube.HubReadError(err)
}
