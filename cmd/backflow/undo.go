package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/engine/restore"
	"github.com/backflow-hub/backflow/internal/destination"
	"github.com/backflow-hub/backflow/internal/keys"
	"github.com/backflow-hub/backflow/internal/repository"
	"github.com/backflow-hub/backflow/internal/undo"
	"github.com/backflow-hub/backflow/internal/view"
)

// undoCommand is a restore of a state that no commit has. It binds only those of restore's flags that fit.
type undoCommand struct {
	restoreCommand
	// author is no moment, but a blank one must be refused in the same way.
	author       momentFlag
	since, until momentFlag
	overwrite    bool
}

func newUndoCommand() *cobra.Command {
	c := &undoCommand{}
	cmd := &cobra.Command{
		Use:   "undo {COMMIT | --author NAME --since TIME} [TYPE[/NAME]...]",
		Short: "Take back a commit's changes in the cluster",
		Long: `Take back one commit's changes in the cluster, or all of one person's since a time.
Later changes to other fields stay. It deletes what was created, and creates what was deleted.
As restore does, it shows its plan and asks before it writes, and needs the keys of encrypted Secrets.

A field that was changed again later stays too, and is listed. The exit code is 0 only if all was taken back.`,
		Example: `  backflow undo 1a2b3c4 --repo ./mirror --path clusters/east --context east
  backflow undo 1a2b3c4 deploy/api -n shop --repo ./mirror --path clusters/east --dry-run
  backflow undo --author alice --since 2h --repo ./mirror --path clusters/east --reason "Wrong cluster"`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("namespace") && len(c.kubectl.namespaces) == 0 {
				// A shell variable that is not set would widen what is taken back.
				return errors.New("--namespace is empty; give a value, or leave the flag out")
			}
			return withKeyHint(c.run(cmd.Context(), args))
		},
	}
	c.repo.bind(cmd)
	c.kubectl.bind(cmd.Flags())
	c.out.bind(cmd)
	c.bindObjectFlags(cmd)
	c.bindWriteFlags(cmd)
	flags := cmd.Flags()
	flags.Var(&c.author, "author", "take back all commits of the one person with this name or email; needs --since")
	flags.Var(&c.since, "since", `with --author, from a time on ("2026-01-31 14:00") or within an age (2h, 3d)`)
	flags.Var(&c.until, "until", "with --author, only up to a time, or of at least an age")
	flags.BoolVar(&c.overwrite, "overwrite", false,
		"also take back a field that was changed again, an edited new object, and a delete whose object exists again")
	flags.Lookup("allow-data-loss").Usage = "let it delete Namespaces, CRDs, volumes, claims, and what owns them"
	return cmd
}

func (c *undoCommand) run(ctx context.Context, args []string) error {
	query, err := c.newQuery(ctx, args)
	if err != nil {
		return err
	}
	repo, err := c.repo.open(ctx)
	if err != nil {
		return err
	}
	reader := repo.NewReader()
	defer reader.Close()
	stop := c.repo.showActivity("Reading the repository")
	changes, err := undo.Find(ctx, reader, query)
	stop()
	noteLag(reader)
	if err != nil {
		return err
	}
	result, plan, err := c.planUndo(ctx, reader, changes)
	if err != nil {
		return err
	}
	c.printUndoPlan(result, changes.Notes)
	lateErr, err := c.carryOut(ctx, plan, &result.Restore)
	if err != nil {
		return err
	}
	printErr := c.printUndoResult(result)
	return cmp.Or(undoError(result), lateErr, printErr)
}

func (c *undoCommand) newQuery(ctx context.Context, args []string) (query undo.Query, err error) {
	if err := restore.CheckReason(c.options.Reason); err != nil {
		return query, err
	}
	query.Author, query.NoVariables = string(c.author), c.noVariables
	if query.Since, query.Until, err = c.period(time.Now()); err != nil {
		return query, err
	}
	if args, err = query.TakeCommit(args); err != nil {
		return query, err
	}
	if query.Scope, err = c.parseScope(args); err != nil {
		return query, err
	}
	if query.Variables, err = parseVariables(c.variables); err != nil {
		return query, err
	}
	query.Opener, err = keys.OpenerFromEnvironment(ctx)
	return query, err
}

// period returns the zero time for a flag that is not given.
func (c *undoCommand) period(now time.Time) (since, until time.Time, err error) {
	since, hasSince := history.ParseTime(string(c.since), now)
	until, hasUntil := history.ParseTime(string(c.until), now)
	switch {
	case c.since != "" && !hasSince:
		err = fmt.Errorf(notATime, "--since", c.since)
	case c.until != "" && !hasUntil:
		err = fmt.Errorf(notATime, "--until", c.until)
	case hasUntil && since.After(until):
		err = fmt.Errorf("--since (%s) is later than --until (%s)", since.Format(timeLayout), until.Format(timeLayout))
	}
	return since, until, err
}

// planUndo checks the destination as a restore does, and reads the cluster.
func (c *undoCommand) planUndo(
	ctx context.Context, reader *repository.Reader, changes *undo.Changes,
) (view.Undo, *restore.Plan, error) {
	state, folder, err := changes.ReadFolder(ctx, reader)
	if err != nil {
		return view.Undo{}, nil, err
	}
	config, namespace, err := c.kubectl.load()
	if err != nil {
		return view.Undo{}, nil, err
	}
	verdict := c.kubectl.checkDestination(ctx, config, reader.Repository, state)
	if verdict.Err != nil {
		return view.Undo{}, nil, verdict.Err
	}
	if verdict.Warning != "" {
		c.textOutput().linef(red, "Warning: %s.", verdict.Warning)
	}
	cluster := c.kubectl.describe(config)
	stop := showActivity("Reading " + cluster.String())
	comparison, left, err := changes.Compare(ctx, config, undo.Options{
		Repository:       reader.Repository,
		Folder:           folder,
		Namespace:        namespace,
		ControllerFields: c.controllerFields,
		IsSource:         verdict.Origin == destination.Same,
		Overwrite:        c.overwrite,
		Note:             func(note string) { notef("%s.", note) },
	})
	stop()
	if err != nil {
		return view.Undo{}, nil, err
	}
	// The only extra objects are those that the commits created.
	c.options.Prune = true
	plan, err := c.plan(ctx, comparison)
	if err != nil {
		return view.Undo{}, nil, err
	}
	steps := view.NewRestore(changes.Commits[0].Hash, cluster, comparison, plan)
	steps.DryRun = c.dryRun
	return view.NewUndo(steps, changes.Commits, left), plan, nil
}

// undoError is nil only if each change is known to be taken back, or is one that a restore skips too.
func undoError(result view.Undo) error {
	if count := result.CountIncomplete(); count > 0 {
		return fmt.Errorf("the changes to %d object(s) are not all taken back", count)
	}
	return restoreError(result.Restore)
}
