package main

import (
	"cmp"
	"fmt"
	"io"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/backflow-hub/backflow/internal/escape"
)

func newStatusCommand() *cobra.Command {
	var access hubAccess
	var format, namespace string
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show each cluster of the fleet, and what is wrong with it",
		Example: "  backflow status --context hub\n" +
			"  backflow status -n pay\n" +
			"  backflow status -o json | jq -r '.clusters[] | select(.ready | not) | .name'",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if format != "table" && format != "json" {
				return fmt.Errorf("--output is table or json, not %q", format)
			}
			hub, err := access.connect()
			if err != nil {
				return err
			}
			fleet, err := readFleetStatus(cmd.Context(), hub, access.namespace, namespace)
			if apierrors.IsForbidden(err) && namespace == "" {
				return fmt.Errorf("%w; to see the mirrors of one namespace, use -n", hubReadError(err))
			} else if err != nil {
				return hubReadError(err)
			}
			if format == "table" {
				return fleet.writeTable(cmd.OutOrStdout(), namespace)
			}
			return (&output{Writer: cmd.OutOrStdout()}).writeJSON(fleet)
		},
	}
	access.bind(cmd.Flags())
	cmd.Flags().StringVarP(&format, "output", "o", "table", "table, or json with every problem in full")
	cmd.Flags().StringVarP(&namespace, "namespace", "n", "",
		"only the mirrors of this hub namespace, which needs no access outside it")
	return cmd
}

func (f fleetStatus) writeTable(out io.Writer, namespace string) error {
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	switch {
	case len(f.Clusters) > 0:
		_, _ = fmt.Fprintln(table, "CLUSTER\tVERSION\tTARGETS\tSTREAMS\tLAST PUSH\tPROBLEM")
	case namespace != "":
		_, _ = fmt.Fprintf(table, "The namespace %s has no GitTargets.\n", escape.Line(namespace))
	default:
		_, _ = fmt.Fprintln(table, "The hub has no clusters. Add one with backflow join.")
	}
	for _, c := range f.Clusters {
		pushed, problem := "-", "-"
		if !c.LastPushTime.IsZero() {
			pushed = duration.HumanDuration(time.Since(c.LastPushTime)) + " ago"
		}
		if len(c.Problems) > 0 {
			problem = c.Problems[0].String() + andMore(len(c.Problems)-1)
		}
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", escape.Line(c.Name), escape.Line(cmp.Or(c.Version, "-")),
			c.Targets, c.Streams, pushed, escape.Message(problem))
	}
	for _, p := range f.Problems {
		_, _ = fmt.Fprintln(table, escape.Message(p.String()))
	}
	return table.Flush()
}
