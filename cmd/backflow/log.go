package main

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/engine/scope"
	"github.com/backflow-hub/backflow/internal/repository"
	"github.com/backflow-hub/backflow/internal/view"
)

type logCommand struct {
	historyFlags
	cache   cacheFlag
	since   string
	until   momentFlag
	author  string
	patch   bool
	oneline bool
	limit   int
}

func newLogCommand() *cobra.Command {
	c := &logCommand{}
	cmd := &cobra.Command{
		Use:   "log [TYPE[/NAME]...]",
		Short: "List who changed what, and when",
		Long: `List the commits that changed an object, a type, a namespace or anything under
--path, newest first. It follows the object and not its file, and needs no cluster.

The first run on a folder prints its list, and then indexes the history in your
cache folder. Later runs read only the commits that are new. A search that ends
early, by --limit or --since, indexes for one second and leaves the rest.`,
		Example: `  # Each change to one Deployment, with its diff
  backflow log deploy/api -n shop --repo . -p

  # Each install, upgrade and rollback of a Helm release
  backflow log helmrelease/api -n shop --repo .

  # What happened in a namespace of one cluster in the last two hours
  backflow log -n shop --target shop/live --since 2h

  # The last ten commits of one cluster in a fleet's repository
  backflow log --repo . --cluster east --limit 10

  # A line for each commit of one afternoon
  backflow log --repo . --oneline --since "2026-01-31 12:00" --until "2026-01-31 18:00"

  # One person's changes across the fleet
  backflow log --repo git@git.example.com:ops/fleet.git --path clusters --author alice -o json`,
		RunE: func(cmd *cobra.Command, args []string) error { return withKeyHint(c.run(cmd.Context(), args)) },
	}
	c.bindAll(cmd)
	return cmd
}

func (c *logCommand) bindAll(cmd *cobra.Command) {
	c.bind(cmd)
	c.cache.bind(cmd)
	flags := cmd.Flags()
	// kubectl's flags include a --cluster. This command connects to none, so it gives the flag another meaning.
	flags.Lookup("cluster").Usage = "only commits of this cluster, as their Cluster trailer names it; " +
		"with a FleetMirror, the cluster whose folder to read"
	flags.StringVar(&c.since, "since", "", `only changes from a time on ("2026-01-31 14:00") or within an age (2h, 3d)`)
	flags.Var(&c.until, "until", "only changes up to a time, or of at least an age")
	flags.BoolVar(&c.oneline, "oneline", false, "print one line for each commit")
	flags.StringVar(&c.author, "author", "", "only commits with this in the author's name or email")
	flags.BoolVarP(&c.patch, "patch", "p", false, "print each change as a diff")
	flags.IntVar(&c.limit, "limit", 0, "stop after this many commits (default: no limit)")
}

func (c *logCommand) run(ctx context.Context, args []string) error {
	query, err := c.newQuery(ctx, args)
	if err != nil {
		return err
	}
	repo, err := c.repo.open(ctx)
	if err != nil {
		return err
	}

	stop := c.repo.showActivity("Reading the repository")
	options := repository.HistoryOptions{At: string(c.at), CacheDir: c.cache.dir, Note: func(warning string) {
		stop()
		notef("%s.", warning)
	}}
	commits, err := repo.ReadHistory(ctx, options)
	stop()
	if err != nil {
		return withFlagName("--at", err)
	}
	defer commits.Close()
	noteLag(commits)

	// A search allocates much and keeps little, so collecting less often is faster at a small cost in memory.
	debug.SetGCPercent(400)
	index, err := view.OpenLogIndex(ctx, repo, commits)
	noteCacheFailure(ctx, err)
	if index != nil {
		defer index.Close()
	}
	search := view.NewLogSearch(repo, commits, index, query)
	if err := c.print(ctx, search, args, repo.Path); err != nil {
		return err
	}
	if index != nil {
		c.waitForIndex(ctx, index, search.EndedEarly())
	}
	return nil
}

func (c *logCommand) newQuery(ctx context.Context, args []string) (view.LogQuery, error) {
	viewer, err := c.newViewer(ctx)
	if err != nil {
		return view.LogQuery{}, err
	}
	inScope, err := scope.Parse(args, c.kubectl.namespaces, "")
	if err != nil {
		return view.LogQuery{}, err
	}
	since, until, err := c.period(time.Now())
	if err != nil {
		return view.LogQuery{}, err
	}
	switch {
	case c.limit < 0:
		return view.LogQuery{}, errors.New("--limit must not be negative")
	case c.oneline && c.patch:
		return view.LogQuery{}, errors.New("--oneline has no room for the diffs of --patch; give only one of them")
	case c.oneline && c.out.isJSON():
		return view.LogQuery{}, errors.New("--oneline is a form of text, and cannot be combined with --output json")
	}
	return view.LogQuery{
		Scope:     inScope,
		Since:     since,
		Until:     until,
		Author:    strings.TrimSpace(c.author),
		Cluster:   c.cluster(),
		Limit:     c.limit,
		WithDiffs: c.patch,
		Viewer:    viewer,
	}, nil
}

// period returns the zero time for a flag that is not given.
func (c *logCommand) period(now time.Time) (since, until time.Time, _ error) {
	since, hasSince := history.ParseTime(strings.TrimSpace(c.since), now)
	until, hasUntil := history.ParseTime(string(c.until), now)
	at, atIsTime := history.ParseTime(string(c.at), now)
	var err error
	switch {
	case c.since != "" && !hasSince:
		err = fmt.Errorf(notATime, "--since", c.since)
	case c.until != "" && !hasUntil:
		err = fmt.Errorf(notATime+"; to end at a commit, use --at", "--until", c.until)
	case hasUntil && atIsTime:
		err = errors.New("--at and --until both give a time to end at; give only one of them")
	case hasSince && hasUntil && since.After(until):
		err = fmt.Errorf("--since (%s) is later than --until (%s)", since.Format(timeLayout), until.Format(timeLayout))
	case hasSince && atIsTime && since.After(at):
		err = fmt.Errorf("--since (%s) is later than --at (%s)", since.Format(timeLayout), at.Format(timeLayout))
	}
	return since, until, err
}

func (c *logCommand) cluster() string { return strings.TrimSpace(c.kubectl.overrides.Context.Cluster) }
