package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/engine/seal"
	"github.com/backflow-hub/backflow/internal/keys"
	"github.com/backflow-hub/backflow/internal/repository"
)

// readFlags are those of every command that reads a folder: log, show, diff and restore.
type readFlags struct {
	repo    repoFlags
	kubectl kubectlFlags
	out     output
	at      momentFlag
}

// momentFlag is a commit, a time or an age. It is empty only if the flag is not given.
type momentFlag string

func (f *momentFlag) String() string { return string(*f) }

func (f *momentFlag) Type() string { return "string" }

// Set refuses a blank value, or a shell variable that is not set would silently mean the present.
func (f *momentFlag) Set(value string) error {
	value = strings.TrimSpace(value)
	if value == "" {
		return errors.New("it is empty; give a value, or leave the flag out")
	}
	*f = momentFlag(value)
	return nil
}

// bind adds --at.
func (f *momentFlag) bind(cmd *cobra.Command) {
	cmd.Flags().Var(f, "at",
		`a commit, a time ("2026-01-31 14:00") or an age (2h, 3d) (default: the tip of the branch)`)
	_ = cmd.RegisterFlagCompletionFunc("at", cobra.NoFileCompletions)
}

func (f *readFlags) bind(cmd *cobra.Command) {
	f.repo.bind(cmd)
	f.kubectl.bind(cmd.Flags())
	f.out.bind(cmd)
	f.at.bind(cmd)
	cmd.ValidArgsFunction = cobra.NoFileCompletions
}

// readState opens the repository, and returns its state at --at. The caller must close the reader.
func (f *readFlags) readState(ctx context.Context) (*repository.Reader, *repository.State, error) {
	repo, err := f.repo.open(ctx)
	if err != nil {
		return nil, nil, err
	}
	reader := repo.NewReader()
	state, err := f.readStateAt(ctx, reader, "--at", f.at)
	noteLag(reader)
	if err != nil {
		reader.Close()
		return nil, nil, err
	}
	return reader, state, nil
}

// readStateAt returns the state at the moment that a flag names.
func (f *readFlags) readStateAt(
	ctx context.Context, reader *repository.Reader, flag string, at momentFlag,
) (*repository.State, error) {
	stop := f.repo.showActivity("Reading the repository")
	state, err := reader.Read(ctx, string(at))
	stop()
	if err != nil {
		return nil, withFlagName(flag, err)
	}
	if state.Composed {
		notef("No commit has the state of %s, because changes were pushed out of order. "+
			"This is %.10s without the changes that happened later.", state.Time.Format(timeLayout), state.Commit.Hash)
	}
	return state, nil
}

// timeLayout is how commands print a time. The flags that take a time can read it.
const timeLayout = time.DateTime + " -0700"

// notATime takes the name of a flag, and its value.
const notATime = "%s: %q is no time (2026-01-31 14:00) or age (2h, 3d)"

func withFlagName(flag string, err error) error {
	if _, isMoment := errors.AsType[repository.MomentError](err); isMoment {
		return fmt.Errorf("%s: %w", flag, err)
	}
	return err
}

// noteLag tells the user if a local clone lacks commits that it has fetched.
func noteLag(clone interface{ Lag() (history.Lag, error) }) {
	if warning := repository.LagWarning(clone.Lag()); warning != "" {
		notef("%s.", warning)
	}
}

// readCommit is readState for a command that has no question about the history.
func (f *readFlags) readCommit(ctx context.Context) (*repository.Repository, git.Commit, error) {
	reader, state, err := f.readState(ctx)
	if err != nil {
		return nil, git.Commit{}, err
	}
	reader.Close()
	return reader.Repository, state.Commit, nil
}

// historyFlags are what log and show share.
type historyFlags struct {
	readFlags
	showSecrets bool
}

func (f *historyFlags) bind(cmd *cobra.Command) {
	f.readFlags.bind(cmd)
	cmd.Flags().BoolVar(&f.showSecrets, "show-secrets", false,
		"print Secret values, decrypted with SOPS_AGE_KEY, SOPS_AGE_KEY_FILE or BACKFLOW_KMS_KEYS")
}

func (f *historyFlags) newViewer(ctx context.Context) (history.Viewer, error) {
	opener, err := keys.OpenerFromEnvironment(ctx)
	return history.Viewer{Opener: opener, Reveal: f.showSecrets}, err
}

// withKeyHint says how to give a key, if the error is that there is none.
func withKeyHint(err error) error {
	if errors.Is(err, seal.ErrNoKey) {
		return fmt.Errorf("%w; %s", err, keys.HintAfter(err))
	}
	return err
}
