package main

import (
	"cmp"
	"fmt"
	"io"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/duration"
)

func newStatusCommand() *cobra.Command {
	var access hubAccess
	var format string
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show each cluster of the fleet, and what is wrong with it",
		Example: "  backflow status --context hub\n" +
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
			fleet, err := readFleetStatus(cmd.Context(), hub, access.namespace)
			if err != nil {
				return hubReadError(err)
			}
			if format == "table" {
				return fleet.writeTable(cmd.OutOrStdout())
			}
			return (&output{Writer: cmd.OutOrStdout()}).writeJSON(fleet)
		},
	}
	access.bind(cmd.Flags())
	cmd.Flags().StringVarP(&format, "output", "o", "table", "table, or json with every problem in full")
	return cmd
}

func (f fleetStatus) writeTable(out io.Writer) error {
	if len(f.Clusters) == 0 {
		_, err := fmt.Fprintln(out, "The hub has no clusters. Add one with backflow join.")
		return err
	}
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	_, _ = fmt.Fprintln(table, "CLUSTER\tVERSION\tTARGETS\tSTREAMS\tLAST PUSH\tPROBLEM")
	for _, c := range f.Clusters {
		pushed, problem := "-", "-"
		if !c.LastPushTime.IsZero() {
			pushed = duration.HumanDuration(time.Since(c.LastPushTime)) + " ago"
		}
		if len(c.Problems) > 0 {
			problem = c.Problems[0].String() + andMore(len(c.Problems)-1)
		}
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", oneLine(c.Name), oneLine(cmp.Or(c.Version, "-")), c.Targets, c.Streams, pushed, oneLine(problem))
	}
	for _, p := range f.Problems {
		_, _ = fmt.Fprintln(table, oneLine(p.String()))
	}
	return table.Flush()
}
