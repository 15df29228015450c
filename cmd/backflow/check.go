package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/internal/policy/scan"
	"github.com/backflow-hub/backflow/internal/repository"
	"github.com/backflow-hub/backflow/internal/view"
)

// errFindings is not a failure. It only sets the exit code.
var errFindings = errors.New("there are findings")

type checkCommand struct {
	repo   repoFlags
	checks checkFlags
	out    output
	format checkFormat
	at     momentFlag
	// clusters is empty once it has chosen a FleetMirror's target.
	clusters   string
	namespaces []string
	sensitive  []string
	noBlame    bool
}

func newCheckCommand() *cobra.Command {
	c := &checkCommand{format: checkFormat(textFormat)}
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Check the objects of a folder against policies",
		Long: `Run the checks of a PolicyCheck on a folder in Git, with no hub and no cluster. Each finding names
its cluster, object, field and rule, and the commit and author that brought it in. A folder that holds
several clusters' folders is checked cluster by cluster. Only committed files are read.

The exit code is 0 for no finding, 1 for some, and 2 for an error. It is also 2 if nothing
fails, but something could not be checked.`,
		Example: `  # What enforcing the restricted standard would break, across the fleet
  backflow check --repo . --pod-security restricted

  # One cluster, as it was last week
  backflow check --repo . --path clusters/east --at 7d --policy replicas.yaml --references

  # In CI
  backflow check --repo . --upgrade-to 1.38 --forbid-latest --exceptions exceptions.yaml -o sarif`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			c.out.writer = cmd.OutOrStdout()
			return c.run(cmd.Context())
		},
	}
	c.repo.bind(cmd)
	c.checks.bind(cmd)
	c.out.bindFormat(cmd, &c.format, string(textFormat), string(jsonFormat), string(sarifFormat))
	c.at.bind(cmd)
	flags := cmd.Flags()
	flags.StringVar(&c.clusters, "cluster", "", "only these clusters, with commas between them; "+
		"with a FleetMirror, the cluster whose folder to read")
	flags.StringSliceVarP(&c.namespaces, "namespace", "n", nil,
		"only findings in these namespaces; a single one is also that of the documents which state none")
	flags.StringSliceVar(&c.sensitive, "additional-sensitive-resources", nil,
		"types whose values to mask like a Secret's, as resource or group/resource")
	flags.BoolVar(&c.noBlame, "no-blame", false, "do not search the history for the commits that brought findings in")
	return cmd
}

func (c *checkCommand) run(ctx context.Context) error {
	if !c.checks.isSet() {
		return errors.New("name a check: --pod-security, --policy, --references, --allowed-registries, " +
			"--require-digest, --forbid-latest or --upgrade-to")
	}
	checks, exceptions, err := c.checks.build(c.sensitive)
	if err != nil {
		return err
	}
	repo, err := c.repo.open(ctx)
	if err != nil {
		return err
	}
	query, err := c.query(ctx, repo)
	if err != nil {
		return err
	}
	// Decoding and judging allocate much and keep little, so collecting less often is faster.
	debug.SetGCPercent(400)
	checker := view.NewChecker(scan.New(checks, scan.Limits{Workers: runtime.GOMAXPROCS(0)}), query)
	now := time.Now()
	commit, err := c.read(ctx, repo, checker, now)
	if err != nil {
		return err
	}
	folders := checker.Folders()
	if len(folders) == 0 {
		// A wrong path or namespace must not pass for one with no findings.
		return fmt.Errorf("the commit %.10s has no Kubernetes object in the folder %s", commit, repo.Path)
	}
	for _, namespace := range c.namespaces {
		if !checker.HasNamespace(namespace) {
			return fmt.Errorf("--namespace: the folder %s has nothing in the namespace %q", repo.Path, namespace)
		}
	}
	options := view.CheckOptions{Namespaces: c.namespaces, Exceptions: exceptions, Now: now}
	check := view.NewCheck(commit, folders, options)
	check.Notes = append(check.Notes, checks.UnmatchedNotes(checker.IDs())...)
	if err := c.print(check); err != nil {
		return err
	}
	switch {
	case check.Failed > 0:
		return errFindings
	case check.Unknown > 0:
		return errors.New("nothing fails, but not everything could be checked")
	}
	return nil
}

func (c *checkCommand) query(ctx context.Context, repo *repository.Repository) (view.CheckQuery, error) {
	sensitive, err := parseSensitiveTypes(c.sensitive)
	if err != nil {
		return view.CheckQuery{}, err
	}
	query := view.CheckQuery{
		Path: repo.Path, Cluster: repo.TargetCluster(), Mirrored: c.checks.mirrored,
		Clusters:  strings.FieldsFunc(c.clusters, func(r rune) bool { return r == ',' || r == ' ' }),
		Sensitive: append(sensitive, repo.SensitiveTypes()...),
	}
	if query.Namespace, err = repo.SoleNamespace(ctx); query.Namespace == "" && len(c.namespaces) == 1 {
		query.Namespace = c.namespaces[0]
	}
	return query, err
}

// read updates the checker to --at. From a Git host, it downloads earlier commits only for as long as it needs them.
func (c *checkCommand) read(
	ctx context.Context, repo *repository.Repository, checker *view.Checker, now time.Time,
) (git.Hash, error) {
	reader := repo.NewReader()
	defer reader.Close()
	var state git.Commit
	var notFound error
	stop := c.repo.showActivity("Checking the folder")
	err := reader.Search(ctx, string(c.at), func(clone *git.Clone) (answered bool, err error) {
		var moment history.Moment
		if moment, notFound = history.MomentAt(clone, string(c.at), now); notFound != nil {
			return false, nil
		}
		state, err = checker.UpdateAt(ctx, clone, moment)
		if errors.Is(err, view.ErrNotFound) {
			notFound = fmt.Errorf("--cluster: %w", err)
			return !checker.LacksCommits(), nil
		}
		if err != nil || c.noBlame {
			return !checker.LacksCommits(), err
		}
		progress, err := checker.Blame(ctx, clone, 0)
		return progress == scan.Done && !checker.LacksCommits(), err
	})
	stop()
	noteLag(reader)
	switch {
	case err != nil:
		return git.Hash{}, err
	case notFound != nil && c.at != "" && !errors.Is(notFound, view.ErrNotFound):
		return git.Hash{}, fmt.Errorf("--at: %w", notFound)
	case state.Tree != nil:
		notef("No commit has the state of that time, because changes were pushed out of order. "+
			"This is %.10s without the changes that happened later.", state.Hash)
	}
	return state.Hash, notFound
}
