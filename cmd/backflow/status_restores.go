package main

import (
	"fmt"
	"io"
	"text/tabwriter"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/backflow-hub/backflow/internal/escape"
	"github.com/backflow-hub/backflow/internal/view"
)

// printStandbys prints a table of the clusters of all FleetRestores, if there are any, and then their problems.
func printStandbys(stdout io.Writer, restores []view.FleetRestore) error {
	if len(restores) == 0 {
		return nil
	}
	table := tabwriter.NewWriter(stdout, 0, 0, 3, ' ', 0)
	_, _ = fmt.Fprintln(table, "\nFLEETRESTORE\tMODE\tSTANDBY\tCOMMIT\tLAG\tSTATE\tFIRST FAILURE")
	for _, restore := range restores {
		mode := restore.Mode
		if restore.Suspended {
			mode += " (suspended)"
		}
		for _, standby := range restore.Standbys {
			state := standby.Reason
			if standby.Ready {
				state = "Ready"
			}
			printRow(table, restore.Name, mode, standby.Cluster, fmt.Sprintf("%.10s", standby.Commit),
				duration.HumanDuration(standby.Lag()), state, standby.Failure)
		}
		if more := restore.Unlisted(); more > 0 {
			printRow(table, restore.Name, mode, fmt.Sprintf("%d more", more), "", "", "", "")
		} else if len(restore.Standbys) == 0 {
			printRow(table, restore.Name, mode, "", "", "", "", "")
		}
	}
	for _, restore := range restores {
		if restore.Problem != nil {
			_, _ = fmt.Fprintln(table, escape.Message(restore.Problem.String()))
		}
	}
	return table.Flush()
}
