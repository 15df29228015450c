package policycheck

import (
	"slices"
	"time"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/controllers/internal/policycheck/notify"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/internal/policy"
	"github.com/backflow-hub/backflow/internal/policy/report"
	"github.com/backflow-hub/backflow/internal/policy/scan"
)

// sampleSize is how many findings a status has.
const sampleSize = 10

// outcome is what a worker has found. It does not change.
type outcome struct {
	// exceptions are those that it was found with.
	exceptions *policy.Exceptions

	// report has the findings. If it has a Problem, they are from before that, and nothing below is set.
	report report.Report
	// verdict is nil while the sinks should wait.
	verdict *notify.Verdict
	objects int
	// counts are by the name of the check, which is empty for files that cannot be read.
	counts map[string]fleetapi.ResultCounts
	// sample has the newest findings, and unknown describes one result that is not known.
	sample  []sampled
	unknown string
	// unmatched describes the policies and rules that judge no object of the folder.
	unmatched []string
}

type sampled struct {
	fleetapi.PolicyFinding
	since time.Time
}

// newOutcome sums up the result of a scan.
func newOutcome(assigned assignment, exceptions *policy.Exceptions, result scan.Result, now time.Time) *outcome {
	o := &outcome{
		exceptions: exceptions, objects: result.Objects, counts: map[string]fleetapi.ResultCounts{},
		report: report.FromScan(result, assigned.target.cluster, *exceptions, now),
	}
	for _, name := range assigned.checks.names {
		if problem, cannotRun := assigned.checks.problems[name]; cannotRun {
			o.report.Passed = 0
			unknown := policy.Finding{Check: name, Result: policy.Unknown, Message: problem.Message}
			o.report.Entries = append(o.report.Entries, report.Entry{Finding: unknown})
		}
	}
	o.verdict = &notify.Verdict{
		Target: assigned.target.name, Cluster: assigned.target.cluster, Checks: assigned.checks.names,
		Entries: o.report.Entries,
	}
	var failed []*report.Entry
	for i := range o.report.Entries {
		entry := &o.report.Entries[i]
		counts := o.counts[entry.Check]
		switch entry.State() {
		case report.Failed:
			counts.Findings++
			failed = append(failed, entry)
		case report.Excepted:
			counts.Excepted++
		case report.Unknown:
			counts.Unknown++
			if o.unknown == "" {
				o.unknown = describeUnknown(assigned.target.cluster, entry)
			}
		}
		o.counts[entry.Check] = counts
	}
	slices.SortStableFunc(failed, func(a, b *report.Entry) int { return sinceOf(b).Compare(sinceOf(a)) })
	for _, entry := range failed[:min(len(failed), sampleSize)] {
		o.sample = append(o.sample, sampled{forStatus(o.verdict.Describe(entry)), sinceOf(entry)})
	}
	return o
}

func sinceOf(entry *report.Entry) time.Time {
	if entry.Origin == nil {
		return time.Time{}
	}
	return entry.Origin.Time
}

func describeUnknown(cluster string, entry *report.Entry) string {
	switch {
	case entry.Object.Kind != "":
		return entry.Object.String() + " on " + cluster + ": " + entry.Message
	case entry.File != "":
		return entry.File + ": " + entry.Message
	}
	return entry.Message
}

// forStatus makes each text one short line.
func forStatus(f fleetapi.PolicyFinding) fleetapi.PolicyFinding {
	for _, text := range []*string{&f.Group, &f.Kind, &f.Namespace, &f.Name, &f.Rule, &f.Field, &f.Message, &f.Author} {
		*text = status.Text(*text)
	}
	return f
}
