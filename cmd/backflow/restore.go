package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backflow-hub/backflow/engine/restore"
	"github.com/backflow-hub/backflow/engine/seal"
)

type restoreFlags struct {
	compareFlags
	restore.Options
	yes, dryRun bool
}

func newRestoreCommand() *cobra.Command {
	r := &restoreFlags{}
	cmd := &cobra.Command{
		Use:   "restore [TYPE[/NAME]...]",
		Short: "Apply a folder in Git to a cluster",
		Long: "Apply a folder in Git to a cluster, whole or in part. It shows its plan, and asks before it writes.\n" +
			"Secrets are decrypted with SOPS_AGE_KEY or SOPS_AGE_KEY_FILE. The data in volumes is not in Git, and is not restored.",
		Example: "  backflow restore --repo ./mirror --path clusters/east --context east-rebuilt\n" +
			"  backflow restore deploy/api -n shop --repo ./mirror --path clusters/east --at 2h\n" +
			"  backflow restore -n shop --namespace-map shop=shop-copy --repo ./mirror --path clusters/east --dry-run",
		RunE: func(cmd *cobra.Command, args []string) error { return r.run(cmd.Context(), args) },
	}
	r.bind(cmd)
	f := cmd.Flags()
	f.BoolVarP(&r.yes, "yes", "y", false, "do not ask")
	f.BoolVar(&r.dryRun, "dry-run", false, "show the plan, and write nothing")
	f.BoolVar(&r.Prune, "prune", false, "delete the objects in scope that Git lacks; needs a namespace, a type or a selector")
	f.BoolVar(&r.Force, "force", false, "delete and make again an object whose immutable field differs")
	f.BoolVar(&r.AllowDataLoss, "allow-data-loss", false, "let --prune and --force delete Namespaces, CRDs, PersistentVolumes and claims")
	f.BoolVar(&r.SkipJobs, "skip-jobs", false, "leave Jobs alone, since a restored one runs again")
	return cmd
}

func (r *restoreFlags) run(ctx context.Context, args []string) error {
	s, err := r.read(ctx, args)
	if err != nil {
		return err
	}
	comparison, config, err := r.query(ctx, s)
	if err != nil {
		return err
	}
	if err := r.checkDestination(ctx, s, config); err != nil {
		return err
	}
	stop := doing("Planning")
	plan, err := comparison.Plan(ctx, r.Options)
	if stop(); errors.Is(err, seal.ErrNoKey) {
		return fmt.Errorf("%w; %s, or narrow the restore; nothing was written", err, keyHint)
	} else if err != nil {
		return err
	}

	// With JSON, stdout has only the result.
	text := &r.out
	if r.out.isJSON() {
		text = &output{Writer: os.Stderr}
	}
	text.line(bold, "Restoring %s at %.7s into %s", s.path, s.commit.Hash, config.Host)
	showPlan(text, plan, comparison.Unchanged)
	if possible := slices.ContainsFunc(plan.Steps, func(s *restore.Step) bool { return s.Err == nil }); possible && !r.dryRun {
		if err := r.confirm(ctx); err != nil {
			return err
		}
		var done atomic.Int64
		stop := progress(func() string { return fmt.Sprintf("Restoring: %d of %d", done.Load(), len(plan.Steps)) })
		plan.Apply(ctx, func() { done.Add(1) })
		stop()
	}
	return r.summarize(text, plan, restoreJSON{s.commit.Hash.String(), config.Host, r.dryRun, []stepJSON{}, comparison.Unchanged})
}

// checkDestination stops a restore that would go into the current context, often the hub's, by mere default.
func (r *restoreFlags) checkDestination(ctx context.Context, s source, config *rest.Config) error {
	o := r.kube.overrides
	if s.target == nil || r.kube.kubeconfig+o.CurrentContext+o.Context.Cluster+o.ClusterInfo.Server != "" {
		return nil
	}
	if c, err := client.New(config, client.Options{}); err == nil {
		if id, err := sourceIdentity(ctx, c); err == nil && id == s.target.Status.ClusterID {
			return nil
		}
	}
	return fmt.Errorf("the current context (%s) is not the cluster that this target mirrors; name the destination with --context or --kubeconfig", config.Host)
}

func (r *restoreFlags) confirm(ctx context.Context) error {
	if r.yes {
		return nil
	}
	fmt.Fprint(os.Stderr, "Go ahead? [y/N] ")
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
