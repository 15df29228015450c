package fleetrestore

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fluxcd/pkg/apis/meta"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/controllers/internal/shared/sinks"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/controllers/sink"
)

// maxSentFailures is how many failures a message lists.
const maxSentFailures = 10

// newsOf returns what the sinks should know of the clusters.
func newsOf(restore *fleetapi.FleetRestore, all []standing) sinks.News {
	report, hash := reportOf(restore, all)
	// A cluster that has no result yet may be about to fail as it did before a restart.
	isPending := func(s standing) bool { return s.finding.Reason == meta.ProgressingReason && !s.wasTried }
	news := sinks.News{
		Known: !restore.Spec.Suspend && !slices.ContainsFunc(all, isPending),
		Hash:  hash, Interval: restore.Spec.Interval.Duration,
	}
	if !news.Known {
		report.Summary, report.Failures = "the result is not known at present", nil
	}
	news.Send = func(ctx context.Context, receiver *sink.Sink, cleared bool) (time.Duration, error) {
		sent := report
		sent.Passed = cleared
		return receiver.SendRestoreReport(ctx, sent)
	}
	return news
}

// reportOf also returns a hash that changes when the set of failures does, and is empty if there are none.
func reportOf(restore *fleetapi.FleetRestore, all []standing) (report sink.RestoreReport, hash string) {
	report = sink.RestoreReport{Name: restore.Name, Mode: string(restore.Spec.Mode)}
	var failing []standing
	var identities []string
	for _, s := range all {
		if !s.hasFailure() {
			continue
		}
		failing = append(failing, s)
		identity := s.name + " " + s.finding.Reason
		// The words of a failed connection vary, and those of a failed write may too.
		if s.finding.Reason == fleetapi.RehearsalFailedReason {
			identity += fmt.Sprintf(" %q", s.failures)
		}
		identities = append(identities, identity)
	}
	if len(failing) == 0 {
		report.Summary = fmt.Sprintf("none of %d cluster(s) fails", len(all))
		return report, ""
	}
	report.Summary = fmt.Sprintf("%d of %d cluster(s) fail", len(failing), len(all))
	if restore.Spec.Mode == fleetapi.RestoreRehearse {
		report.Summary = fmt.Sprintf("a restore would fail on %d of %d cluster(s)", len(failing), len(all))
	}
	each := max(maxSentFailures/len(failing), 1)
	for _, s := range failing[:min(len(failing), maxSentFailures)] {
		messages := []string{s.finding.Message}
		if len(s.failures) > 1 && each > 1 {
			messages = nil
			for _, err := range s.failures[:min(len(s.failures), each)] {
				messages = append(messages, err.Error())
			}
		}
		for _, message := range messages {
			report.Failures = append(report.Failures,
				sink.RestoreFailure{Cluster: s.name, Reason: s.finding.Reason, Message: status.Text(message)})
		}
	}
	slices.Sort(identities)
	return report, fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(identities, "\n"))))
}
