package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/duration"
)

func newStatusCommand() *cobra.Command {
	var access hubAccess
	var output string
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show each cluster of the fleet, and what is wrong with it",
		Example: "  backflow status --context hub\n" +
			"  backflow status -o json | jq -r '.clusters[] | select(.ready | not) | .name'",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if output != "table" && output != "json" {
				return fmt.Errorf("--output is table or json, not %q", output)
			}
			hub, err := access.connect()
			if err != nil {
				return err
			}
			fleet, err := readFleetStatus(cmd.Context(), hub, access.namespace)
			if err != nil {
				return hubReadError(err)
			}
			if output == "table" {
				return fleet.writeTable(cmd.OutOrStdout())
			}
			encoder := json.NewEncoder(cmd.OutOrStdout())
			encoder.SetIndent("", "  ")
			return encoder.Encode(fleet)
		},
	}
	access.bind(cmd.Flags())
	cmd.Flags().StringVarP(&output, "output", "o", "table", "table, or json with every problem in full")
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
			p := c.Problems[0]
			problem = fmt.Sprintf("%s %s: %s: %s", p.Kind, p.Name, p.Reason, p.Message)
		}
		if more := len(c.Problems) - 1; more > 0 {
			problem += fmt.Sprintf(" (and %d more)", more)
		}
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", oneLine(c.Name), oneLine(cmp.Or(c.Version, "-")), c.Targets, c.Streams, pushed, oneLine(problem))
	}
	for _, p := range f.Problems {
		_, _ = fmt.Fprintf(table, "%s %s: %s: %s\n", p.Kind, p.Name, p.Reason, oneLine(p.Message))
	}
	return table.Flush()
}

// oneLine keeps a server's words from breaking the table or steering the terminal.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}
