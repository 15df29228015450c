package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/engine/remote"
)

// readFlags are what every command that reads a folder takes.
type readFlags struct {
	repo repoFlags
	kube kubeFlags
	out  output
}

func (r *readFlags) bind(cmd *cobra.Command) {
	r.repo.bind(cmd)
	r.kube.bind(cmd)
	r.out.bind(cmd)
	cmd.Flags().StringVar(&r.repo.at, "at", "", `a commit, a time ("2026-01-31 14:00") or an age (2h, 3d) (default: the tip of the branch)`)
	_ = cmd.RegisterFlagCompletionFunc("at", cobra.NoFileCompletions)
	cmd.ValidArgsFunction = cobra.NoFileCompletions
}

// read returns the commit at --at, with its whole tree.
func (r *repoFlags) read(ctx context.Context) (*location, remote.Commit, error) {
	l, err := r.resolve(ctx)
	if err != nil {
		return nil, remote.Commit{}, err
	}
	defer doing("Reading the repository")()
	depths := []int{1}
	if r.at != "" && l.remote != nil {
		// Most ways back are short, so the whole history is the second try.
		depths = []int{256, 0}
	}
	for _, depth := range depths {
		var a *remote.Archive
		if a, err = l.open(ctx, depth, history.Base(r.at)); err != nil {
			break
		}
		defer a.Close()
		var at *remote.Revision
		if at, err = r.find(a); err == nil {
			tree, err := a.Tree(at.Tree, nil)
			return l, remote.Commit{Hash: at.Hash, Tree: tree}, err
		}
	}
	return nil, remote.Commit{}, err
}

func (r *repoFlags) find(a *remote.Archive) (*remote.Revision, error) {
	at, err := history.At(a, strings.TrimSpace(r.at), time.Now())
	if err != nil && r.at != "" {
		err = fmt.Errorf("--at: %w", err)
	}
	return at, err
}

// open takes its arguments as Remote.Archive does. A local clone has no need of them.
func (l *location) open(ctx context.Context, depth int, also string) (*remote.Archive, error) {
	if l.remote == nil {
		// Whoever names a subfolder alone means that folder, and not the whole repository.
		if err := remote.CheckRoot(l.localDir); err != nil && !l.pathGiven {
			return nil, err
		}
		return remote.OpenClone(l.localDir, l.branch)
	}
	return l.remote.Archive(ctx, l.branch, depth, also)
}
