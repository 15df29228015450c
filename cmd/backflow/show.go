package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/seal"
)

// historyFlags are what log and show share.
type historyFlags struct {
	readFlags
	viewer history.Viewer
}

func (h *historyFlags) bind(cmd *cobra.Command, run func(ctx context.Context, args []string) error) {
	h.readFlags.bind(cmd)
	cmd.Flags().BoolVar(&h.viewer.Reveal, "show-secrets", false, "print Secret values, decrypted with SOPS_AGE_KEY or SOPS_AGE_KEY_FILE")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if h.viewer.Opener, err = openerFromEnvironment(); err == nil {
			err = run(cmd.Context(), args)
		}
		if errors.Is(err, seal.ErrNoKey) {
			return fmt.Errorf("%w; %s", err, keyHint)
		}
		return err
	}
}

func newShowCommand() *cobra.Command {
	h := &historyFlags{}
	cmd := &cobra.Command{
		Use:   "show TYPE/NAME",
		Short: "Print an object as Git had it",
		Long: `Print an object as Git had it at --at, rendered if a kustomization builds it.
It needs no cluster. Secret values are masked unless --show-secrets is given.`,
		Example: `  # The Deployment as it was two hours ago
  backflow show deploy/api -n shop --repo . --path clusters/east --at 2h

  # A Secret before a commit, decrypted
  SOPS_AGE_KEY_FILE=key.txt backflow show secret/db -n shop --target shop/live --at 1f3a9c2~ --show-secrets`,
	}
	h.bind(cmd, h.show)
	return cmd
}

func (h *historyFlags) show(ctx context.Context, args []string) error {
	scope, err := parseScope(args, h.kube.namespaces, "")
	if err != nil {
		return err
	} else if len(scope.Refs) != 1 || scope.Refs[0].Name == "" {
		return errors.New("name one object, as in deploy/api")
	}
	l, commit, err := h.repo.read(ctx)
	if err != nil {
		return err
	}
	stop := doing("Reading %s", l.path)
	v, err := history.Find(commit.Tree, l.path, scope)
	if stop(); err != nil {
		return fmt.Errorf("commit %.10s: %w", commit.Hash, err)
	}
	// Against itself, so that nothing is marked as different.
	h.viewer.MarkSensitive(l.sensitive())
	content, _, err := h.viewer.View(v, v)
	if err != nil {
		return err
	} else if h.out.isJSON() {
		return h.out.writeJSON(content)
	}
	for line := range strings.Lines(manifest.EncodeForDisplay(content)) {
		h.out.line(0, "%s", strings.TrimSuffix(line, "\n"))
	}
	return nil
}
