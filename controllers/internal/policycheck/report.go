package policycheck

import (
	"errors"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/apis/meta"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/controllers/internal/shared/reports"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
)

// reportSummary sets the counts and the conditions that the targets decide. Problem is zero unless the spec has one.
func reportSummary(check *fleetapi.PolicyCheck, report *status.Report, s summary, problem status.Finding) {
	check.Status.Targets, check.Status.Counts = s.targets, s.counts
	check.Status.Checks, check.Status.Sample = s.checks, s.sample
	report.Add(problem)
	report.Set(fleetapi.ChecksPassedCondition, s.passedFinding(problem))
	if problem.Reason != fleetapi.InvalidSelectorReason {
		report.Set(fleetapi.TargetsReadableCondition, s.targetsFinding())
	}
	if s.targets.Selected == 0 {
		report.SetDefaultReady(s.targetsFinding())
	}
	if len(s.failures) > 0 {
		report.Add(status.Retrying(fleetapi.BranchUnreadableReason, "%d of %d selected GitTargets are not checked: %s",
			len(s.failures), s.targets.Selected, s.failures[0]))
	}
	if s.pending > 0 {
		report.Add(s.pendingFinding())
	}
}

func (s summary) pendingFinding() status.Finding {
	return status.Pending(meta.ProgressingReason, "%d of %d selected GitTargets are still to be checked",
		s.pending, s.targets.Selected)
}

// passedFinding is True only if every check has run on every object of every target. It does not affect Ready.
func (s summary) passedFinding(problem status.Finding) status.Finding {
	unchecked := slices.Concat(s.failures, s.refusals)
	switch {
	case s.pending > 0:
		return status.Unknown(meta.ProgressingReason, "%s", s.pendingFinding().Message)
	case s.counts.Findings > 0:
		first := s.sample[0]
		return status.False(fleetapi.FindingsReason, "findings: %d, in %d of %d checked GitTargets; the newest is "+
			"%s %s on %s: %s", s.counts.Findings, s.targets.Failing, s.targets.Checked,
			first.Kind, strings.TrimPrefix(first.Namespace+"/"+first.Name, "/"), first.Cluster, first.Message)
	case problem != status.Finding{}:
		return status.Unknown(fleetapi.NotCheckedReason, "%s", problem.Message)
	case s.targets.Selected == 0:
		return status.Unknown(fleetapi.NoMatchingTargetsReason, "no GitTarget in this namespace matches")
	case len(unchecked) > 0:
		return status.Unknown(fleetapi.NotCheckedReason, "%d of %d selected GitTargets are not checked: %s",
			len(unchecked), s.targets.Selected, unchecked[0])
	case s.counts.Unknown > 0:
		return status.Unknown(fleetapi.NotCheckedReason, "results that are not known: %d; one is %s",
			s.counts.Unknown, s.unknown)
	case len(s.unmatched) > 0:
		// A misspelled rule would otherwise look like one that every object passes.
		return status.True(fleetapi.NoFindingsReason, "no check has a finding that is not excepted. %s",
			strings.Join(status.Sample(s.unmatched), " "))
	}
	return status.True(fleetapi.NoFindingsReason, "no check has a finding that is not excepted")
}

// targetsFinding leaves a PolicyCheck Ready if it can read any of its targets, or selects none.
func (s summary) targetsFinding() status.Finding {
	switch {
	case s.targets.Selected == 0:
		return status.True(fleetapi.NoMatchingTargetsReason, "no GitTarget in this namespace matches")
	case len(s.refusals) == 0:
		return status.True(meta.SucceededReason, "every selected GitTarget may be read")
	}
	finding := status.False(fleetapi.TargetUnreadableReason, "%d of %d selected GitTargets are not checked: %s",
		len(s.refusals), s.targets.Selected, strings.Join(status.Sample(s.refusals), "; "))
	if len(s.refusals) == int(s.targets.Selected) {
		finding.Severity = status.SeverityReconciling
	}
	return finding
}

// reportsFinding takes the error of the store, and those of writes. It does not affect Ready, because the status and
// the sinks work without Reports.
func reportsFinding(storeErr error, writeErrs []error) status.Finding {
	switch {
	case errors.Is(storeErr, reports.ErrNotInstalled):
		return status.False(fleetapi.ReportCRDMissingReason, "%v", storeErr)
	case errors.Is(storeErr, reports.ErrNotListed):
		return status.Unknown(meta.ProgressingReason, "%v", storeErr)
	case storeErr != nil:
		return status.False(fleetapi.ReportFailedReason, "%v", storeErr)
	case len(writeErrs) > 0:
		return status.False(fleetapi.ReportFailedReason, "%d Reports are out of date: %v", len(writeErrs), writeErrs[0])
	}
	return status.True(meta.SucceededReason, "the results are written to Reports")
}
