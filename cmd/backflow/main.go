// Backflow mirrors Kubernetes clusters into Git.
package main

import (
	"os"

	"github.com/spf13/cobra"
	ctrl "sigs.k8s.io/controller-runtime"
)

func main() {
	root := &cobra.Command{
		Use:          "backflow",
		Short:        "Mirror Kubernetes clusters into Git",
		SilenceUsage: true,
	}
	root.AddCommand(newHubCommand(), newAuditConfigCommand())
	root.AddCommand(newCRDsCommand(), newVersionCommand())
	root.AddCommand(newJoinCommand(), newLeaveCommand(), newStatusCommand())
	if root.ExecuteContext(ctrl.SetupSignalHandler()) != nil {
		os.Exit(1)
	}
}
