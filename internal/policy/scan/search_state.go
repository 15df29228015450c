package scan

import (
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/policy"
)

// hasFailure reports whether an object's verdicts have a finding, and not as Unknown.
func hasFailure(verdicts []judged, finding *policy.Finding) bool {
	return slices.ContainsFunc(verdicts, func(one judged) bool {
		at, found := slices.BinarySearchFunc(one.findings, finding, func(f policy.Finding, wanted *policy.Finding) int {
			return compareFindings(&f, wanted)
		})
		return found && one.findings[at].Result == policy.Fail
	})
}

// leavesOpen reports whether an object's verdicts are Unknown about a finding.
func leavesOpen(verdicts []judged, finding *policy.Finding) bool {
	return slices.ContainsFunc(verdicts, func(one judged) bool {
		return slices.ContainsFunc(one.findings, func(f policy.Finding) bool { return f.LeavesOpen(*finding) })
	})
}

// isUnreadAt reports whether an object may be in a part of some places that is not read.
func (x *index) isUnreadAt(places []string, id manifest.ID) bool {
	return slices.ContainsFunc(places, func(place string) bool {
		return slices.ContainsFunc(x.gaps[place], func(g gap) bool { return g.reason != "" && g.mayHold(id) })
	})
}

// causes has, for each question, the first of the objects that a commit changed and that the answer depends on.
type causes map[question]manifest.ID

func causesOf(changed keys) causes {
	all := causes{}
	for key := range changed {
		for _, q := range questionsAbout(key) {
			if first, found := all[q]; !found || compareIDs(key, first) < 0 {
				all[q] = key
			}
		}
	}
	return all
}

// find returns the object whose change gave another one a finding, or zero if that one changed itself. Of several, it
// prefers one that the finding's message names.
func (c causes) find(finding *policy.Finding, with, without []judged, before *view) manifest.ID {
	if !slices.EqualFunc(with, without, func(a, b judged) bool { return a.version.digest == b.version.digest }) {
		return manifest.ID{}
	}
	var candidates []manifest.ID
	for _, one := range with {
		for _, l := range one.lookups {
			if key, found := c[l.question]; found && before.ask(l.question).answer != l.answer {
				candidates = append(candidates, key)
			}
		}
	}
	if len(candidates) == 0 {
		return manifest.ID{}
	}
	slices.SortFunc(candidates, compareIDs)
	words := strings.FieldsFunc(finding.Message, func(r rune) bool { return strings.ContainsRune(` /",;`, r) })
	isNamed := func(id manifest.ID) bool { return slices.Contains(words, id.Kind) && slices.Contains(words, id.Name) }
	return candidates[max(0, slices.IndexFunc(candidates, isNamed))]
}
