package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/backflow-hub/backflow/internal/policy/report"
	"github.com/backflow-hub/backflow/internal/view"
)

const sarifFormat outputFormat = "sarif"

// checkFormat is the value of check's --output.
type checkFormat outputFormat

func (f *checkFormat) String() string { return string(*f) }

func (f *checkFormat) Type() string { return "format" }

func (f *checkFormat) Set(value string) error {
	format := outputFormat(strings.ToLower(value))
	if format != textFormat && format != jsonFormat && format != sarifFormat {
		return errors.New("it is text, json or sarif")
	}
	*f = checkFormat(format)
	return nil
}

func (c *checkCommand) print(check view.Check) (err error) {
	switch outputFormat(c.format) {
	case jsonFormat:
		err = c.out.printJSON(check)
	case sarifFormat:
		err = c.out.printJSON(check.SARIF(currentBuild().Version))
	default:
		printFindings(&c.out, check.Findings)
	}
	printCheckSummary(&output{writer: os.Stderr}, check)
	return err
}

// printFindings prints each object's findings under one heading.
func printFindings(out *output, findings []view.CheckFinding) {
	previous := ""
	for _, f := range findings {
		if heading := findingHeading(f); heading != previous {
			if previous != "" {
				out.linef(plain, "")
			}
			out.linef(bold, "%s", heading)
			previous = heading
		}
		look := map[report.State]style{report.Failed: red, report.Unknown: yellow}[f.Result]
		out.linef(look, "  %s %s: %s", strings.ToUpper(string(f.Result)), f.RuleName(), f.Message)
		if f.Field != "" {
			out.linef(plain, "    field: %s", f.Field)
		}
		if since := findingSince(f); since != "" {
			out.linef(plain, "    since: %s", since)
		}
		if f.Exception != nil {
			out.linef(plain, "    until: %s, %s", f.Exception.Expires.Format(time.RFC3339), f.Exception.Reason)
		}
	}
}

func findingHeading(f view.CheckFinding) string {
	heading := cmp.Or(f.Kustomization, f.File)
	if f.Line > 1 {
		heading += fmt.Sprintf(":%d", f.Line)
	}
	if f.Object != nil {
		heading = fmt.Sprintf("%s (%s)", f.Object.ID, heading)
	}
	if f.Cluster != "" {
		heading = f.Cluster + ": " + heading
	}
	return heading
}

func findingSince(f view.CheckFinding) string {
	switch {
	case f.AtLeastSince != "":
		return fmt.Sprintf("%.10s or earlier", f.AtLeastSince)
	case f.Origin == nil:
		return ""
	}
	since := fmt.Sprintf("%.10s, %s, %s <%s>", f.Origin.Commit, f.Origin.Time.Format(timeLayout), f.Origin.Author,
		f.Origin.Email)
	if f.Origin.Changed != "" {
		since += ", by a change of the " + f.Origin.Changed
	}
	return since
}

func printCheckSummary(out *output, check view.Check) {
	for _, note := range check.Notes {
		out.linef(plain, "%s", note)
	}
	for _, cluster := range check.Clusters {
		if len(check.Clusters) > 1 && cluster.Failed+cluster.Unknown > 0 {
			name := cmp.Or(cluster.Cluster, "In no cluster's folder")
			out.linef(plain, "%s: %s.", name, findingCounts(cluster.CheckCounts))
		}
	}
	out.linef(plain, "%s; a check applies to %d of %d object(s) in %d folder(s) at %.10s.",
		findingCounts(check.CheckCounts), check.Judged, check.Objects, len(check.Clusters), check.Commit)
}

func findingCounts(counts view.CheckCounts) string {
	return fmt.Sprintf("%d failed, %d unknown, %d excepted", counts.Failed, counts.Unknown, counts.Excepted)
}
