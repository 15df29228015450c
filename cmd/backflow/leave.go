package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/backflow-hub/backflow/internal/escape"
	"github.com/backflow-hub/backflow/internal/join"
	"github.com/backflow-hub/backflow/internal/kube"
	"github.com/backflow-hub/backflow/providers/token"
)

type leaveCommand struct {
	hub    hubClusterFlags
	source sourceClusterFlags
	out    output
	dryRun bool
}

func newLeaveCommand() *cobra.Command {
	c := &leaveCommand{}
	cmd := &cobra.Command{
		Use:   "leave NAME",
		Short: "Undo a join, or revoke an agent",
		Long: `Delete the ClusterProvider and the Secrets that join made on the hub, and its accounts on the source.
The files in Git stay.

If the source is not given or does not answer, the hub's part is still deleted, and what is left is printed.

For an agent's cluster, delete the ClusterProvider, which revokes the agent's key at once.`,
		Example: `  backflow leave east --cluster-kubeconfig east.kubeconfig
  backflow leave west   # a cluster that is gone`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			c.out.writer = cmd.OutOrStdout()
			return c.run(cmd.Context(), args[0])
		},
	}
	flags := cmd.Flags()
	c.hub.bind(flags)
	c.source.bind(flags)
	flags.BoolVar(&c.dryRun, "dry-run", false, "print what would be deleted, and delete nothing")
	return cmd
}

func (c *leaveCommand) run(ctx context.Context, name string) error {
	hub, err := c.hub.connect()
	if err != nil {
		return err
	}
	membership, err := join.ReadMembership(ctx, hub, c.hub.namespace, name)
	if err != nil {
		return err
	}
	options := join.LeaveOptions{DryRun: c.dryRun, Deleted: c.printDeleted}
	if c.source.given() && !membership.IsAgent() {
		options.Source, err = c.source.connect(c.hub)
		if err != nil {
			return err
		}
	}

	result, err := join.Leave(ctx, hub, membership, options)
	if membership.IsAgent() && err == nil {
		c.printAgentRemains()
		return nil
	}
	if result.AccountRemains != nil {
		c.printAccountRemains(membership, result.AccountRemains)
	}
	if result.NotJoined {
		c.printNotJoined(membership, options.Source)
	}
	return err
}

func (c *leaveCommand) printDeleted(side join.Side, kind, name string) {
	verb := "deleted"
	if c.dryRun {
		verb = "would delete"
	}
	c.out.linef(plain, "%s: %s the %s %s.", side, verb, kind, name)
}

func (c *leaveCommand) printAccountRemains(membership *join.Membership, cause error) {
	const kinds = "serviceaccount,role,rolebinding,clusterrole,clusterrolebinding"
	c.out.linef(plain, "The account is left on the source (%s).", escape.Message(cause.Error()))
	c.out.linef(plain, "If that cluster still exists, revoke the account's tokens there with:")
	c.out.linef(plain, "  kubectl -n %s delete %s %s --ignore-not-found",
		token.AccountNamespace, kinds, membership.Account)
	if membership.HasRestoreAccount() {
		c.out.linef(plain, "  kubectl -n %s delete %s %s --ignore-not-found",
			token.AccountNamespace, kinds, membership.RestoreAccount())
	}
	if membership.HasAuthors() {
		c.out.linef(plain, "Until then, its API server still sends each write to the hub's author webhook.")
	}
}

func (c *leaveCommand) printAgentRemains() {
	if c.dryRun {
		c.out.linef(plain, "That would revoke the agent's key.")
		return
	}
	c.out.linef(plain, "The agent's key is revoked. Uninstall the agent from its cluster, for example with:")
	c.out.linef(plain, "  helm uninstall backflow-agent --namespace backflow-agent --kube-context CONTEXT")
}

func (c *leaveCommand) printNotJoined(membership *join.Membership, source *kube.Client) {
	c.out.linef(plain, "%s is not joined; there is nothing to delete.", membership.Provider.Name)
	if source == nil {
		return
	}
	c.out.linef(plain, "%s has no account %s. If one is left, check the source and --hub-namespace, "+
		"or list them there with:", source.Config.Host, membership.Account)
	c.out.linef(plain, "  kubectl -n %s get serviceaccounts", token.AccountNamespace)
}
