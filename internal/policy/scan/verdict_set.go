package scan

import (
	"maps"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// verdictSet has the verdicts of some objects, and knows which of them a change can alter.
type verdictSet struct {
	// byKey has several verdicts for an object that the folder defines twice.
	byKey map[manifest.ID][]judged
	// askedBy has the objects whose verdicts rest on each question.
	askedBy map[question]keys
	// indirect has the answers that depend on the Source or on the files that are not read.
	indirect map[question]answer
}

func newVerdictSet() *verdictSet {
	return &verdictSet{
		byKey: map[manifest.ID][]judged{}, askedBy: map[question]keys{}, indirect: map[question]answer{},
	}
}

// set replaces an object's verdicts. With none, it removes the object.
func (s *verdictSet) set(key manifest.ID, verdicts []judged) {
	for _, old := range s.byKey[key] {
		for _, l := range old.lookups {
			delete(s.askedBy[l.question], key)
			if len(s.askedBy[l.question]) == 0 {
				delete(s.askedBy, l.question)
				delete(s.indirect, l.question)
			}
		}
	}
	delete(s.byKey, key)
	for _, one := range verdicts {
		s.byKey[key] = verdicts
		for _, l := range one.lookups {
			if s.askedBy[l.question] == nil {
				s.askedBy[l.question] = keys{}
			}
			s.askedBy[l.question][key] = true
			if l.verb == getCRD || l.verb == getObject && l.answer.inFolder {
				delete(s.indirect, l.question)
			} else {
				s.indirect[l.question] = l.answer
			}
		}
	}
}

// affectedBy returns the objects that changed, and those of the set that looked one of them up.
func (s *verdictSet) affectedBy(changed changes) keys {
	questions := map[question]bool{}
	for key := range changed.keys {
		for _, q := range questionsAbout(key) {
			questions[q] = true
		}
	}
	if changed.gaps {
		for q := range s.indirect {
			questions[q] = true
		}
	}
	affected := keys{}
	maps.Copy(affected, changed.keys)
	for q := range questions {
		maps.Copy(affected, s.askedBy[q])
	}
	return affected
}

// addOutdated adds the objects whose verdicts rest on an answer that the Source has changed since.
func (s *verdictSet) addOutdated(to keys, v *view) {
	for q, known := range s.indirect {
		if v.ask(q).answer != known {
			maps.Copy(to, s.askedBy[q])
		}
	}
}
