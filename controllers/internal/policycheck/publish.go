package policycheck

import (
	"cmp"
	"context"
	"time"

	"golang.org/x/sync/semaphore"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/controllers/internal/shared/job"
	"github.com/backflow-hub/backflow/controllers/internal/shared/reports"
	"github.com/backflow-hub/backflow/internal/escape"
	"github.com/backflow-hub/backflow/internal/policy"
	"github.com/backflow-hub/backflow/internal/policy/report"
	"github.com/backflow-hub/backflow/internal/policy/scan"
)

const (
	// reportGap is the least time between two writes of a Report, each of which may be large.
	reportGap     = 2 * time.Second
	reportTimeout = 30 * time.Second
	// maxReportWrites is how many Reports the hub writes at once.
	maxReportWrites = 2
)

// writing is a worker's progress with its outcome and its Report.
type writing struct {
	// inputs are what the last outcome was made from.
	inputs outcomeInputs
	// latest is the worker's own last outcome, and written the last that its Report was made from.
	latest, written *outcome
	writtenAt       time.Time
	retries         retries
}

// outcomeInputs are equal if the outcome is the same.
type outcomeInputs struct {
	problem    string
	folder     *scan.Folder
	version    int
	exceptions *policy.Exceptions
	nextExpiry time.Time
	// askFailure says why the cluster cannot be asked, if so.
	askFailure string
	// holdsMessages is true while the sinks wait for the search for origins.
	holdsMessages bool
}

// currentProblem says why the folder's verdicts are not known, or not up to date. It is empty if they are, or soon
// will be.
func (w *worker) currentProblem() string {
	failure := ""
	if err := w.judging.err; err != nil && !isEarly(err) {
		failure = describeFailure(w.target.branch, err)
	}
	return cmp.Or(w.problem, w.settings.outage, failure)
}

// publish makes a new outcome if the last is out of date. It returns when the new one will be, if nothing happens.
func (w *worker) publish(ctx context.Context) (next time.Time) {
	now, folder := time.Now(), w.judging.folder
	inputs := outcomeInputs{problem: w.currentProblem(), exceptions: w.settings.exceptions}
	if ctx.Err() != nil || inputs.problem == "" && w.judging.commit.IsZero() {
		return time.Time{}
	}
	if inputs.problem == "" {
		inputs.folder, inputs.version, inputs.nextExpiry = folder, folder.Version(), inputs.exceptions.NextExpiry(now)
		next = inputs.nextExpiry
		if err := w.judging.askErr; err != nil {
			inputs.askFailure = escape.Message(err.Error())
		}
		if until := w.judging.origins.holdsMessagesUntil(); now.Before(until) {
			inputs.holdsMessages, next = true, job.Earliest(next, until)
		}
	}
	if inputs == w.writing.inputs {
		return next
	}

	found := &outcome{exceptions: inputs.exceptions}
	if inputs.problem != "" {
		found.report = report.Report{Cluster: w.target.cluster, Problem: inputs.problem}
		if w.writing.latest != nil {
			found.report.Entries = w.writing.latest.report.Entries
		}
	} else if err := w.checks.turns.run(ctx, func() error {
		found = newOutcome(w.assignment, inputs.exceptions, folder.Result(), now)
		found.unmatched = w.checks.unmatchedNotes(folder)
		return nil
	}); err != nil {
		return time.Time{}
	}
	if found.unknown != "" && inputs.askFailure != "" {
		found.unknown += "; the cluster cannot be asked: " + inputs.askFailure
	}
	if inputs.holdsMessages {
		found.verdict = nil
	}
	w.writing.inputs, w.writing.latest = inputs, found
	w.outcome.Store(found)
	w.group.enqueue()
	return next
}

// writeReport writes the Report if it may be out of date. It returns when to call it again, if that must wait.
func (w *worker) writeReport(ctx context.Context) time.Time {
	s := &w.writing
	if w.reportChanged.Swap(false) {
		s.written = nil
	}
	// The worker is woken when the CRD has come.
	if s.latest == s.written || w.group.reports.store.Err() != nil {
		return time.Time{}
	}
	due := cmp.Or(s.retries.next, s.writtenAt.Add(reportGap))
	if search := w.judging.origins; search.isDue(time.Now()) && search.since.Add(reportGap).After(due) {
		// Most searches end at once, and the Report would then be written again.
		due = search.since.Add(reportGap)
	}
	if time.Now().Before(due) {
		return due
	}
	err := w.group.reports.write(ctx, w.group.check, w.target.name, s.latest.report)
	s.retries.record(err, time.Now())
	if err != nil {
		w.reportErr.Store(&err)
		w.group.enqueue()
		return s.retries.next
	}
	if w.reportErr.Swap(nil) != nil {
		w.group.enqueue()
	}
	s.written, s.writtenAt = s.latest, time.Now()
	return time.Time{}
}

// reportWriter keeps a thousand workers from writing their Reports at once.
type reportWriter struct {
	store *reports.Store
	slots *semaphore.Weighted
}

func (r *reportWriter) write(
	ctx context.Context, check *fleetapi.PolicyCheck, target string, found report.Report,
) error {
	if err := r.slots.Acquire(ctx, 1); err != nil {
		return err
	}
	defer r.slots.Release(1)
	ctx, cancel := context.WithTimeout(ctx, reportTimeout)
	defer cancel()
	return r.store.Write(ctx, check, target, found)
}
