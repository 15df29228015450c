package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/backflow-hub/backflow/engine/live"
	"github.com/backflow-hub/backflow/engine/restore"
	"github.com/backflow-hub/backflow/engine/seal"
	"github.com/backflow-hub/backflow/internal/keys"
	"github.com/backflow-hub/backflow/internal/view"
)

type restoreCommand struct {
	compareFlags
	options restore.Options
	yes     bool
	dryRun  bool
	check   bool
	wait    bool
}

func newRestoreCommand() *cobra.Command {
	c := &restoreCommand{}
	cmd := &cobra.Command{
		Use:   "restore [TYPE[/NAME]...]",
		Short: "Apply a folder in Git to a cluster",
		Long: `Apply a folder in Git to a cluster, whole or in part. It shows its plan, and asks before it writes.
Secrets are decrypted with SOPS_AGE_KEY, SOPS_AGE_KEY_FILE, or the KMS keys that BACKFLOW_KMS_KEYS lists.
The data in volumes is not in Git, and is not restored.

Afterwards it compares again. The exit code is 0 only if nothing differs, apart from what it lists as left alone.
With --wait, it is 3 if all is restored but something is not ready.

--check writes nothing, and says what would fail. Its exit code is 0 if nothing would, 1 if something would,
and 2 if the check itself fails.`,
		Example: `  backflow restore --repo ./mirror --path clusters/east --context east-rebuilt --check
  backflow restore --repo ./mirror --path clusters/east --context east-rebuilt --map storage-class:gp2=fast --wait
  backflow restore deploy/api -n shop --repo ./mirror --path clusters/east --at 2h
  backflow restore -n shop --namespace-map shop=shop-copy --repo ./mirror --path clusters/east --dry-run`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := c.checkPruneScope(cmd.Flags().Changed); err != nil {
				return err
			}
			c.keepDamaged = c.check
			return c.run(cmd.Context(), args)
		},
	}
	c.bind(cmd)
	c.bindRewrite(cmd)
	c.bindWriteFlags(cmd)
	cmd.Flags().BoolVar(&c.options.Prune, "prune", false,
		"delete the objects in scope that Git lacks; needs a namespace, a type or a selector")
	cmd.Flags().BoolVar(&c.check, "check", false, "say what would fail, and write nothing")
	return cmd
}

// bindWriteFlags adds the flags that undo has too.
func (c *restoreCommand) bindWriteFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVarP(&c.yes, "yes", "y", false, "do not ask")
	flags.BoolVar(&c.dryRun, "dry-run", false, "show the plan, and write nothing")
	flags.BoolVar(&c.wait, "wait", false, "wait until the objects are ready, and name those that are not")
	c.options.WebhookTimeout = restore.DefaultWebhookTimeout
	flags.Var((*timeoutFlag)(&c.options.WebhookTimeout), "timeout",
		"how long to wait for the webhooks of custom resources, and then again for --wait")
	flags.BoolVar(&c.options.Force, "force", false, "delete and make again an object whose immutable field differs")
	flags.BoolVar(&c.options.AllowDataLoss, "allow-data-loss", false,
		"let --prune and --force delete Namespaces, CRDs, volumes, claims, and what was never mirrored")
	flags.BoolVar(&c.options.SkipJobs, "skip-jobs", false, "leave all Jobs alone, and not only those that had finished")
	flags.StringVar(&c.options.Reason, "reason", "", "why, for the commit in which a mirror records the restore")
	flags.StringVar(&c.options.FieldManager, "field-manager", "",
		"server-side applier that gets the fields of created objects (default: Helm for a release's, else kubectl)")
}

// checkPruneScope refuses an empty -n or -l, or a shell variable that is not set would widen what is deleted.
func (c *restoreCommand) checkPruneScope(isGiven func(flag string) bool) error {
	const empty = "%s is empty, so --prune would not keep to it; give a value, or leave the flag out"
	switch {
	case !c.options.Prune:
	case isGiven("namespace") && len(c.kubectl.namespaces) == 0:
		return fmt.Errorf(empty, "--namespace")
	case isGiven("selector") && strings.TrimSpace(c.selector) == "":
		return fmt.Errorf(empty, "--selector")
	}
	return nil
}

func (c *restoreCommand) run(ctx context.Context, args []string) error {
	if err := restore.CheckReason(c.options.Reason); err != nil {
		return err
	}
	side, err := c.readGitSide(ctx, args)
	if err != nil {
		return err
	}
	defer side.reader.Close()
	config, namespace, err := c.kubectl.load()
	if err != nil {
		return err
	}
	verdict := c.kubectl.checkDestination(ctx, config, side.reader.Repository, side.folder.State)
	if verdict.Err != nil {
		return verdict.Err
	}
	if verdict.Warning != "" {
		c.textOutput().linef(red, "Warning: %s.", verdict.Warning)
	}
	comparison, err := c.compareWithCluster(ctx, side, config, namespace, verdict.IsTargets)
	if err != nil {
		return err
	}
	c.options.Time = side.folder.State.Time
	cluster := c.kubectl.describe(config)
	if c.check {
		return c.runCheck(ctx, side, cluster, comparison)
	}
	plan, err := c.plan(ctx, comparison)
	if err != nil {
		return err
	}

	result := view.NewRestore(side.folder.State.Commit.Hash, cluster, comparison, plan)
	result.DryRun, result.Warnings = c.dryRun, side.rewriteNotes
	c.textOutput().linef(bold, "Restoring %s at %.7s into %s", side.reader.Path, result.Commit, cluster)
	c.printPlan(result)

	lateErr, err := c.carryOut(ctx, plan, &result)
	if err != nil {
		return err
	}
	printErr := c.printResult(result)
	return cmp.Or(restoreError(result), lateErr, printErr)
}

// carryOut asks, and then applies a plan that has been printed. With err, nothing was written. With lateErr, the result
// is still to be printed.
func (c *restoreCommand) carryOut(ctx context.Context, plan *restore.Plan, result *view.Restore) (lateErr, err error) {
	if c.dryRun {
		return nil, nil
	}
	if hasWork := len(result.Steps) > len(result.Failed()); hasWork {
		if err := c.confirm(ctx); err != nil {
			return nil, err
		}
		applyPlan(ctx, plan)
		result.Steps = view.RestoreSteps(plan)
		lateErr = verifyPlan(ctx, plan, result)
	}
	if c.wait && ctx.Err() == nil {
		result.Readiness = awaitReady(ctx, plan, c.options.WebhookTimeout)
		lateErr = cmp.Or(lateErr, ctx.Err(), readinessError(result.Readiness))
	}
	return lateErr, nil
}

func (c *restoreCommand) plan(ctx context.Context, comparison *live.Comparison) (*restore.Plan, error) {
	stop := showActivity("Planning")
	defer stop()
	c.options.AwaitOperators = c.wait
	plan, err := restore.NewPlan(ctx, comparison, c.options)
	if errors.Is(err, seal.ErrNoKey) {
		return nil, fmt.Errorf("%w; %s, or narrow the restore; nothing was written", err, keys.HintAfter(err))
	}
	return plan, err
}

func (c *restoreCommand) confirm(ctx context.Context) error {
	if c.yes {
		return nil
	}
	fmt.Fprint(os.Stderr, "Go ahead? [y/N] ")
	// A read of stdin cannot be interrupted, so it has a goroutine of its own.
	answers := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(answer))
	}()
	select {
	case answer := <-answers:
		if answer == "y" || answer == "yes" {
			return nil
		}
	case <-ctx.Done():
	}
	return errors.New("nothing was written; answer y, or pass --yes")
}

func applyPlan(ctx context.Context, plan *restore.Plan) {
	var done atomic.Int64
	stop := showProgress(func() string {
		return fmt.Sprintf("Restoring: %d of %d%s", done.Load(), len(plan.Steps), describeAwaited(plan))
	})
	defer stop()
	plan.Apply(ctx, func() { done.Add(1) })
}

func verifyPlan(ctx context.Context, plan *restore.Plan, result *view.Restore) error {
	stop := showActivity("Comparing again")
	defer stop()
	verification, err := plan.Verify(ctx)
	if err != nil {
		return fmt.Errorf("the result was not compared with Git: %w", err)
	}
	result.SetVerification(verification)
	return nil
}

// restoreError is nil only if each object that the restore is about is known to be as Git has it.
func restoreError(result view.Restore) error {
	differing := len(result.Failed()) + len(result.Remaining)
	switch {
	case differing > 0:
		return fmt.Errorf("%d object(s) are not as Git has them", differing)
	case len(result.Failures) > 0:
		return failureError(result.Failures)
	}
	return nil
}
