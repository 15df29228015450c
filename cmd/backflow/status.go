package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/backflow-hub/backflow/internal/escape"
	"github.com/backflow-hub/backflow/internal/kube"
	"github.com/backflow-hub/backflow/internal/phrase"
	"github.com/backflow-hub/backflow/internal/view"
)

type statusCommand struct {
	hub       hubClusterFlags
	format    string
	namespace string
}

func newStatusCommand() *cobra.Command {
	c := &statusCommand{}
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show each cluster of the fleet, what is wrong with it, the standbys and the pull requests",
		Example: `  backflow status --context hub
  backflow status -n pay
  backflow status -o json | jq -r '.clusters[] | select(.ready | not) | .name'`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd.Context(), cmd.OutOrStdout()) },
	}
	flags := cmd.Flags()
	c.hub.bind(flags)
	flags.StringVarP(&c.format, "output", "o", "table", "table, or json with every problem in full")
	flags.StringVarP(&c.namespace, "namespace", "n", "",
		"only the mirrors of this hub namespace, which needs no access outside it")
	return cmd
}

func (c *statusCommand) run(ctx context.Context, stdout io.Writer) error {
	if c.format != "table" && c.format != "json" {
		return fmt.Errorf("--output is table or json, not %q", c.format)
	}
	hub, err := c.hub.connect()
	if err != nil {
		return err
	}
	fleet, err := view.ReadFleet(ctx, hub, view.FleetQuery{HubNamespace: c.hub.namespace, Namespace: c.namespace})
	if apierrors.IsForbidden(err) && c.namespace == "" {
		return fmt.Errorf("%w; to see the mirrors of one namespace, use -n", kube.HubReadError(err))
	}
	if err != nil {
		return kube.HubReadError(err)
	}
	if c.format == "json" {
		out := output{writer: stdout}
		return out.printJSON(fleet)
	}
	if err := c.printTable(stdout, fleet); err != nil {
		return err
	}
	if err := printStandbys(stdout, fleet.Restores); err != nil {
		return err
	}
	return printHandEdits(stdout, fleet)
}

func (c *statusCommand) printTable(stdout io.Writer, fleet view.Fleet) error {
	table := tabwriter.NewWriter(stdout, 0, 0, 3, ' ', 0)
	switch {
	case len(fleet.Clusters) > 0:
		_, _ = fmt.Fprintln(table, "CLUSTER\tVERSION\tTARGETS\tSTREAMS\tLAST PUSH\tPROBLEM")
	case c.namespace != "":
		_, _ = fmt.Fprintf(table, "The namespace %s has no GitTargets.\n", escape.Line(c.namespace))
	default:
		_, _ = fmt.Fprintln(table, "The hub has no clusters. Add one with backflow join or backflow token create.")
	}
	for _, cluster := range fleet.Clusters {
		_, _ = fmt.Fprintln(table, clusterRow(cluster))
	}
	for _, problem := range fleet.Problems {
		_, _ = fmt.Fprintln(table, escape.Message(problem.String()))
	}
	return table.Flush()
}

func clusterRow(cluster *view.Cluster) string {
	lastPush := "-"
	if !cluster.LastPushTime.IsZero() {
		lastPush = duration.HumanDuration(time.Since(cluster.LastPushTime)) + " ago"
	}
	problem := "-"
	if len(cluster.Problems) > 0 {
		problem = cluster.Problems[0].String() + phrase.AndMore(len(cluster.Problems)-1)
	}
	return fmt.Sprintf("%s\t%s\t%s\t%s\t%s\t%s",
		escape.Line(cluster.Name), escape.Line(cmp.Or(cluster.Version, "-")),
		cluster.Targets, cluster.Streams, lastPush, escape.Message(problem))
}
