// Backflow mirrors Kubernetes clusters into Git.
package main

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/backflow-hub/backflow/internal/escape"
)

func main() {
	cmd, err := newRootCommand().ExecuteContextC(ctrl.SetupSignalHandler())
	if err == nil {
		return
	}
	if err == context.Canceled { //nolint:errorlint // A wrapped one says what was cut short.
		err = errors.New("interrupted")
	}
	if !errors.Is(err, errDifferent) {
		// It may quote a server, or names from a repository.
		note("Error: %s", escape.Message(err.Error()))
		// As with diff(1), 1 is taken by "they differ".
		if cmd.Name() == "diff" {
			os.Exit(2)
		}
	}
	os.Exit(1)
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "backflow",
		Short:         "Mirror Kubernetes clusters into Git",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(
		newHubCommand(), newCRDsCommand(), newAuditConfigCommand(), newVersionCommand(),
		newJoinCommand(), newLeaveCommand(), newStatusCommand(),
		newMirrorCommand(), newLogCommand(), newShowCommand(), newDiffCommand(), newRestoreCommand(),
	)
	explainIneffectiveFlags(root)
	return root
}
