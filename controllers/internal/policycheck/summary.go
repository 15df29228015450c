package policycheck

import (
	"cmp"
	"slices"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/controllers/internal/policycheck/notify"
)

// progress is what is known of one selected target.
type progress struct {
	target string
	// outcome may be nil. If isPending is true, it is not yet that of the present spec.
	outcome   *outcome
	isPending bool
	// isRefused is true if the target's folder may not be read.
	isRefused bool
	reportErr error
}

// summary sums up the targets of a PolicyCheck.
type summary struct {
	targets fleetapi.PolicyTargetCounts
	counts  fleetapi.PolicyCounts
	checks  []fleetapi.CheckCounts
	sample  []fleetapi.PolicyFinding
	// pending counts the targets that wait for their first outcome under the present spec.
	pending int
	// refusals and failures say for each other target that is not checked why it is not.
	refusals, failures []string
	// unmatched describes the policies and rules that judge no object of any checked target.
	unmatched []string
	// unknown describes one result that is not known.
	unknown    string
	reportErrs []error
	news       notify.News
}

// summarize takes the names of the checks. It counts a pending target by its last outcome, so that a change of the
// spec does not take the counts to zero.
func summarize(checks []string, targets []progress) summary {
	s := summary{news: notify.News{Verdicts: map[string]*notify.Verdict{}}}
	s.targets.Selected = int32(len(targets))
	byCheck := map[string]fleetapi.ResultCounts{}
	var sample []sampled
	for _, t := range targets {
		s.addProgress(t)
		if t.outcome == nil || t.outcome.report.Problem != "" {
			continue
		}
		if s.targets.Checked++; s.targets.Checked == 1 {
			s.unmatched = slices.Clone(t.outcome.unmatched)
		}
		s.unmatched = slices.DeleteFunc(s.unmatched, func(note string) bool {
			return !slices.Contains(t.outcome.unmatched, note)
		})
		if len(t.outcome.sample) > 0 {
			s.targets.Failing++
		}
		s.counts.Objects += int64(t.outcome.objects)
		for name, counts := range t.outcome.counts {
			byCheck[name], s.counts.ResultCounts = add(byCheck[name], counts), add(s.counts.ResultCounts, counts)
		}
		s.unknown = cmp.Or(s.unknown, t.outcome.unknown)
		sample = newest(sample, t.outcome.sample)
	}
	for _, name := range checks {
		s.checks = append(s.checks, fleetapi.CheckCounts{Name: name, ResultCounts: byCheck[name]})
	}
	for _, finding := range sample {
		s.sample = append(s.sample, finding.PolicyFinding)
	}
	return s
}

func (s *summary) addProgress(t progress) {
	s.news.Verdicts[t.target] = nil
	if t.reportErr != nil {
		s.reportErrs = append(s.reportErrs, t.reportErr)
	}
	switch {
	case t.isPending:
		s.pending++
		s.news.IsStarting = true
	case t.isRefused:
		s.refusals = append(s.refusals, t.outcome.report.Problem)
	case t.outcome.report.Problem != "":
		s.failures = append(s.failures, t.outcome.report.Problem)
	default:
		s.news.Verdicts[t.target] = t.outcome.verdict
		s.news.IsStarting = s.news.IsStarting || t.outcome.verdict == nil
	}
}

func add(a, b fleetapi.ResultCounts) fleetapi.ResultCounts {
	return fleetapi.ResultCounts{
		Findings: a.Findings + b.Findings, Excepted: a.Excepted + b.Excepted, Unknown: a.Unknown + b.Unknown,
	}
}

// newest returns the newest findings of two samples that are sorted. It may change the first.
func newest(sample, other []sampled) []sampled {
	if len(other) == 0 || len(sample) == sampleSize && !other[0].since.After(sample[sampleSize-1].since) {
		return sample
	}
	sample = append(sample, other...)
	slices.SortStableFunc(sample, func(a, b sampled) int { return b.since.Compare(a.since) })
	return sample[:min(len(sample), sampleSize)]
}
