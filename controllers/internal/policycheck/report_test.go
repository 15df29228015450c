package policycheck

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/policy"
	"github.com/backflow-hub/backflow/internal/policy/report"
	"github.com/backflow-hub/backflow/internal/policy/scan"
)

// judged returns a target with an object for each result. The time of its findings is in seconds.
func judged(since int64, results ...policy.Result) progress {
	var result scan.Result
	for _, each := range results {
		result.Findings = append(result.Findings, scan.Finding{
			Finding: policy.Finding{Check: "images", Result: each},
			Object:  manifest.ID{Kind: "Pod", Name: fmt.Sprint(since)},
			Origin:  scan.Origin{State: scan.Found, Time: time.Unix(since, 0)},
		})
	}
	assigned := assignment{checks: &compiledChecks{names: []string{"images"}}}
	return progress{target: fmt.Sprint(since), outcome: newOutcome(assigned, &policy.Exceptions{}, result, time.Now())}
}

func TestOnlyWhatWasCheckedPasses(t *testing.T) {
	unreadable := progress{outcome: &outcome{report: report.Report{Problem: "down"}}}
	refused, outdated := unreadable, judged(1)
	refused.isRefused, outdated.isPending = true, true
	type targets = []progress
	for name, c := range map[string]struct {
		targets       targets
		problem       status.Finding
		passed, ready string
	}{
		"no finding": {targets: targets{judged(1)}, passed: "True/NoFindings", ready: "Succeeded"},
		"a finding": {
			targets: targets{judged(1, policy.Fail)}, passed: "False/Findings", ready: "Succeeded",
		},
		"an unknown result": {
			targets: targets{judged(1, policy.Unknown)}, passed: "Unknown/NotChecked", ready: "Succeeded",
		},
		"no target":             {passed: "Unknown/NoMatchingTargets", ready: "NoMatchingTargets"},
		"an earlier spec's run": {targets: targets{outdated}, passed: "Unknown/Progressing", ready: "Progressing"},
		"one target refused": {
			targets: targets{judged(1), refused}, passed: "Unknown/NotChecked", ready: "Succeeded",
		},
		"all targets refused": {targets: targets{refused}, passed: "Unknown/NotChecked", ready: "TargetUnreadable"},
		"an outage": {
			targets: targets{judged(1), unreadable}, passed: "Unknown/NotChecked", ready: "BranchUnreadable",
		},
		"a finding and an outage": {
			targets: targets{judged(1, policy.Fail), unreadable}, passed: "False/Findings", ready: "BranchUnreadable",
		},
		"a broken check": {
			targets: targets{judged(1)}, problem: status.Stalled("InvalidCheck", "broken"),
			passed: "Unknown/NotChecked", ready: "InvalidCheck",
		},
	} {
		t.Run(name, func(t *testing.T) {
			g, check := NewWithT(t), &fleetapi.PolicyCheck{}
			conditions := status.NewReport(check, "")
			reportSummary(check, conditions, summarize([]string{"images"}, c.targets), c.problem)
			passed := status.Get(check, fleetapi.ChecksPassedCondition)
			g.Expect(string(passed.Status) + "/" + passed.Reason).To(Equal(c.passed))
			g.Expect(conditions.Ready().Reason).To(Equal(c.ready))
		})
	}
}

func TestTheStatusOfAFleetHasItsNewestFindings(t *testing.T) {
	var targets []progress
	for i := range int64(1000) {
		targets = append(targets, judged(i*7%1000, policy.Fail, policy.Unknown))
	}
	g, s := NewWithT(t), summarize([]string{"images"}, targets)
	g.Expect(s.targets).To(Equal(fleetapi.PolicyTargetCounts{Selected: 1000, Checked: 1000, Failing: 1000}))
	g.Expect(s.checks).To(ConsistOf(HaveField("ResultCounts", fleetapi.ResultCounts{Findings: 1000, Unknown: 1000})))
	g.Expect(s.sample).To(HaveLen(sampleSize))
	g.Expect([]string{s.sample[0].Name, s.sample[sampleSize-1].Name}).To(Equal([]string{"999", "990"}))
}
