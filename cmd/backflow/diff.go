package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/backflow-hub/backflow/engine/compare"
	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/internal/destination"
	"github.com/backflow-hub/backflow/internal/keys"
	"github.com/backflow-hub/backflow/internal/phrase"
	"github.com/backflow-hub/backflow/internal/repository"
	"github.com/backflow-hub/backflow/internal/view"
)

// errDifferent is not a failure. It only sets the exit code.
var errDifferent = errors.New("there are differences")

type diffCommand struct {
	compareFlags
	against       string
	againstAt     momentFlag
	nameOnly      bool
	showSecrets   bool
	skipEncrypted bool
}

func newDiffCommand() *cobra.Command {
	c := &diffCommand{}
	c.findsHandChanges = true
	cmd := &cobra.Command{
		Use:   "diff [TYPE[/NAME]...]",
		Short: "Compare a folder in Git with a live cluster, or with another folder",
		Long: `Compare a folder in Git with a live cluster, as a unified diff of clean YAML from Git to the cluster.
It shows what is changed, what is missing from the cluster, and the cluster's extra objects of the
folder's types and namespaces. It also lists the objects that were changed by hand since their Helm release
rendered them, which alone is no difference.

The exit code is 0 for no difference, 1 for some, and 2 for an error, also one that cost only some objects.`,
		Example: `  backflow diff --repo ./mirror --path clusters/east --context east
  backflow diff deploy/api -n shop --repo ./mirror --path clusters/east --at 2h
  backflow diff --repo ./mirror --path clusters/east --against clusters/west
  backflow diff --repo ./mirror --path clusters/east --at 2d --against-at 1d --name-only --exclude secrets`,
		RunE: func(cmd *cobra.Command, args []string) error { return c.run(cmd.Context(), args) },
	}
	c.bind(cmd)
	c.bindRewrite(cmd)
	flags := cmd.Flags()
	flags.StringVar(&c.against, "against", "", "compare with this folder of the repository, and not with a cluster")
	flags.Var(&c.againstAt, "against-at",
		"compare with the folder at this commit, time or age, and not with a cluster")
	flags.BoolVar(&c.nameOnly, "name-only", false, "print only the names of the objects that differ")
	flags.BoolVar(&c.showSecrets, "show-secrets", false, "print the values of Secrets")
	flags.BoolVar(&c.skipEncrypted, "skip-encrypted", false,
		"take it for no error that values cannot be compared for want of a key")
	for _, against := range []string{"against", "against-at"} {
		cmd.MarkFlagsMutuallyExclusive(against, "namespace-map")
		cmd.MarkFlagsMutuallyExclusive(against, "var")
	}
	_ = cmd.RegisterFlagCompletionFunc("against-at", cobra.NoFileCompletions)
	return cmd
}

func (c *diffCommand) run(ctx context.Context, args []string) error {
	side, err := c.readGitSide(ctx, args)
	if err != nil {
		return err
	}
	defer side.reader.Close()
	var diff view.Diff
	if c.against == "" && c.againstAt == "" {
		diff, err = c.diffWithCluster(ctx, side)
	} else {
		diff, err = c.diffWithFolder(ctx, side)
	}
	if err != nil {
		return err
	}
	if err := c.print(diff); err != nil {
		return err
	}
	if err := c.reportEncrypted(diff, keys.HintFor(side.opener)); err != nil {
		return err
	}
	switch {
	case len(diff.Failures) > 0:
		return failureError(diff.Failures)
	case len(diff.Differences) > 0:
		return errDifferent
	}
	return nil
}

func (c *diffCommand) viewOptions(from, to string) view.DiffOptions {
	return view.DiffOptions{From: from, To: to, ShowSecrets: c.showSecrets, NameOnly: c.nameOnly}
}

func (c *diffCommand) diffWithCluster(ctx context.Context, side *gitSide) (view.Diff, error) {
	config, namespace, err := c.kubectl.load()
	if err != nil {
		return view.Diff{}, err
	}
	comparison, err := c.compareWithCluster(ctx, side, config, namespace, false)
	if err != nil {
		return view.Diff{}, err
	}
	state := side.folder.State
	fromAnother := false
	// Finding the folder's cluster may take its whole history. It matters only for these objects, and to explain the
	// differences to someone who forgot --context.
	_, clusterOwn := comparison.SplitClusterOwn()
	if len(clusterOwn) > 0 || len(comparison.Differences) > 0 && !c.kubectl.given() {
		verdict := c.kubectl.checkDestination(ctx, config, side.reader.Repository, state)
		fromAnother = verdict.Origin == destination.Other
	}
	if fromAnother {
		notef("This folder mirrors another cluster than %s.", c.kubectl.describe(config))
	}
	return view.NewClusterDiff(state.Commit.Hash, comparison, fromAnother, c.viewOptions("git", "live")), nil
}

// diffWithFolder compares with another folder, another moment, or both.
func (c *diffCommand) diffWithFolder(ctx context.Context, side *gitSide) (view.Diff, error) {
	otherPath, err := folder.CleanPath(cmp.Or(c.against, side.reader.Path))
	if err != nil {
		return view.Diff{}, fmt.Errorf("--against: %w", err)
	}
	state, otherState := side.folder.State, side.folder.State
	options := c.viewOptions(side.reader.Path, otherPath)
	if c.againstAt != "" {
		otherState, err = c.readStateAt(ctx, side.reader, "--against-at", c.againstAt)
		if err != nil {
			return view.Diff{}, err
		}
		options.From += fmt.Sprintf("@%.7s", state.Commit.Hash)
		options.To += fmt.Sprintf("@%.7s", otherState.Commit.Hash)
	}
	other, err := loadFolder(ctx, otherState, otherPath, repository.FolderOptions{Opener: side.opener})
	if err != nil {
		return view.Diff{}, err
	}
	comparison, err := compare.Folders(side.folder.Folder, other.Folder, side.scope)
	if err != nil {
		return view.Diff{}, err
	}
	diff := view.NewDiff(state.Commit.Hash, comparison, options)
	if c.againstAt != "" {
		diff.AgainstCommit = otherState.Commit.Hash.String()
	}
	return diff, nil
}

func (c *diffCommand) print(diff view.Diff) error {
	if c.out.isJSON() {
		return c.out.printJSON(diff)
	}
	for _, difference := range diff.Differences {
		if c.nameOnly {
			c.out.linef(plain, "%s", difference.ID)
		} else {
			c.out.printDiff(difference.Diff)
		}
	}
	stderr := &output{writer: os.Stderr}
	printHandChanges(stderr, diff.HandChanges)
	printOmissions(stderr, diff.Omissions)
	printFailures(stderr, diff.Failures)
	notef("%d changed, %d missing, %d extra, %d unchanged.",
		diff.Count(compare.Changed), diff.Count(compare.Missing), diff.Count(compare.Extra), diff.Unchanged)
	return nil
}

// reportEncrypted tells the user about values that could not be decrypted. That is an error if nothing else differs,
// because the exit code 0 would say that the two sides are equal.
func (c *diffCommand) reportEncrypted(diff view.Diff, keyHint string) error {
	encrypted := diff.Encrypted()
	if len(encrypted) == 0 {
		return nil
	}
	problem := fmt.Sprintf("values of %s%s were not compared; %s",
		encrypted[0].ID, phrase.AndMore(len(encrypted)-1), keyHint)
	if len(diff.Differences)+len(diff.Failures) == 0 && !c.skipEncrypted {
		return fmt.Errorf("nothing else differs, but the encrypted %s, or pass --skip-encrypted", problem)
	}
	notef("The encrypted %s.", problem)
	return nil
}
