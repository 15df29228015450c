package scan

import (
	"cmp"
	"slices"

	"github.com/backflow-hub/backflow/internal/policy"
)

// origins has those of the rules that one object breaks, sorted by compareFindings. A search writes to them.
type origins []failure

type failure struct {
	finding *policy.Finding
	origin  *Origin
}

// compareFindings gives the order of policy.Checks.Judge. It is 0 for findings with the same key.
func compareFindings(a, b *policy.Finding) int {
	return cmp.Or(cmp.Compare(a.Check, b.Check), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Subject, b.Subject))
}

// newOrigins has each broken rule once, although the folder may define the object twice.
func newOrigins(verdicts []judged) (all origins) {
	for _, one := range verdicts {
		for i := range one.findings {
			if one.findings[i].Result == policy.Fail {
				all = append(all, failure{&one.findings[i], &Origin{State: Searching}})
			}
		}
	}
	if len(verdicts) < 2 {
		return all
	}
	slices.SortStableFunc(all, func(a, b failure) int { return compareFindings(a.finding, b.finding) })
	return slices.CompactFunc(all, func(a, b failure) bool { return compareFindings(a.finding, b.finding) == 0 })
}

func (all origins) find(finding *policy.Finding) (int, bool) {
	return slices.BinarySearchFunc(all, finding, func(f failure, wanted *policy.Finding) int {
		return compareFindings(f.finding, wanted)
	})
}

// of returns nil if the object does not have the finding.
func (all origins) of(finding *policy.Finding) *Origin {
	if at, found := all.find(finding); found {
		return all[at].origin
	}
	return nil
}

func (all origins) set(finding *policy.Finding, origin *Origin) {
	if at, found := all.find(finding); found {
		all[at].origin = origin
	}
}

func (all origins) toTrace() []*traced {
	open := make([]*traced, len(all))
	for i, f := range all {
		open[i] = &traced{failure: f}
	}
	return open
}
