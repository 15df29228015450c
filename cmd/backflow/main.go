// Backflow mirrors Kubernetes clusters into Git.
//
// This package has only flags, wiring and printing. Each subcommand has a file of its name, and a longer one prints
// in NAME_print.go. The flags that commands share are in flags_*.go. The logic is under internal/.
package main

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/backflow-hub/backflow/internal/escape"
)

func main() {
	cmd, err := newRootCommand().ExecuteContextC(ctrl.SetupSignalHandler())
	if err == nil {
		return
	}
	if errors.Is(err, errDifferent) || errors.Is(err, errNotWritten) || errors.Is(err, errWouldFail) ||
		errors.Is(err, errFindings) {
		os.Exit(1)
	}
	if err == context.Canceled { //nolint:errorlint // A wrapped one says what was cut short.
		err = errors.New("interrupted")
	}
	// The message may quote a server, or names from a repository.
	notef("Error: %s", escape.Message(err.Error()))
	if errors.Is(err, errNotReady) {
		os.Exit(3)
	}
	isCheck, _ := cmd.Flags().GetBool("check")
	if isCheck || slices.Contains([]string{"diff", "propose", "check"}, cmd.Name()) {
		// As with diff(1), the code 1 means that differences or findings remain.
		os.Exit(2)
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
		newHubCommand(), newAgentCommand(), newCRDsCommand(), newAuditConfigCommand(), newVersionCommand(),
		newJoinCommand(), newTokenCommand(), newLeaveCommand(), newStatusCommand(),
		newMirrorCommand(), newLogCommand(), newShowCommand(), newDiffCommand(), newRestoreCommand(),
		newUndoCommand(), newProposeCommand(), newUICommand(), newImagesCommand(), newMCPCommand(),
		newCheckCommand(),
	)
	explainIneffectiveFlags(root)
	return root
}
