package fleetrestore

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/apis/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
)

// standings returns how each cluster stands, sorted for the status.
func (p *pass) standings() (all []standing) {
	for name, cluster := range p.state.clusters {
		own := p.recordOf(name)
		s := standing{name: name, commit: own.Commit, behindSince: cluster.behindSince}
		var stoppedBy string
		if p.isStopped(name) {
			stoppedBy = p.failed
		}
		var outage *status.Finding
		if cluster.source != nil {
			outage = cluster.source.outage()
		}
		s.finding, s.failures = judge(cluster, stoppedBy, outage, p.now)
		if cluster.last != nil {
			s.commit, s.largePrune = cmp.Or(cluster.last.commit, s.commit), cluster.last.LargePrune
			s.wasTried = true
		}
		all = append(all, s)
	}
	sortStandings(all, p.now)
	return all
}

func (p *pass) isStopped(name string) bool {
	m := member{behindSince: p.state.clusters[name].behindSince, hasFailed: p.recordOf(name).Failed}
	return m.isStoppedBy(p.failed)
}

// report sets all of the status but its sinks.
func (p *pass) report(report *status.Report, all []standing) {
	findings := make(map[string]status.Finding, len(all))
	notReady := 0
	for _, s := range all {
		findings[s.name] = s.finding
		if !s.isReady() {
			notReady++
		}
	}
	stored := &p.restore.Status
	switch {
	case p.restore.Spec.Suspend:
		report.SetDefaultReady(*p.problem)
	case p.problem != nil:
		report.Add(*p.problem)
	case notReady > 0:
		// The worst cluster's reason says more than ClustersNotReady.
		worst := all[slices.IndexFunc(all, func(s standing) bool { return !s.isReady() })]
		report.Add(status.New(metav1.ConditionFalse, worst.finding.Severity, worst.finding.Reason,
			"%d of %d clusters are not ready; %s: %s", notReady, len(all), worst.name, worst.finding.Message))
	}
	if p.restore.Spec.Suspend {
		stored.Clusters = fleetapi.ClusterCounts{Desired: int32(len(all))}
	} else {
		stored.Clusters = status.CountClusters(report, findings)
	}
	if p.restore.Spec.Prune && !p.rehearses() {
		report.Set(fleetapi.PruneApprovedCondition, describeApprovals(all))
	}
	stored.Standbys = listStandbys(all, p.now)
	stored.RedatedCommits = slices.Clone(p.state.redated)
	if p.hasHandledRequest() {
		stored.LastHandledReconcileAt = p.request()
	}
}

// describeApprovals returns the finding of PruneApproved. The clusters' own findings count towards Ready.
func describeApprovals(all []standing) status.Finding {
	var codes []string
	for _, s := range all {
		if s.largePrune != nil {
			codes = append(codes, s.largePrune.Code)
		}
	}
	if len(codes) == 0 {
		return status.True(meta.SucceededReason, "no prune waits for approval")
	}
	clusters := len(codes)
	slices.Sort(codes)
	codes = slices.Compact(codes)
	// More would not fit the message. The next are shown once these are approved.
	const shown = 50
	return status.False(fleetapi.PruneNeedsApprovalReason,
		"%d cluster(s) would lose more than a third of their objects; to approve that, set the annotation %s=%s",
		clusters, fleetapi.ApprovePruneAnnotation, strings.Join(codes[:min(len(codes), shown)], ","))
}

// hasHandledRequest reports whether every cluster that can be tried has been, since the annotation changed.
func (p *pass) hasHandledRequest() bool {
	for name, cluster := range p.state.clusters {
		isRefused := cluster.problem != nil && cluster.problem.Reason != meta.ProgressingReason &&
			(cluster.source == nil || !cluster.source.awaitsFetch() || !cluster.source.wasFetched)
		if cluster.handled != p.request() && !p.isStopped(name) && !isRefused {
			return false
		}
	}
	return true
}
