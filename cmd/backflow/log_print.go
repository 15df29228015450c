package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/internal/phrase"
	"github.com/backflow-hub/backflow/internal/view"
)

// print runs a search, and prints its list and what that lacks.
func (c *logCommand) print(ctx context.Context, search *view.LogSearch, args []string, path string) error {
	if !c.out.isJSON() {
		if err := c.printLog(ctx, search); err != nil {
			return err
		}
		return c.reportSummary(search.Summary(ctx), args, path)
	}
	entries, err := collectLog(ctx, search)
	if err != nil {
		return err
	}
	if err := c.reportSummary(search.Summary(ctx), args, path); err != nil {
		return err
	}
	return c.out.printJSON(entries)
}

func showSearchProgress(search *view.LogSearch) (stop func()) {
	return showProgress(func() string { return fmt.Sprintf("Searched %d commits", search.Searched()) })
}

// collectLog runs a search to its end, for output that is one JSON array.
func collectLog(ctx context.Context, search *view.LogSearch) ([]view.LogEntry, error) {
	stop := showSearchProgress(search)
	defer stop()
	entries := []view.LogEntry{}
	err := search.Run(ctx, func(entry view.LogEntry) { entries = append(entries, entry) })
	return entries, err
}

// printLog runs a search, and prints each entry as soon as it is found.
func (c *logCommand) printLog(ctx context.Context, search *view.LogSearch) error {
	stop := showSearchProgress(search)
	isFirst := true
	err := search.Run(ctx, func(entry view.LogEntry) {
		// The progress line and the entry may share a terminal.
		stop()
		if !isFirst && !c.oneline {
			c.out.linef(plain, "")
		}
		isFirst = false
		c.printEntry(entry)
		stop = showSearchProgress(search)
	})
	stop()
	return err
}

func (c *logCommand) printEntry(entry view.LogEntry) {
	heading := fmt.Sprintf("%.10s  %s  %s", entry.Commit, entry.Time.Format(timeLayout), entry.Author)
	if c.oneline {
		c.out.linef(plain, "%s  %s", heading, entry.Subject())
		return
	}
	heading += " <" + entry.Email + ">"
	if entry.Cluster != "" {
		heading += "  on " + entry.Cluster
	}
	c.out.linef(yellow, "%s", heading)
	c.out.linef(plain, "    %s", entry.Subject())

	for _, change := range entry.Changes {
		file := change.File
		if change.MovedFrom != "" {
			file = change.MovedFrom + " -> " + file
		}
		c.out.linef(changeStyle(change.Action), "  %s %s  %s", change.Action, change.ID, file)
		if change.Summary != "" {
			c.out.linef(plain, "    %s", change.Summary)
		}
		if change.Diff != "" {
			c.out.printDiff(change.Diff)
		} else if c.patch && change.Action == history.Changed {
			c.out.linef(plain, "    Only its encrypted or masked part differs.")
		}
	}
}

func changeStyle(action history.Action) style {
	switch action {
	case history.Created:
		return green
	case history.Deleted, history.Unreadable:
		return red
	}
	return plain
}

// reportSummary says what the list lacks. It returns an error if no commit has the objects at all, so that a misspelt
// name does not read as "nothing happened".
func (c *logCommand) reportSummary(summary view.LogSummary, args []string, path string) error {
	if summary.WithoutCluster > 0 {
		notef("Left out %d commit(s) with no Cluster trailer; "+
			"to list them, name the cluster's folder with --path instead.", summary.WithoutCluster)
	}
	switch summary.Outcome {
	case view.LogShallow:
		notef("The clone is shallow, so earlier changes are not listed; run git fetch --unshallow.")
	case view.LogFilteredOut:
		notef("No such commit changed %s.", c.describeScope(args))
	case view.LogNeverChanged:
		hint := ""
		if len(summary.OtherClusters) > 0 {
			const shown = 10
			hint = "; other commits name " + phrase.Abridge(summary.OtherClusters, shown)
		}
		return fmt.Errorf("no commit has %s in the folder %s%s", c.describeScope(args), path, hint)
	}
	return nil
}

// describeScope names what was searched for, in the user's own words.
func (c *logCommand) describeScope(args []string) string {
	words := "any object"
	if len(args) > 0 {
		words = strings.Join(args, " ")
	}
	if len(c.kubectl.namespaces) > 0 {
		words += " of the namespace " + strings.Join(c.kubectl.namespaces, " or ")
	}
	if c.cluster() != "" {
		words += " of the cluster " + c.cluster()
	}
	return words
}
