package changealert

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fluxcd/pkg/apis/meta"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/controllers/internal/shared/branches"
	"github.com/backflow-hub/backflow/controllers/internal/shared/sinks"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/internal/clonecache"
	"github.com/backflow-hub/backflow/internal/escape"
)

// readyMessage is what Ready says if nothing is wrong. It warns an alert that would miss some changes by hand.
func readyMessage(authors []string, attribution bool) string {
	const sent = "changes are sent as they reach Git"
	has := func(want string) bool {
		return slices.ContainsFunc(authors, func(entry string) bool { return strings.EqualFold(entry, want) })
	}
	if attribution || !has(fleetapi.PeopleAuthors) || has(fleetapi.UnknownAuthors) {
		return sent
	}
	return sent + ", but the hub has attribution off, so people matches no delete and may miss a kubectl scale; " +
		"add unknown to spec.authors, or turn attribution on"
}

// reportState sets all of the status of an alert that runs.
func reportState(
	alert *fleetapi.ChangeAlert, report *status.Report, state *alertState, selected selection, now time.Time,
) {
	alert.Status.Position = state.position(now)
	alert.Status.LastRewriteTime = state.lastRewrite
	alert.Status.Targets = 0
	for _, source := range selected.sources {
		alert.Status.Targets += int32(len(source.targets))
	}
	reportTargets(report, int(alert.Status.Targets), selected.unreadable)
	report.Add(branchesFinding(state, selected))
	reportSinks(alert, report, state.sinks)
}

// reportTargets leaves an alert Ready if it can read any of its targets, or selects none.
func reportTargets(report *status.Report, readable int, unreadable []string) {
	finding := status.True(meta.SucceededReason, "every selected GitTarget is read")
	switch {
	case len(unreadable) > 0:
		finding = status.False(fleetapi.TargetUnreadableReason, "%d of %d selected GitTargets are left out: %s",
			len(unreadable), readable+len(unreadable), strings.Join(status.Sample(unreadable), "; "))
		if readable == 0 {
			finding.Severity = status.SeverityReconciling
		}
	case readable == 0:
		finding = status.True(fleetapi.NoMatchingTargetsReason, "no GitTarget in this namespace matches")
		report.SetDefaultReady(finding)
	}
	report.Set(fleetapi.TargetsReadableCondition, finding)
}

// branchesFinding is zero if every branch is being followed.
func branchesFinding(state *alertState, selected selection) status.Finding {
	var failures []string
	starting := false
	for id, branch := range state.branches {
		err := branch.err
		if err == nil && branch.branch != nil {
			err = ignoreMissing(branch.branch.Err())
		}
		isEarly := errors.Is(err, clonecache.ErrNotFetched) || errors.Is(err, branches.ErrNotLoaded)
		if err != nil && !isEarly {
			failures = append(failures, fmt.Sprintf("the %s: %s", selected.sources[id], escape.Message(err.Error())))
		}
		starting = starting || branch.isStarting
	}
	switch {
	case len(failures) > 0:
		return status.Retrying(fleetapi.BranchUnreadableReason, "%d of %d branches cannot be read, so their changes "+
			"wait; %s", len(failures), len(state.branches), slices.Min(failures))
	case starting:
		return status.Pending(meta.ProgressingReason, "fetching the targets' branches")
	}
	return status.Finding{}
}

// reportSinks leaves an alert Ready while any sink works.
func reportSinks(alert *fleetapi.ChangeAlert, report *status.Report, states []*sinkState) {
	alert.Status.Sinks = nil
	var failures []string
	severity := status.SeverityStalled
	for _, current := range states {
		alert.Status.Sinks = append(alert.Status.Sinks, current.status)
		if current.status.SentTime.After(alert.Status.LastSentTime.Time) {
			alert.Status.LastSentTime = current.status.SentTime
		}
		if current.status.Error == "" {
			severity = status.SeverityNone
			continue
		}
		failures = append(failures, current.status.Name+": "+current.status.Error)
		if !current.isUnusable {
			severity = min(severity, status.SeverityReconciling)
		}
	}
	finding := sinks.Ready(failures)
	finding.Severity = severity
	report.Set(fleetapi.SinksReadyCondition, finding)
}
