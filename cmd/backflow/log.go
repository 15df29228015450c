package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/backflow-hub/backflow/engine/history"
)

type logFlags struct {
	historyFlags
	since, author string
	patch         bool
	limit         int
}

func newLogCommand() *cobra.Command {
	f := &logFlags{}
	cmd := &cobra.Command{
		Use:   "log [TYPE[/NAME]...]",
		Short: "List who changed what, and when",
		Long: `List the commits that changed an object, a type, a namespace or anything under
--path, newest first. It follows the object and not its file, and needs no cluster.`,
		Example: `  # Each change to one Deployment, with its diff
  backflow log deploy/api -n shop --repo . -p

  # What happened in a namespace of one cluster in the last two hours
  backflow log -n shop --target shop/live --since 2h

  # The last ten commits of one cluster in a fleet's repository
  backflow log --repo . --cluster east --limit 10

  # One person's changes across the fleet
  backflow log --repo git@git.example.com:ops/fleet.git --path clusters --author alice -o json`,
	}
	f.bind(cmd, f.run)
	// The connection flags bring a --cluster, and log connects to none.
	cmd.Flags().Lookup("cluster").Usage = "only commits of this cluster, as their Cluster trailer names it"
	cmd.Flags().StringVar(&f.since, "since", "", `only commits after a time ("2026-01-31 14:00") or within an age (2h, 3d)`)
	cmd.Flags().StringVar(&f.author, "author", "", "only commits with this in the author's name or email")
	cmd.Flags().BoolVarP(&f.patch, "patch", "p", false, "print each change as a diff")
	cmd.Flags().IntVar(&f.limit, "limit", 0, "stop after this many commits (default: no limit)")
	return cmd
}

func (f *logFlags) run(ctx context.Context, args []string) (err error) {
	search := &history.Log{Author: strings.TrimSpace(f.author), Cluster: f.cluster()}
	if search.Scope, err = parseScope(args, f.kube.namespaces, ""); err != nil {
		return err
	}
	var ok bool
	if search.Since, ok = history.ParseTime(strings.TrimSpace(f.since), time.Now()); !ok && f.since != "" {
		return fmt.Errorf("--since: %q is no time (2026-01-31 14:00) or age (2h, 3d)", f.since)
	} else if f.limit < 0 {
		return errors.New("--limit must not be negative")
	}
	l, err := f.repo.resolve(ctx)
	if err != nil {
		return err
	}
	stop := doing("Reading the repository")
	a, err := l.open(ctx, 0, history.Base(f.repo.at))
	if stop(); err != nil {
		return err
	}
	defer a.Close()
	from, err := f.repo.find(a)
	if err != nil {
		return err
	}
	search.Path = l.path
	f.viewer.MarkSensitive(l.sensitive())
	// A search makes much garbage, and keeps little.
	debug.SetGCPercent(400)

	describe := func() string { return fmt.Sprintf("Searched %d commits", search.Searched.Load()) }
	stop = progress(describe)
	defer func() { stop() }()
	entries, count := []logEntry{}, 0
	for found, err := range search.Entries(ctx, a, from) {
		if err != nil {
			return err
		}
		entry, err := f.describe(found)
		if err != nil {
			return err
		}
		if f.out.isJSON() {
			entries = append(entries, entry)
		} else {
			stop()
			f.print(entry, count == 0)
			stop = progress(describe)
		}
		if count++; count == f.limit {
			break
		}
	}
	stop()
	if search.WithoutCluster > 0 {
		note("Left out %d commit(s) with no Cluster trailer; to list them, name the cluster's folder with --path instead.",
			search.WithoutCluster)
	}
	switch {
	case search.Shallow && (f.limit == 0 || count < f.limit):
		note("The clone is shallow, so earlier changes are not listed; run git fetch --unshallow.")
	case count == 0 && (f.since == "" && search.Author == "" || !search.EverFinds(ctx, a, from)):
		// A misspelt name must not read as "nothing happened".
		return fmt.Errorf("no commit has %s in the folder %s%s", f.subject(args), l.path, otherClusters(search))
	case count == 0:
		note("No such commit changed %s.", f.subject(args))
	}
	if f.out.isJSON() {
		return f.out.writeJSON(entries)
	}
	return nil
}

func (f *logFlags) subject(args []string) string {
	words := "any object"
	if len(args) > 0 {
		words = strings.Join(args, " ")
	}
	if len(f.kube.namespaces) > 0 {
		words += " of the namespace " + strings.Join(f.kube.namespaces, " or ")
	}
	if f.cluster() != "" {
		words += " of the cluster " + f.cluster()
	}
	return words
}

func (f *logFlags) cluster() string { return strings.TrimSpace(f.kube.overrides.Context.Cluster) }

// otherClusters helps to find a name that was misspelt.
func otherClusters(search *history.Log) string {
	const shown = 10
	names := slices.Sorted(maps.Keys(search.OtherClusters))
	if len(names) == 0 {
		return ""
	}
	return "; other commits name " + strings.Join(names[:min(len(names), shown)], ", ") + andMore(len(names)-shown)
}
